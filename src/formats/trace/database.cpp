#include "formats/trace/database.hpp"

#include <fmt/format.h>

#include <new>
#include <vector>

#include "core/base/errors.hpp"
#include "formats/trace/helps.hpp"
#include "platform/input_file.hpp"
#include "platform/shared_library.hpp"
#include "platform/system.hpp"

namespace truepeak::formats::trace {
namespace {

// From sqlite3.h, which promises never to change them.
constexpr int sqlite_ok = 0;
constexpr int sqlite_no_memory = 7;
constexpr int sqlite_row = 100;
constexpr int sqlite_done = 101;
constexpr int sqlite_null = 5;
constexpr int sqlite_open_read_only = 0x1;
constexpr int sqlite_open_no_mutex = 0x8000;

struct Sqlite {
  int (*open)(const char*, void**, int, const char*);
  int (*close)(void*);
  const char* (*describe)(int);
  int (*prepare)(void*, const char*, int, void**, const char**);
  int (*step)(void*);
  int (*finalize)(void*);
  int (*column_type)(void*, int);
  std::int64_t (*column_number)(void*, int);
  const char* (*column_text)(void*, int);
};

[[noreturn]] void refuse_without_sqlite(const std::string& reason) {
  throw core::BadInput(fmt::format("it needs the SQLite library, which could not be loaded ({})", reason),
                       fmt::format("Install it, as with `{}`, or name its file in TRUEPEAK_SQLITE.",
                                   platform::on_windows ? "conda install -c conda-forge libsqlite"
                                                        : "sudo apt-get install libsqlite3-0"));
}

Sqlite load_sqlite() {
  using Names = std::vector<std::string>;
  std::string error;
  const auto library = platform::SharedLibrary::open(
      "TRUEPEAK_SQLITE", platform::on_windows ? Names{"winsqlite3.dll", "sqlite3.dll"} : Names{"libsqlite3.so.0"},
      error);
  if (!library) refuse_without_sqlite(error);
  const auto bind = [&loaded = *library]<typename Function>(Function*& function, const char* name) {
    function = loaded.find<Function>(name);
    if (function == nullptr) refuse_without_sqlite(fmt::format("{} lacks {}", loaded.file().string(), name));
  };
  Sqlite functions{};
  bind(functions.open, "sqlite3_open_v2");
  bind(functions.close, "sqlite3_close");
  bind(functions.describe, "sqlite3_errstr");
  bind(functions.prepare, "sqlite3_prepare_v2");
  bind(functions.step, "sqlite3_step");
  bind(functions.finalize, "sqlite3_finalize");
  bind(functions.column_type, "sqlite3_column_type");
  bind(functions.column_number, "sqlite3_column_int64");
  bind(functions.column_text, "sqlite3_column_text");
  return functions;
}

const Sqlite& sqlite() {
  static const Sqlite functions = load_sqlite();
  return functions;
}

void check_status(int status, int expected) {
  if (status == sqlite_no_memory) throw std::bad_alloc();
  if (status != expected)
    throw core::BadInput(fmt::format("SQLite cannot read it ({})", sqlite().describe(status)),
                         std::string(how_to_get_it_whole));
}

// SQLite itself would read the missing end of a page as zeros. The header says how many pages there are, and how long.
void check_that_it_is_whole(const std::filesystem::path& file) {
  constexpr std::size_t header_bytes = 100;
  const std::string header = platform::read_start(file.string(), header_bytes);
  const auto big_endian = [&](std::size_t offset, std::size_t bytes) {
    std::uint64_t number = 0;
    for (const char byte : header.substr(offset, bytes)) number = number << 8U | static_cast<unsigned char>(byte);
    return number;
  };
  if (header.size() == header_bytes) {
    const std::uint64_t page_bytes = big_endian(16, 2) == 1 ? 65536 : big_endian(16, 2);
    if (std::filesystem::file_size(file) >= page_bytes * big_endian(28, 4)) return;
  }
  throw core::BadInput("its SQLite database is cut short", std::string(how_to_get_it_whole));
}

}  // namespace

bool Row::has(int column) const { return sqlite().column_type(statement_, column) != sqlite_null; }

std::int64_t Row::number(int column) const { return sqlite().column_number(statement_, column); }

std::string_view Row::text(int column) const {
  const char* text = sqlite().column_text(statement_, column);
  return text == nullptr ? "" : text;
}

Database::Database(const std::filesystem::path& file) : connection_(nullptr, sqlite().close) {
  check_that_it_is_whole(file);
  // A relative name that starts with "file:" would be read as a URI.
  const std::u8string name = std::filesystem::absolute(file).u8string();
  void* opened = nullptr;
  const int status = sqlite().open(reinterpret_cast<const char*>(name.c_str()), &opened,
                                   sqlite_open_read_only | sqlite_open_no_mutex, nullptr);
  connection_.reset(opened);
  check_status(status, sqlite_ok);
  // Views and virtual tables have no pages. They are left out, since reading one runs whatever its author wrote.
  query("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0",
        [&](const Row& row) { tables_.emplace(row.text(0)); });
}

void Database::query(const std::string& sql, const TakeRow& take) const {
  void* prepared = nullptr;
  check_status(sqlite().prepare(connection_.get(), sql.c_str(), -1, &prepared, nullptr), sqlite_ok);
  const std::unique_ptr<void, int (*)(void*)> statement(prepared, sqlite().finalize);
  int status = sqlite_ok;
  while ((status = sqlite().step(prepared)) == sqlite_row) take(Row(prepared));
  check_status(status, sqlite_done);
}

void Database::each_row(const std::string& table, std::initializer_list<const char*> columns,
                        const TakeRow& take) const {
  if (!has(table)) return;
  std::set<std::string> present;
  query(fmt::format("PRAGMA table_info({})", table), [&](const Row& row) { present.emplace(row.text(1)); });
  std::vector<std::string> selected;
  for (const char* column : columns)
    selected.push_back(present.contains(column) ? fmt::format("[{}]", column) : "NULL");
  query(fmt::format("SELECT {} FROM {}", fmt::join(selected, ", "), table), take);
}

}  // namespace truepeak::formats::trace
