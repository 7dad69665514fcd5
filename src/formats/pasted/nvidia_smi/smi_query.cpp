// nvidia-smi -q. Pastes lose their indentation, so a value belongs to the nearest heading above it.

#include <fmt/core.h>

#include <algorithm>

#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

enum class Section {
  none,
  clocks,
  max_clocks,
  generation,
  width,
  ecc,
  mig,
  driver_model,
  memory,
  utilization,
  temperature,
  power,
  reasons,
  volatile_errors,
  single_bit,
  double_bit,
  retired_pages,
  remapped_rows,
  foreign
};

constexpr std::pair<std::string_view, Section> query_headings[] = {
    {"clocks", Section::clocks},
    {"max clocks", Section::max_clocks},
    {"pcie generation", Section::generation},
    {"link width", Section::width},
    {"ecc mode", Section::ecc},
    {"mig mode", Section::mig},
    {"driver model", Section::driver_model},
    {"fb memory usage", Section::memory},
    {"memory usage", Section::memory},
    {"utilization", Section::utilization},
    {"temperature", Section::temperature},
    {"power readings", Section::power},
    {"gpu power readings", Section::power},
    {"clocks event reasons", Section::reasons},
    {"clocks throttle reasons", Section::reasons},
    {"volatile", Section::volatile_errors},
    {"aggregate", Section::foreign},
    {"single bit", Section::single_bit},
    {"double bit", Section::double_bit},
    {"retired pages", Section::retired_pages},
    {"remapped rows", Section::remapped_rows},
};

struct QueryKey {
  Section section;
  std::string_view label;
  Field field;
  bool needs_heading = true;
};

constexpr QueryKey query_keys[] = {
    {Section::none, "product name", Field::name, false},
    {Section::none, "gpu uuid", Field::uuid, false},
    {Section::none, "performance state", Field::performance_state, false},
    {Section::none, "replays since reset", Field::replays, false},
    {Section::none, "gpu recovery action", Field::recovery_action, false},
    {Section::none, "channel repair pending", Field::channel_repair, false},
    {Section::none, "tpc repair pending", Field::tpc_repair, false},
    {Section::none, "sram threshold exceeded", Field::sram_worn_out, false},
    {Section::none, "unrepairable memory", Field::unrepairable, false},
    {Section::clocks, "sm", Field::sm_clock},
    {Section::clocks, "graphics", Field::graphics_clock},
    {Section::clocks, "memory", Field::memory_clock},
    {Section::max_clocks, "sm", Field::max_sm_clock},
    {Section::max_clocks, "memory", Field::max_memory_clock},
    {Section::generation, "current", Field::pcie_gen},
    {Section::generation, "max", Field::max_pcie_gen},
    {Section::width, "current", Field::pcie_width},
    {Section::width, "max", Field::max_pcie_width},
    {Section::ecc, "current", Field::ecc},
    {Section::mig, "current", Field::mig},
    {Section::driver_model, "current", Field::driver_model},
    {Section::memory, "total", Field::memory},
    {Section::utilization, "gpu", Field::busy},
    {Section::temperature, "gpu", Field::temperature},
    {Section::temperature, "gpu current temp", Field::temperature, false},
    {Section::temperature, "gpu t.limit temp", Field::thermal_margin, false},
    {Section::temperature, "gpu current t.limit temp", Field::thermal_margin, false},
    {Section::temperature, "memory current temp", Field::memory_temperature, false},
    {Section::temperature, "gpu max operating temp", Field::max_operating, false},
    {Section::temperature, "gpu slowdown temp", Field::slowdown, false},
    {Section::temperature, "memory max operating temp", Field::max_memory_operating, false},
    {Section::volatile_errors, "dram correctable", Field::corrected_dram},
    {Section::volatile_errors, "sram correctable", Field::corrected_sram},
    {Section::volatile_errors, "dram uncorrectable", Field::uncorrected_dram},
    {Section::volatile_errors, "sram uncorrectable", Field::uncorrected_sram},
    {Section::volatile_errors, "sram uncorrectable parity", Field::uncorrected_part},
    {Section::volatile_errors, "sram uncorrectable sec-ded", Field::uncorrected_part},
    {Section::single_bit, "device memory", Field::corrected_dram},
    {Section::single_bit, "total", Field::corrected},
    {Section::double_bit, "device memory", Field::uncorrected_dram},
    {Section::double_bit, "total", Field::uncorrected},
    {Section::retired_pages, "pending", Field::retirement_pending},
    {Section::retired_pages, "pending page blacklist", Field::retirement_pending, false},
    {Section::remapped_rows, "correctable error", Field::rows_correctable, false},
    {Section::remapped_rows, "uncorrectable error", Field::rows_uncorrectable, false},
    {Section::remapped_rows, "pending", Field::remap_pending},
    {Section::remapped_rows, "remapping failure occurred", Field::remap_failed, false},
    {Section::power, "power draw", Field::power, false},
    {Section::power, "average power draw", Field::average_power, false},
    {Section::power, "instantaneous power draw", Field::instant_power, false},
    {Section::power, "power limit", Field::power_limit, false},
    {Section::power, "current power limit", Field::enforced_limit, false},
    {Section::power, "enforced power limit", Field::enforced_limit, false},
    {Section::power, "default power limit", Field::default_limit, false},
    {Section::power, "max power limit", Field::max_limit, false},
    {Section::reasons, "idle", Field::idle, false},
    {Section::reasons, "applications clocks setting", Field::applications, false},
    {Section::reasons, "user defined clocks", Field::applications, false},
    {Section::reasons, "sw power cap", Field::power_cap, false},
    {Section::reasons, "hw slowdown", Field::hardware, false},
    {Section::reasons, "hw thermal slowdown", Field::hardware_thermal, false},
    {Section::reasons, "hw power brake slowdown", Field::power_brake, false},
    {Section::reasons, "sync boost", Field::sync_boost, false},
    {Section::reasons, "sw thermal slowdown", Field::thermal, false},
    {Section::reasons, "display clock setting", Field::display, false},
    {Section::reasons, "board limit", Field::board_limit, false},
    {Section::reasons, "reliability", Field::reliability, false},
};

