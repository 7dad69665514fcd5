// nvidia-smi -q -x. Pastes are rarely well-formed documents: they are cut off, repeated, or have a prefix on every
// line. So this follows the tags, which are all that nvidia-smi uses of XML.

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

struct XmlKey {
  std::string_view parent;
  std::string_view tag;
  Field field;
  std::string_view group;  // between the two, where the tag comes in several
};

constexpr XmlKey xml_keys[] = {
    {"gpu", "product_name", Field::name},
    {"gpu", "uuid", Field::uuid},
    {"gpu", "performance_state", Field::performance_state},
    {"pci", "replay_counter", Field::replays},
    {"clocks", "sm_clock", Field::sm_clock},
    {"clocks", "graphics_clock", Field::graphics_clock},
    {"clocks", "mem_clock", Field::memory_clock},
    {"max_clocks", "sm_clock", Field::max_sm_clock},
    {"max_clocks", "mem_clock", Field::max_memory_clock},
    {"pcie_gen", "current_link_gen", Field::pcie_gen},
    {"pcie_gen", "max_link_gen", Field::max_pcie_gen},
    {"link_widths", "current_link_width", Field::pcie_width},
    {"link_widths", "max_link_width", Field::max_pcie_width},
    {"ecc_mode", "current_ecc", Field::ecc},
    {"mig_mode", "current_mig", Field::mig},
    {"driver_model", "current_dm", Field::driver_model},
    {"fb_memory_usage", "total", Field::memory},
    {"utilization", "gpu_util", Field::busy},
    {"temperature", "gpu_temp", Field::temperature},
    {"temperature", "gpu_temp_tlimit", Field::thermal_margin},
    {"temperature", "memory_temp", Field::memory_temperature},
    {"temperature", "gpu_temp_max_gpu_threshold", Field::max_operating},
    {"temperature", "gpu_temp_slow_threshold", Field::slowdown},
    {"temperature", "gpu_temp_max_mem_threshold", Field::max_memory_operating},
    {"volatile", "dram_correctable", Field::corrected_dram},
    {"volatile", "sram_correctable", Field::corrected_sram},
    {"volatile", "dram_uncorrectable", Field::uncorrected_dram},
    {"volatile", "sram_uncorrectable", Field::uncorrected_sram},
    {"volatile", "sram_uncorrectable_parity", Field::uncorrected_part},
    {"volatile", "sram_uncorrectable_secded", Field::uncorrected_part},
    {"volatile", "device_memory", Field::corrected_dram, "single_bit"},
    {"volatile", "total", Field::corrected, "single_bit"},
    {"volatile", "device_memory", Field::uncorrected_dram, "double_bit"},
    {"volatile", "total", Field::uncorrected, "double_bit"},
    {"retired_pages", "pending_blacklist", Field::retirement_pending},
    {"retired_pages", "pending_retirement", Field::retirement_pending},
    {"remapped_rows", "remapped_row_corr", Field::rows_correctable},
    {"remapped_rows", "remapped_row_unc", Field::rows_uncorrectable},
    {"remapped_rows", "remapped_row_pending", Field::remap_pending},
    {"remapped_rows", "remapped_row_failure", Field::remap_failed},
    {"gpu", "gpu_recovery_action", Field::recovery_action},
    {"ecc_errors", "channel_repair_pending", Field::channel_repair},
    {"ecc_errors", "tpc_repair_pending", Field::tpc_repair},
    {"ecc_errors", "sram_threshold_exceeded", Field::sram_worn_out},
    {"ecc_errors", "unrepairable_memory", Field::unrepairable},
    {"power_readings", "power_draw", Field::power},
    {"power_readings", "average_power_draw", Field::average_power},
    {"power_readings", "instant_power_draw", Field::instant_power},
    {"power_readings", "power_limit", Field::power_limit},
    {"power_readings", "current_power_limit", Field::enforced_limit},
    {"power_readings", "enforced_power_limit", Field::enforced_limit},
    {"power_readings", "default_power_limit", Field::default_limit},
    {"power_readings", "max_power_limit", Field::max_limit},
    {"clocks_event_reasons", "clocks_event_reason_gpu_idle", Field::idle},
    {"clocks_event_reasons", "clocks_event_reason_applications_clocks_setting", Field::applications},
    {"clocks_event_reasons", "clocks_event_reason_sw_power_cap", Field::power_cap},
    {"clocks_event_reasons", "clocks_event_reason_hw_slowdown", Field::hardware},
    {"clocks_event_reasons", "clocks_event_reason_hw_thermal_slowdown", Field::hardware_thermal},
    {"clocks_event_reasons", "clocks_event_reason_hw_power_brake_slowdown", Field::power_brake},
    {"clocks_event_reasons", "clocks_event_reason_sync_boost", Field::sync_boost},
    {"clocks_event_reasons", "clocks_event_reason_sw_thermal_slowdown", Field::thermal},
    {"clocks_event_reasons", "clocks_event_reason_display_clocks_setting", Field::display},
    {"clocks_event_reasons", "clocks_event_reason_board_limit", Field::board_limit},
    {"clocks_event_reasons", "clocks_event_reason_reliability", Field::reliability},
};

