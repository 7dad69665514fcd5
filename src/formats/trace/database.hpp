#pragma once

// An SQLite database, opened only to read. The library is the system's, loaded on first use, because no package has it
// for every compiler that builds this program. Everything here throws core::BadInput.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <set>
#include <string>
#include <string_view>

namespace truepeak::formats::trace {

// Its columns are numbered as they were asked for. One that the table lacks is null.
class Row {
 public:
  explicit Row(void* statement) : statement_(statement) {}

  [[nodiscard]] bool has(int column) const;
  [[nodiscard]] std::int64_t number(int column) const;    // 0 for null
  [[nodiscard]] std::string_view text(int column) const;  // empty for null; it lasts until the next row

 private:
  void* statement_;
};

class Database {
 public:
  using TakeRow = std::function<void(const Row&)>;

  explicit Database(const std::filesystem::path& file);

  [[nodiscard]] bool has(const std::string& table) const { return tables_.contains(table); }

  // A table that is missing has no rows.
  void each_row(const std::string& table, std::initializer_list<const char*> columns, const TakeRow& take) const;

 private:
  void query(const std::string& sql, const TakeRow& take) const;

  std::unique_ptr<void, int (*)(void*)> connection_;
  std::set<std::string> tables_;
};

}  // namespace truepeak::formats::trace