class SmiQueryReader : public Reader {
 public:
  bool read(const Line& line) override {
    const std::string_view text = line.text;
    if (is_bus_id(last_word(text)) && last_word(text.substr(0, text.rfind(' '))) == "gpu") {
      start_gpu(line);
      return true;
    }
    // A log's prefix may hold colons too.
    for (std::size_t colon = text.find(": "), tries = 0; colon != npos && tries < 4;
         colon = text.find(": ", colon + 1), ++tries) {
      if (read_pair(text.substr(0, colon), text.substr(colon + 2), line)) return true;
    }
    if (!contains(text, " : ") && !text.ends_with(" :")) read_heading(without_log_prefix(text));
    return false;
  }

 private:
  void start_gpu(const Line& line) {
    finish();
    snapshot_.read(Field::bus_id, last_word(line.text), line);
    section_ = Section::none;
    foreign_power_ = false;
  }

  // These sections always show a current value, so an unknown line before that is a remark and no heading.
  [[nodiscard]] bool awaits_current() const {
    return std::ranges::any_of(query_keys, [&](const QueryKey& key) {
      return key.section == section_ && key.label == "current" && !snapshot_.has_seen(key.field);
    });
  }

  [[nodiscard]] Section section_of(std::string_view heading) const {
    const std::optional<Section> known = look_up(query_headings, heading);
    if (!known) return heading.ends_with(" clocks") ? Section::foreign : Section::none;
    if (known != Section::single_bit && known != Section::double_bit) return *known;
    // The counts of the board's whole life have the same two headings.
    if (section_ == Section::volatile_errors || section_ == Section::single_bit) return *known;
    return section_ == Section::foreign ? Section::foreign : Section::none;
  }

