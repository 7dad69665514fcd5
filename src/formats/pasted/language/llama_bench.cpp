// llama-bench, as Markdown, CSV, JSON, JSON Lines or SQL. Its table has a column only for what is not a default:
//   | model         |     size | params | backend | ngl |  test |          t/s |
//   | llama 7B Q4_0 | 3.56 GiB | 6.74 B | CUDA    |  99 | tg128 | 131.5 ± 0.25 |
//   build: 6e1531ac (4400)

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/csv.hpp"
#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/language/llama_bench_values.hpp"
#include "formats/pasted/language/llama_reader.hpp"
#include "formats/pasted/language/record_sources.hpp"

namespace truepeak::formats::paste {
namespace {

bool opens_bench_object(std::string_view text) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"\"build_commit\"", "\"gpu_info\"", "\"avg_ns\"", "\"model_filename\"",
                                              "\"n_prompt\"", "\"avg_ts\""},
      [&](std::string_view key) { return contains(text, key); });
}

bool is_commit(std::string_view cell) {
  return cell == "unknown" ||
         (cell.size() >= 7 && cell.size() <= 12 && cell.find_first_not_of("0123456789abcdef") == npos);
}

class LlamaBenchReader : public LlamaReader {
 public:
  LlamaBenchReader() : LlamaReader(LlamaProgram::bench) {}

  bool read(const Line& line) override {
    const std::string_view text = line.text;
    if (is_idle() && !contains(text, "_") && !contains(text, "/s") && !contains(text, "|")) {
      log_.read(line);
      return false;
    }
    if (contains(text, "avg_ts") && contains(text, "insert into ")) {
      read_record(sql_record(line));
      return true;
    }
    if (read_csv_heading(line) || read_csv_row(line) || read_heading(line) || read_row(line)) return true;
    const bool opens = contains(text, "\":") && opens_bench_object(text);
    if (json_.read(line, opens, visit_) || is_benchmarks_total(line)) return true;
    if (!rows_.empty() && contains(text, "build:")) {
      const std::optional<int> number = stated_build(text);
      if (number && contains(text, fmt::format("({})", *number))) {
        store_table(llama_build(*number));
        return true;
      }
    }
    log_.read(line);
    return false;
  }

 private:
  struct Row {
    core::TokenRate rate;
    LlamaRun run;
    bool shows_flash_attention = false;
  };

  // Nothing has begun that a line could go on with.
  [[nodiscard]] bool is_idle() const {
    return table_.size() == 0 && rows_.empty() && csv_columns_.empty() && !json_.is_open();
  }

  bool read_heading(const Line& line) {
    if (!contains(line.text, "t/s") || !contains(line.text, "test")) return false;
    PrintedTable table(line);
    if (!table.has("test")) return false;
    store_table(std::nullopt);
    // People add columns to compare two runs, and neither is then the tool's own.
    table_ = table.has("t/s") ? std::move(table) : PrintedTable();
    if (table_.size() == 0 && contains(line.text, "| t/s"))
      note("A table with columns that llama-bench does not print is left out. Paste each run's own output.");
    return table_.size() > 0;
  }

  bool read_row(const Line& line) {
    const std::string_view text = line.text;
    const bool has_size = contains(text, " gib |") || contains(text, " mib |");
    const bool is_cut = !line.ended && table_.size() > 0 && text.starts_with('|') && line.number == last_row_ + 1;
    if (!has_size && !is_cut && !contains(text, "pp") && !contains(text, "tg")) return false;
    if (table_.size() == 0) return has_size && read_row_without_heading(line);
    const std::vector<std::string> cells = table_.cells(line);
    if (!is_cut && !(contains(text, "|") ? is_piped_row(cells, has_size) : is_rendered_row(cells, line))) return false;
    add_row(table_.record(cells, line), line);
    return true;
  }

  // Any two signs will do, so that a damaged row is refused rather than passed over.
  [[nodiscard]] bool is_piped_row(const std::vector<std::string>& cells, bool has_size) const {
    const auto is_test = [](const std::string& cell) { return bench_test(cell).has_value(); };
    const auto is_parameters = [](const std::string& cell) { return cell.ends_with(" B") || cell.ends_with(" b"); };
    if (std::ranges::any_of(cells, is_test)) return has_size || cells.size() == table_.size();
    return has_size && std::ranges::any_of(cells, is_parameters);
  }

  // Prose names tests too, so each value must be in its place.
  [[nodiscard]] bool is_rendered_row(const std::vector<std::string>& cells, const Line& line) const {
    if (cells.size() != table_.size()) return false;
    const Record record = table_.record(cells, line);
    const std::string& rate = entry_of(record, "t/s")->value;
    if (!bench_test(entry_of(record, "test")->value) || !starts_with_digit(rate)) return false;
    if (!line.ended && !contains(rate, " ") && lacks_decimals(rate)) throw CutOff(line);
    return true;
  }

  // A row with no more than the columns that every table has needs no heading.
  bool read_row_without_heading(const Line& line) {
    constexpr std::string_view usual = "| model | size | params | backend | ngl | test | t/s |";
    const PrintedTable table(Line{.text = usual});
    const std::vector<std::string> cells = table.cells(line);
    if (cells.size() < 2 || !bench_test(cells[cells.size() - 2])) return false;
    if (cells.size() == table.size() && !contains(line.text, "cpu") && !contains(line.text, "blas")) {
      add_row(table.record(cells, line), line);
    } else {
      note("Rows of llama-bench with no headings are left out. Paste them with the line that starts with '| model'.");
    }
    return true;
  }

