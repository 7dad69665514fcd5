#include "core/evidence/footprint.hpp"

#include <utility>

namespace truepeak::core {
namespace {

constexpr std::pair<const char*, std::optional<double> Footprint::*> footprint_keys[] = {
    {"call_operations", &Footprint::operations},
    {"call_bytes", &Footprint::bytes},
    {"call_pixels", &Footprint::pixels},
    {"call_interactions", &Footprint::interactions},
    {"passes", &Footprint::passes},
    {"gathered_bytes", &Footprint::gathered_bytes},
    {"gathered_span_bytes", &Footprint::gathered_span},
    {"minimal_call_seconds", &Footprint::minimal_seconds},
    {"serial_seconds", &Footprint::serial_seconds},
    {"transfer_seconds", &Footprint::transfer_seconds},
};

}  // namespace

Details details_of(const Footprint& footprint) {
  Details details;
  for (const auto& [key, member] : footprint_keys) {
    if (const auto value = footprint.*member) details[key] = *value;
  }
  return details;
}

std::optional<Footprint> footprint_in(const Details& details) {
  Footprint footprint;
  for (const auto& [key, member] : footprint_keys) footprint.*member = find_detail(details, key);
  return footprint.bytes ? std::optional(footprint) : std::nullopt;
}

}  // namespace truepeak::core
