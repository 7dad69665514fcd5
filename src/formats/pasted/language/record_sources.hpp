#pragma once

// The layouts in which llama.cpp's benchmarks print their records.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/pasted/language/record.hpp"

namespace truepeak::formats::paste {

// A Markdown table, or one that a browser has rendered, which leaves tabs or only spaces between its cells.
class PrintedTable {
 public:
  PrintedTable() = default;
  explicit PrintedTable(const Line& heading);

  [[nodiscard]] bool has(std::string_view column) const;
  [[nodiscard]] std::size_t size() const { return columns_.size(); }
  [[nodiscard]] std::vector<std::string> cells(const Line& line) const;
  // Throws unless there is a cell for each column.
  [[nodiscard]] Record record(const std::vector<std::string>& cells, const Line& line) const;

 private:
  [[nodiscard]] std::vector<std::string> cells_between_pipes(std::string_view raw) const;
  [[nodiscard]] std::vector<std::string> cells_between_spaces(std::string_view printed) const;

  std::vector<std::string> columns_;
  bool closed_ = false;  // by a pipe, so what follows a row's last pipe is a remark, or a cell that is cut off
};

// Flat JSON objects, each on a line or on many.
class JsonRecords {
 public:
  using Visit = std::function<void(const Record&)>;

  // Whether the line is a part of one. `opens` says that it has a key which only these objects have.
  bool read(const Line& line, bool opens, const Visit& visit);
  // Gives up the object that has not ended, if there is one.
  void flush(const Visit& visit);
  [[nodiscard]] bool is_open() const { return !open_.empty(); }

 private:
  Record open_;
};

// INSERT INTO table (a, b) VALUES ('1', '2');
Record sql_record(const Line& line);

}  // namespace truepeak::formats::paste