  void add_row(const Record& record, const Line& line) {
    last_row_ = line.number;
    require_at_most(rows_.size() + 1, most_token_rates, "rates of tokens");
    Row row = row_of(record, *entry_of(record, "t/s"));
    // People join the rows of several runs under one command.
    core::EngineSettings& settings = row.run.settings;
    if (!rows_.empty()) {
      const core::EngineSettings& first = rows_.front().run.settings;
      const bool same_model = settings.model_type == first.model_type && settings.model_bytes == first.model_bytes;
      if (!same_model && settings.model_name == first.model_name) settings.model_name.reset();
    }
    row.shows_flash_attention = entry_of(record, "fa") != nullptr || entry_of(record, "model") == nullptr;
    rows_.push_back(std::move(row));
  }

  Row row_of(const Record& record, const Entry& rate) {
    LlamaSetup setup = log_.setup();
    for (const Entry& entry : record) setup.set(entry);
    Row row{test_of_record(record, rate), log_.run_of(setup)};
    row.rate.tokens_per_second = mean_rate(rate);
    if (contains(row.rate.test, "@pp")) row.run.settings.fork = true;
    return row;
  }

  void store_table(std::optional<int> build) {
    // Flash attention was off by default until some time after this build. The fork changed its own default too.
    constexpr int last_known_without = 9222;
    const bool fork = std::ranges::any_of(rows_, [](const Row& row) { return row.run.settings.fork; });
    for (Row& row : std::exchange(rows_, {})) {
      core::EngineSettings& settings = row.run.settings;
      settings.fork = fork;
      if (build) settings.build = build;
      const bool early_name = row.rate.test.starts_with("pp ") || row.rate.test.starts_with("tg ");
      const bool off_by_default = !fork && (build ? *build <= last_known_without : early_name);
      if (off_by_default && !row.shows_flash_attention && !settings.flash_attention) settings.flash_attention = false;
      store_rate(std::move(row.rate), row.run);
    }
    log_.end_run();
  }

  bool read_csv_heading(const Line& line) {
    if (!contains(line.text, "avg_ts") || !contains(line.text, "n_gen") || contains(line.text, "\":")) return false;
    const CsvDialect dialect = CsvDialect::of_header(line);
    std::vector<std::string> names = dialect.headings(line);
    for (std::string& name : names) name = core::lower_case(name);
    if (std::ranges::count(names, "avg_ts") != 1 || std::ranges::count(names, "n_gen") != 1) return false;
    store_table(std::nullopt);
    require_at_most(names.size(), most_entries, "columns");
    dialect_ = dialect;
    csv_columns_ = std::move(names);
    return true;
  }

  bool read_csv_row(const Line& line) {
    if (csv_columns_.empty()) return false;
    CsvRow row = dialect_.split(line);
    const auto generated = static_cast<std::size_t>(std::ranges::find(csv_columns_, "n_gen") - csv_columns_.begin());
    const bool fits = row.cells.size() >= csv_columns_.size() && starts_with_digit(row.cells[generated]) &&
                      std::all_of(row.cells.begin() + std::ssize(csv_columns_), row.cells.end(),
                                  [](const std::string& cell) { return cell.empty(); });
    if (!fits && (row.cells.size() < 2 || !is_commit(row.cells.front()))) return false;
    // Spreadsheets sum up the columns of numbers in a last row.
    if (is_one_of(core::lower_case(row.cells.front()), {"total", "sum", "average", "mean"})) return false;
    fit_to_columns(row, csv_columns_.size(), line);
    if (!line.ended && csv_columns_.back() == "avg_ts" && !line.text.ends_with('"')) note(ends_in_a_value);
    Record record;
    for (std::size_t i = 0; i < row.cells.size(); ++i) record.emplace_back(csv_columns_[i], row.cells[i], line.number);
    read_record(record);
    return true;
  }

  void read_record(const Record& record) {
    const Entry* rate = entry_of(record, "avg_ts");
    if (rate == nullptr)
      return note(fmt::format("The result of llama-bench from line {} has no avg_ts and is left out.", record[0].line));
    Row row = row_of(record, *rate);
    // Builds from before flash attention have no column for it, and have one for the cache's precision or its kernels.
    if (entry_of(record, "f16_kv") != nullptr || entry_of(record, "mul_mat_q") != nullptr)
      row.run.settings.flash_attention = false;
    store_rate(std::move(row.rate), row.run);
  }

  void finish() override {
    json_.flush(visit_);
    store_table(std::nullopt);
  }

  PrintedTable table_;
  std::vector<Row> rows_;  // which wait for the build below their table
  CsvDialect dialect_;
  std::vector<std::string> csv_columns_;
  JsonRecords json_;
  JsonRecords::Visit visit_ = [this](const Record& record) { read_record(record); };
};

}  // namespace

std::unique_ptr<Reader> llama_bench_reader() { return std::make_unique<LlamaBenchReader>(); }

}  // namespace truepeak::formats::paste
