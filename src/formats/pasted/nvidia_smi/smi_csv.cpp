// nvidia-smi --query-gpu=... --format=csv. The header names the columns, or else the pasted command does.

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "formats/pasted/csv.hpp"
#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/nvidia_smi/column_names.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// The names of the header, and the aliases that the command takes.
constexpr std::pair<std::string_view, Field> csv_columns[] = {
    {"index", Field::index},
    {"name", Field::name},
    {"gpu_name", Field::name},
    {"uuid", Field::uuid},
    {"gpu_uuid", Field::uuid},
    {"pci.bus_id", Field::bus_id},
    {"gpu_bus_id", Field::bus_id},
    {"clocks.current.sm", Field::sm_clock},
    {"clocks.sm", Field::sm_clock},
    {"clocks.current.graphics", Field::graphics_clock},
    {"clocks.gr", Field::graphics_clock},
    {"clocks.current.memory", Field::memory_clock},
    {"clocks.mem", Field::memory_clock},
    {"clocks.max.sm", Field::max_sm_clock},
    {"clocks.max.memory", Field::max_memory_clock},
    {"clocks.max.mem", Field::max_memory_clock},
    {"power.draw", Field::power},
    {"power.draw.average", Field::average_power},
    {"power.draw.instant", Field::instant_power},
    {"power.limit", Field::power_limit},
    {"enforced.power.limit", Field::enforced_limit},
    {"power.default_limit", Field::default_limit},
    {"power.max_limit", Field::max_limit},
    {"temperature.gpu", Field::temperature},
    {"temperature.gpu.tlimit", Field::thermal_margin},
    {"temperature.memory", Field::memory_temperature},
    {"pstate", Field::performance_state},
    {"utilization.gpu", Field::busy},
    {"pcie.link.gen.current", Field::pcie_gen},
    {"pcie.link.gen.gpucurrent", Field::pcie_gen},
    {"pcie.link.gen.max", Field::max_pcie_gen},
    {"pcie.link.width.current", Field::pcie_width},
    {"pcie.link.width.max", Field::max_pcie_width},
    {"memory.total", Field::memory},
    {"compute_cap", Field::capability},
    {"ecc.mode.current", Field::ecc},
    {"mig.mode.current", Field::mig},
    {"driver_model.current", Field::driver_model},
    {"clocks_event_reasons.active", Field::reason_mask},
    {"clocks_event_reasons.gpu_idle", Field::idle},
    {"clocks_event_reasons.applications_clocks_setting", Field::applications},
    {"clocks_event_reasons.sw_power_cap", Field::power_cap},
    {"clocks_event_reasons.hw_slowdown", Field::hardware},
    {"clocks_event_reasons.hw_thermal_slowdown", Field::hardware_thermal},
    {"clocks_event_reasons.hw_power_brake_slowdown", Field::power_brake},
    {"clocks_event_reasons.sync_boost", Field::sync_boost},
    {"clocks_event_reasons.sw_thermal_slowdown", Field::thermal},
    {"clocks_event_reasons.board_limit", Field::board_limit},
    {"clocks_event_reasons.reliability", Field::reliability},
    {"ecc.errors.corrected.volatile.total", Field::corrected},
    {"ecc.errors.corrected.volatile.dram", Field::corrected_dram},
    {"ecc.errors.corrected.volatile.device_memory", Field::corrected_dram},
    {"ecc.errors.corrected.volatile.sram", Field::corrected_sram},
    {"ecc.errors.corrected.volatile.register_file", Field::corrected_part},
    {"ecc.errors.corrected.volatile.l1_cache", Field::corrected_part},
    {"ecc.errors.corrected.volatile.l2_cache", Field::corrected_part},
    {"ecc.errors.corrected.volatile.texture_memory", Field::corrected_part},
    {"ecc.errors.corrected.volatile.cbu", Field::corrected_part},
    {"ecc.errors.uncorrected.volatile.total", Field::uncorrected},
    {"ecc.errors.uncorrected.volatile.dram", Field::uncorrected_dram},
    {"ecc.errors.uncorrected.volatile.device_memory", Field::uncorrected_dram},
    {"ecc.errors.uncorrected.volatile.sram", Field::uncorrected_sram},
    {"ecc.errors.uncorrected.volatile.register_file", Field::uncorrected_part},
    {"ecc.errors.uncorrected.volatile.l1_cache", Field::uncorrected_part},
    {"ecc.errors.uncorrected.volatile.l2_cache", Field::uncorrected_part},
    {"ecc.errors.uncorrected.volatile.texture_memory", Field::uncorrected_part},
    {"ecc.errors.uncorrected.volatile.cbu", Field::uncorrected_part},
    {"ecc.errors.uncorrected.volatile.sram.parity", Field::uncorrected_part},
    {"ecc.errors.uncorrected.volatile.sram.secded", Field::uncorrected_part},
    {"retired_pages.pending", Field::retirement_pending},
    {"remapped_rows.correctable", Field::rows_correctable},
    {"remapped_rows.sbe", Field::rows_correctable},
    {"remapped_rows.uncorrectable", Field::rows_uncorrectable},
    {"remapped_rows.dbe", Field::rows_uncorrectable},
    {"remapped_rows.pending", Field::remap_pending},
    {"remapped_rows.failure", Field::remap_failed},
    {"gpu_recovery_action", Field::recovery_action},
    {"ecc.errors.uncorrected.aggregate.sram.thresholdexceeded", Field::sram_worn_out},
};

ColumnNames csv_names() {
  ColumnNames names(csv_columns);
  for (const auto& [name, field] : csv_columns) {
    if (name.starts_with("clocks_event_")) names.add(fmt::format("clocks_throttle_{}", after(name, "event_")), field);
  }
  // These are sound, though they look like damaged forms of the names above.
  for (const std::string_view name :
       {"power.min_limit", "clocks.max.gr", "pci.bus", "ecc.errors.uncorrected.aggregate.sram"})
    names.add(name, std::nullopt);
  return names;
}

