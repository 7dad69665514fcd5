#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/evidence/window.hpp"
#include "formats/pasted/pasted.hpp"

namespace truepeak::formats {
namespace {

// Written straight into the text, because a day's log has too many samples for a tree of JSON values.
class SampleWriter {
 public:
  void append_to(std::string& json, const core::Snapshot& sample) {
    line_.clear();
    number(R"(, "sm_clock_mhz": )", sample.sm_clock_mhz);
    number(R"(, "max_sm_clock_mhz": )", sample.max_sm_clock_mhz);
    number(R"(, "memory_clock_mhz": )", sample.memory_clock_mhz);
    number(R"(, "power_w": )", sample.power_w);
    number(R"(, "power_limit_w": )", sample.power_limit_w);
    number(R"(, "temperature_c": )", sample.temperature_c);
    number(R"(, "thermal_margin_c": )", sample.thermal_margin_c);
    number(R"(, "busy_percent": )", sample.busy_percent);
    number(R"(, "memory_temperature_c": )", sample.memory_temperature_c);
    number(R"(, "performance_state": )", sample.performance_state);
    number(R"(, "pcie_gen": )", sample.pcie_gen);
    number(R"(, "pcie_width": )", sample.pcie_width);
    if (sample.ecc) put(*sample.ecc ? R"(, "ecc": true)" : R"(, "ecc": false)");
    if (sample.reasons) throttle(*sample.reasons);
    const std::size_t first_comma = std::min<std::size_t>(line_.size(), 2);
    json += '{';
    json.append(line_.data() + first_comma, line_.size() - first_comma) += '}';
  }

 private:
  void put(std::string_view text) {
    const std::size_t end = line_.size();
    line_.resize(end + text.size());
    std::memcpy(line_.data() + end, text.data(), text.size());
  }

  template <typename Number>
  void number(std::string_view key, const std::optional<Number>& value) {
    if (!value) return;
    put(key);
    const auto real = static_cast<double>(*value);
    if (std::abs(real) < 1e9 && real == static_cast<int>(real)) {
      const fmt::format_int whole(static_cast<int>(real));
      put({whole.data(), whole.size()});
    } else {
      fmt::format_to(std::back_inserter(line_), "{}", *value);
    }
  }

  void throttle(std::uint64_t reasons) {
    put(R"(, "throttle": [)");
    std::string_view opening = "\"";
    for (const auto& [id, bit] : core::throttle_ids) {
      if ((reasons & bit) == 0) continue;
      put(std::exchange(opening, ", \""));
      put(id);
      put("\"");
    }
    put("]");
  }

  fmt::memory_buffer line_;
};

void start_element(std::string& json, std::size_t indent) {
  json.append(json.back() == '[' ? "\n" : ",\n").append(indent, ' ');
}

template <typename Value>
void set_if_shown(nlohmann::ordered_json& object, const char* key, const std::optional<Value>& value) {
  if (value) object[key] = *value;
}

nlohmann::ordered_json all_but_samples(const core::PastedGpu& gpu) {
  auto errors = nlohmann::ordered_json::object();
  set_if_shown(errors, "ecc_corrected", gpu.errors.ecc_corrected);
  set_if_shown(errors, "ecc_uncorrected", gpu.errors.ecc_uncorrected);
  set_if_shown(errors, "pcie_replays", gpu.errors.pcie_replays);
  set_if_shown(errors, "rows_remapped_correctable", gpu.errors.rows_remapped_correctable);
  set_if_shown(errors, "rows_remapped_uncorrectable", gpu.errors.rows_remapped_uncorrectable);
  set_if_shown(errors, "remap_pending", gpu.errors.remap_pending);
  set_if_shown(errors, "remap_failed", gpu.errors.remap_failed);
  set_if_shown(errors, "recovery_needed", gpu.errors.recovery_needed);
  set_if_shown(errors, "sram_worn_out", gpu.errors.sram_worn_out);

  auto object = nlohmann::ordered_json::object();
  set_if_shown(object, "name", gpu.name);
  set_if_shown(object, "index", gpu.index);
  set_if_shown(object, "uuid", gpu.uuid);
  set_if_shown(object, "bus_id", gpu.bus_id);
  set_if_shown(object, "integrated", gpu.facts.integrated);
  set_if_shown(object, "max_operating_c", gpu.facts.max_operating_c);
  set_if_shown(object, "slowdown_c", gpu.facts.slowdown_c);
  set_if_shown(object, "max_memory_operating_c", gpu.facts.max_memory_operating_c);
  if (!errors.empty()) object["errors"] = std::move(errors);
  return object;
}

void append_gpu(std::string& json, const core::PastedGpu& gpu) {
  json += '{';
  const nlohmann::ordered_json members = all_but_samples(gpu);
  for (const auto& member : members.items()) {
    json += fmt::format("\"{}\": {}, ", member.key(),
                        member.value().dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
  json += "\"samples\": [";
  SampleWriter writer;
  for (const core::Snapshot& sample : gpu.samples) {
    start_element(json, 0);
    writer.append_to(json, sample);
  }
  json += "]}";
}

}  // namespace

void append_readings_json(std::string& json, std::span<const core::Pasted> pasted) {
  // Growing by doubling would copy a long log's text several times.
  constexpr std::size_t usual_sample_size = 160;
  std::size_t samples = 0;
  for (const core::Pasted& reading : pasted) {
    for (const core::PastedGpu& gpu : reading.gpus) samples += gpu.samples.size();
  }
  json.reserve(json.size() + samples * usual_sample_size);

  json += '[';
  for (const core::Pasted& reading : pasted) {
    start_element(json, 4);
    json += fmt::format(R"({{"format": "{}", "gpus": [)", core::id_of(reading.format));
    for (const core::PastedGpu& gpu : reading.gpus) {
      start_element(json, 6);
      append_gpu(json, gpu);
    }
    json += "]}";
  }
  json += ']';
}

}  // namespace truepeak::formats
