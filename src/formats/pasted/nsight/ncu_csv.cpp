// ncu --csv. The details page has a row for each metric of each launch. The raw page has a column for each metric,
// a row of units, and a row for each launch.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/csv.hpp"
#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/nsight/ncu_metrics.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

class NcuCsvReader : public Reader {
 public:
  bool read(const Line& line) override {
    if (contains(line.text, "kernel name") && read_header(line)) return true;
    if (names_.empty()) return false;
    if (row_.open) {
      dialect_.extend(row_, line);
    } else {
      row_ = dialect_.split(line);
      row_line_ = line.number;
      if (!is_row()) {
        row_ = {};
        return read_units(line);
      }
    }
    // A rule's description may run over several lines.
    if (row_.open && line.ended && line.number - row_line_ < most_lines_a_row) return true;
    read_row(line);
    return true;
  }

 private:
  static constexpr std::size_t most_lines_a_row = 50;

  [[nodiscard]] std::size_t column(std::string_view name) const {
    const auto found = std::ranges::find(names_, name);
    return found == names_.end() ? npos : static_cast<std::size_t>(found - names_.begin());
  }

  [[nodiscard]] std::string_view cell(std::size_t at) const {
    return at < row_.cells.size() ? std::string_view(row_.cells[at]) : std::string_view();
  }

  bool read_header(const Line& line) {
    const CsvDialect dialect = CsvDialect::of_header(line);
    std::vector<std::string> names = dialect.headings(line);
    for (std::string& name : names) name = core::lower_case(name);
    for (const std::string_view needed : {"id", "kernel name"}) {
      if (std::ranges::find(names, needed) == names.end()) return false;
    }
    finish();
    dialect_ = dialect;
    names_ = std::move(names);
    at_ = {column("id"), column("process id"),  column("kernel name"), column("device"),
           column("cc"), column("metric name"), column("metric unit"), column("metric value")};
    for (std::size_t i = 0; at_.metric == npos && i < names_.size(); ++i) {
      if (contains(names_[i], "__") && NcuMetrics::is_wanted(names_[i])) raw_units_[i] = "";
    }
    if (at_.metric == npos ? at_.value != npos : at_.unit == npos || at_.value == npos) {
      line.refuse("the header", line.text, "lacks Metric Name, Metric Unit or Metric Value",
                  "Give the file as ncu --csv wrote it.");
    }
    return true;
  }

  [[nodiscard]] bool is_row() const { return row_.cells.size() > 2 && decimal(cell(at_.id)); }

  bool read_units(const Line& line) {
    if (raw_units_.empty() || !launches_.empty()) return false;
    const std::vector<std::string> cells = dialect_.split(line).cells;
    const auto is_empty = [](const std::string& each) { return each.empty(); };
    if (cells.size() <= raw_units_.rbegin()->first || std::ranges::all_of(cells, is_empty)) return false;
    for (auto& [at, unit] : raw_units_) unit = core::lower_case(cells[at]);
    return true;
  }

  void read_row(const Line& line) {
    // The rows of metrics leave out the columns of rules.
    const std::size_t needed =
        at_.metric == npos ? names_.size() : std::max({at_.metric, at_.unit, at_.value, at_.kernel}) + 1;
    if (row_.open && row_.cells.size() <= needed) {
      row_ = {};
      throw CutOff(line);
    }
    row_.open = false;
    if (!line.ended && row_.cells.size() == needed && is_digit(line.text.back())) note(ends_in_a_value);
    fit_to_columns(row_, std::clamp(row_.cells.size(), needed, names_.size()), line);
    Launch& launch = launch_of_row(line);
    for (const auto& [at, unit] : raw_units_) metrics_.read(names_[at], unit, cell(at), line, launch);
    metrics_.read(core::lower_case(cell(at_.metric)), core::lower_case(cell(at_.unit)), cell(at_.value), line, launch);
  }

  Launch& launch_of_row(const Line& line) {
    const double id = decimal(cell(at_.id)).value_or(0);
    const auto [place, is_new] = places_.try_emplace({std::string(cell(at_.process)), id}, launches_.size());
    if (!is_new) return launches_[place->second];
    check_launch_count(++launches_read_);
    Launch& launch = launches_.emplace_back();
    launch.kernel = {.id = fmt::format("{}", id), .name = std::string(cell(at_.kernel))};
    // Versions differ in whether this column numbers or names the device.
    launch.snapshot.read(decimal(cell(at_.device)) ? Field::index : Field::name, cell(at_.device), line);
    launch.snapshot.read(Field::capability, core::lower_case(cell(at_.capability)), line);
    return launch;
  }

  void finish() override {
    if (row_.open) note_cut_line(row_line_);
    for (const Launch& launch : launches_) store(launch.snapshot, launch.profile());
    launches_.clear();
    places_.clear();
    raw_units_.clear();
    metrics_ = {};
    row_ = {};
  }

  // npos where the file has no such column.
  struct Columns {
    std::size_t id, process, kernel, device, capability, metric, unit, value;
  };

  CsvDialect dialect_;
  std::vector<std::string> names_;
  Columns at_{};
  std::map<std::size_t, std::string> raw_units_;  // of the raw page's wanted columns
  NcuMetrics metrics_;
  CsvRow row_;
  std::size_t row_line_ = 0;
  std::vector<Launch> launches_;
  std::map<std::pair<std::string, double>, std::size_t> places_;  // in `launches_`, by process and id
  std::size_t launches_read_ = 0;
};

}  // namespace

std::unique_ptr<Reader> ncu_csv_reader() { return std::make_unique<NcuCsvReader>(); }

}  // namespace truepeak::formats::paste