class SmiCsvReader : public Reader {
 public:
  bool read(const Line& line) override {
    if (contains(line.text, "--query-gpu")) return read_command(line.text);
    return (!columns_.empty() && read_row(line)) || read_header(line);
  }

 private:
  template <typename Names>
  void start_table(const CsvDialect& dialect, const Names& names) {
    dialect_ = dialect;
    columns_.clear();
    last_cell_size_ = 0;
    for (const std::string_view name : names) {
      columns_.push_back(names_.field_of(name));
      if (auto sentence = names_.note_if_damaged(name)) note(*std::move(sentence));
    }
  }

  // Whether a cell can only be a value, and not a part of a sentence, a header or another tool's line.
  static bool is_plain_value(std::string_view cell) {
    if (!starts_with_digit(without_minus(cell))) {
      const bool is_state = cell.starts_with('p') && is_whole_number(cell.substr(1));
      return is_state || cell.starts_with("gpu-") || (cell.starts_with('[') && cell.ends_with(']')) ||
             is_one_of(cell, {"n/a", "active", "not active", "enabled", "disabled", "yes", "no", "nan", "inf", "wddm",
                              "tcc", "mcdm", "none"});
    }
    const bool has_unit = is_one_of(after(cell, " "), {"mhz", "w", "%", "mib", "us"});
    return has_unit || cell.find_first_not_of("0123456789abcdefx.,:/-+ ") == npos;
  }

  // Most of its cells must be values, or most of those that are read.
  [[nodiscard]] bool is_row(const std::vector<std::string>& cells, const Line& line) const {
    if (cells.size() == 1 && columns_.size() > 1 && line.ended) return false;
    int of_all = 0;
    int of_read = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::optional<Field> field = i < columns_.size() ? columns_[i] : std::nullopt;
      if (cells[i].empty() || field == Field::name) continue;
      const int vote = is_plain_value(cells[i]) ? 1 : -1;
      of_all += vote;
      if (field) of_read += vote;
    }
    return of_all > 0 || (of_read > 0 && cells.size() == columns_.size());
  }

  bool read_command(std::string_view text) {
    if (!contains(text, "noheader")) return false;
    const std::string_view argument = after(text, "--query-gpu");
    const std::size_t start = std::min(argument.find_first_not_of("= \"'"), argument.size());
    const std::string_view names = argument.substr(start, argument.find_first_of(" \"'", start) - start);
    start_table({}, core::split(names, ','));
    return true;
  }

  bool read_header(const Line& line) {
    const bool sentence = is_any_of(line.text.back(), ".:?!");
    if (sentence || line.text.find_first_of(".[_") == npos) return false;
    const CsvDialect dialect = CsvDialect::of_header(line);
    std::vector<std::string> names = dialect.headings(line);
    // Any program's CSV may have a "name" or an "index".
    const bool ours = std::ranges::any_of(names, [this](const std::string& name) {
      return (name.find_first_of(".[_") != npos && names_.field_of(name)) || name == "driver_version" ||
             name.starts_with("memory.");
    });
    if (!ours) return false;
    const std::string_view first = names.front();
    if (!names_.field_of(first) && names_.field_of(last_word(before(first, "["))))
      line.refuse("the column", first, "has other words before its name", "Remove them from every line.");
    start_table(dialect, names);
    return true;
  }

  bool read_row(const Line& line) {
    // The logs and commands of llama.cpp have lists of numbers too.
    if ((contains(line.text, "=") && contains(line.text, " = ")) || contains(line.text, "llama-")) return false;
    CsvRow row = dialect_.split(line);
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (i >= columns_.size() || columns_[i] != Field::name) {
        for (char& letter : row.cells[i]) letter = lower(letter);
      }
    }
    if (!is_row(row.cells, line)) {
      if (row.cells.size() == columns_.size() && is_plain_value(row.cells.front())) {
        note(fmt::format("Line {} has words where values belong, and is left out.", line.number));
      }
      return false;
    }
    fit_to_columns(row, columns_.size(), line);
    check_last_cell(row.cells.back(), line);
    SnapshotBuilder snapshot;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (const auto field = columns_[i]) snapshot.read(*field, row.cells[i], line, Unit::optional);
    }
    if (snapshot.empty()) return true;
    const Identity& identity = snapshot.identity();
    const bool repeated = store(snapshot).samples.size() == 2;
    if (repeated && !identity.index && identity.bus_id.empty() && identity.uuid.empty()) {
      note(
          "No column tells GPUs apart, so the rows are taken as samples of one GPU. With several, add index to "
          "--query-gpu.");
    }
    last_cell_size_ = row.cells.back().size();
    return true;
  }

  // A value that ends in its unit is whole. Otherwise the row above is the only sign of lost digits.
  void check_last_cell(const std::string& cell, const Line& line) {
    if (line.ended || !columns_.back()) return;
    if (cell.empty()) throw CutOff(line);
    if (columns_.back() != Field::name && (!is_digit(cell.back()) || cell.starts_with("0x"))) return;
    if (cell.size() < last_cell_size_) throw CutOff(line);
    if (last_cell_size_ == 0) note(ends_in_a_value);
  }

  ColumnNames names_ = csv_names();
  CsvDialect dialect_;
  std::vector<std::optional<Field>> columns_;
  std::size_t last_cell_size_ = 0;  // in the row above
};

}  // namespace

std::unique_ptr<Reader> smi_csv_reader() { return std::make_unique<SmiCsvReader>(); }

}  // namespace truepeak::formats::paste