class SmiXmlReader : public Reader {
 public:
  bool read(const Line& line) override {
    bool claimed = false;
    std::string_view rest = line.text;
    for (std::size_t end = rest.find('>'); end != npos; end = rest.find('>')) {
      const std::size_t start = rest.rfind('<', end);
      if (start != npos) {
        add_text(rest.substr(0, start), line);
        claimed |= read_tag(rest.substr(start + 1, end - start - 1), line);
      }
      rest.remove_prefix(end + 1);
    }
    add_text(rest, line);
    return claimed;
  }

 private:
  static constexpr std::size_t deepest = 32;

  // Drivers have renamed two families of tags.
  static std::string name_of(std::string_view tag) {
    const std::string_view name = first_word(tag);
    if (name == "gpu_power_readings") return "power_readings";
    if (name.starts_with("clocks_throttle_")) return fmt::format("clocks_event_{}", after(name, "throttle_"));
    return std::string(name);
  }

  bool read_tag(std::string_view tag, const Line& line) {
    if (tag.starts_with('/')) return close(name_of(tag.substr(1)), line);
    if (tag.empty() || !is_letter(tag.front()) || tag.ends_with('/')) return false;
    std::string name = name_of(tag);
    const auto is_parent = [&](const XmlKey& key) { return key.parent == name; };
    if (name == "gpu") {
      finish();
      snapshot_.read(Field::bus_id, before(after(tag, "\""), "\""), line);
    } else if (open_.empty() && std::ranges::none_of(xml_keys, is_parent)) {
      return false;
    }
    if (open_.size() == deepest) line.refuse("the tag", tag, fmt::format("is nested more than {} deep", deepest));
    field_ = field_of(name);
    value_.clear();
    open_.push_back(std::move(name));
    return true;
  }

  [[nodiscard]] std::optional<Field> field_of(std::string_view name) const {
    const auto inside = [&](std::string_view parent) { return std::ranges::find(open_, parent) != open_.end(); };
    for (const XmlKey& key : xml_keys) {
      // Some drivers group the power limits one level down.
      if (key.tag == name && inside(key.parent) && (key.group.empty() || inside(key.group)) && !inside("mig_devices"))
        return key.field;
    }
    return std::nullopt;
  }

  void add_text(std::string_view text, const Line& line) {
    if (open_.size() > 1 && open_.back() == "type" && open_[open_.size() - 2] == "process_info")
      snapshot_.count_process(trimmed(text));
    if (field_) value_.append(line.as_printed(text)) += ' ';
  }

  bool close(const std::string& name, const Line& line) {
    const auto opened = std::ranges::find(open_, name);
    if (opened == open_.end()) return false;
    if (field_ && name == open_.back()) {
      const std::string value = field_ == Field::name ? value_ : core::lower_case(value_);
      snapshot_.read(*field_, core::lower_case(trimmed(value)) == "n/a" ? "" : trimmed(value), line, Unit::optional);
    }
    field_.reset();
    open_.erase(opened, open_.end());
    if (name == "gpu") finish();
    return true;
  }

  void finish() override {
    if (!snapshot_.empty() && !open_.empty()) note("The XML stops inside a GPU, whose later values are missing.");
    flush(snapshot_);
    open_.clear();
  }

  SnapshotBuilder snapshot_;
  std::vector<std::string> open_;
  std::optional<Field> field_;  // of the innermost open tag
  std::string value_;
};

}  // namespace

std::unique_ptr<Reader> smi_xml_reader() { return std::make_unique<SmiXmlReader>(); }

}  // namespace truepeak::formats::paste