  void read_heading(std::string_view label) {
    if (label.ends_with(':')) label.remove_suffix(1);
    const bool elision = label.find_first_not_of(".[]() ") == npos;
    const bool prose = std::ranges::count(label, ' ') > 5 || label.find_first_of(".,?!:'") != npos;
    if (!elision && (prose || (awaits_current() && !look_up(query_headings, label)))) return;
    section_ = section_of(label);
    // The memory's and the module's power have the GPU's labels, some of them under headings of their own.
    if (label.ends_with("power readings")) foreign_power_ = section_ != Section::power;
  }

  bool read_pair(std::string_view left, std::string_view value, const Line& line) {
    const std::string_view label = without_log_prefix(trimmed(left));
    // nvidia-smi puts a space before the colon, and prose does not.
    const bool spaced = left.ends_with(' ');
    const auto* const key = std::ranges::find_if(query_keys, [&](const QueryKey& each) {
      const bool under_heading = each.section == section_ && section_ != Section::none;
      return each.label == label && (under_heading || (spaced && !each.needs_heading));
    });
    if (key == std::end(query_keys)) {
      if (spaced && label == "type") snapshot_.count_process(value);
      if (spaced && section_ == Section::none) check_without_heading(label, value, line);
      return false;
    }
    if (contains(value, " : "))
      line.refuse("the value", value, "runs on into other labels", "Paste the output with its line breaks.");
    // The counters of the reasons share their labels.
    if (key->section == Section::reasons && starts_with_digit(value)) return true;
    if (key->section == Section::power && foreign_power_) return true;
    // A search for a label also finds the module's, which most boards do not have.
    if (section_ != key->section && snapshot_.has_seen(key->field) && is_unknown(value)) return true;
    // Each MIG device has a memory size and a count of its SRAM's errors before the GPU's own.
    const bool may_repeat = key->field == Field::memory || key->field == Field::uncorrected_sram || adds_up(key->field);
    if (!may_repeat && snapshot_.has_seen(key->field)) start_again(*key, value, line);
    snapshot_.read(key->field, value, line);
    if (!line.ended && has_no_clear_end(key->field)) note(ends_in_a_value);
    return true;
  }

  static bool has_no_clear_end(Field field) {
    return field == Field::name || field == Field::uuid || field == Field::performance_state || is_error_count(field);
  }

  void check_without_heading(std::string_view label, std::string_view value, const Line& line) {
    if (is_one_of(label, {"sm", "graphics", "memory"}) && value.ends_with("mhz")) {
      line.refuse("the clock", value, "has no heading, so it may be the current one or a limit",
                  "Paste it with its heading: `nvidia-smi -q -d CLOCK` prints them all.");
    }
    const bool counts_errors =
        label == "device memory" || contains(label, "ram correctable") || contains(label, "ram uncorrectable");
    if (counts_errors && starts_with_digit(value) && !value.starts_with('0')) {
      note(
          fmt::format("The ECC errors of line {} are left out, because no heading says whether they are recent. "
                      "`nvidia-smi -q -d ECC` prints the headings.",
                      line.number));
    }
  }

  void start_again(const QueryKey& key, std::string_view value, const Line& line) {
    if (key.section == Section::power && section_ != Section::power) {
      line.refuse("the value", value, "repeats a label with no heading, so it may not be the GPU's",
                  "Paste it with its headings: `nvidia-smi -q -d POWER` prints them all.");
    }
    note("Values repeat with no 'GPU <bus id>' line between them, and are taken as samples of one GPU.");
    const std::string bus_id = key.field == Field::name ? "" : snapshot_.identity().bus_id;
    finish();
    snapshot_.read(Field::bus_id, bus_id, line);
  }

  void finish() override { flush(snapshot_); }

  SnapshotBuilder snapshot_;
  Section section_ = Section::none;
  bool foreign_power_ = false;
};

}  // namespace

std::unique_ptr<Reader> smi_query_reader() { return std::make_unique<SmiQueryReader>(); }

}  // namespace truepeak::formats::paste
