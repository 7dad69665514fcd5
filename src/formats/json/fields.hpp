#pragma once

// The JSON keys of core's structs. They are public: add keys, but never rename or remove one.

#include "core/catalog/typical.hpp"
#include "core/records/run.hpp"
#include "formats/json/codec.hpp"

namespace truepeak::formats {

constexpr auto fields_of(Tag<core::GpuFacts> /*tag*/) {
  using S = core::GpuFacts;
  return std::tuple{Field{"ordinal", &S::ordinal},
                    Field{"capability", &S::capability},
                    Field{"sms", &S::sms},
                    Field{"memory_bytes", &S::memory_bytes},
                    Field{"l2_bytes", &S::l2_bytes},
                    Field{"clock_mhz", &S::clock_mhz},
                    Field{"memory_clock_mhz", &S::memory_clock_mhz},
                    Field{"bus_bits", &S::bus_bits},
                    Field{"integrated", &S::integrated},
                    Field{"ecc", &S::ecc},
                    Field{"pci_address", &S::pci_address},
                    Field{"model", &S::model}};
}

constexpr auto fields_of(Tag<core::CpuFacts> /*tag*/) {
  using S = core::CpuFacts;
  return std::tuple{Field{"cores", &S::cores}, Field{"instruction_set", &S::instruction_set},
                    Field{"fp64_per_cycle", &S::fp64_per_cycle}, Field{"rate_confirmed", &S::rate_confirmed},
                    Field{"clock_mhz", &S::clock_mhz}};
}

constexpr auto fields_of(Tag<core::BoardSettings> /*tag*/) {
  using S = core::BoardSettings;
  return std::tuple{Field{"serial", &S::serial},
                    Field{"vbios", &S::vbios},
                    Field{"max_clock_mhz", &S::max_clock_mhz},
                    Field{"default_power_limit_w", &S::default_power_limit_w},
                    Field{"max_power_limit_w", &S::max_power_limit_w},
                    Field{"max_link", &S::max_link},
                    Field{"slot_lanes", &S::slot_lanes},
                    Field{"driver_model", &S::driver_model},
                    Field{"on_battery", &S::on_battery},
                    Field{"smi_index", &S::smi_index},
                    Field{"power_mode", &S::power_mode},
                    Field{"virtual_machine", &S::virtual_machine}};
}

constexpr auto fields_of(Tag<core::Device> /*tag*/) {
  using S = core::Device;
  return std::tuple{Field{"name", &S::name}, Field{"backend", &S::backend}, Field{"uuid", &S::uuid},
                    Field{"gpu", &S::gpu},   Field{"cpu", &S::cpu},         Field{"settings", &S::settings}};
}

constexpr auto fields_of(Tag<core::ErrorCounts> /*tag*/) {
  return std::apply(
      [](auto... field) {
        return std::tuple{Field{field.first, field.second}...};
      },
      core::error_count_fields);
}

constexpr auto fields_of(Tag<core::Health> /*tag*/) {
  using S = core::Health;
  return std::tuple{Field{"before", &S::before}, Field{"after", &S::after}};
}

constexpr auto fields_of(Tag<core::Host> /*tag*/) {
  using S = core::Host;
  return std::tuple{Field{"name", &S::name}, Field{"system", &S::system}};
}

constexpr auto fields_of(Tag<core::Sample> /*tag*/) {
  using S = core::Sample;
  return std::tuple{Field{"seconds", &S::seconds}, Field{"work", &S::work}, Field{"clock_mhz", &S::clock_mhz}};
}

constexpr auto fields_of(Tag<core::Reading> /*tag*/) {
  using S = core::Reading;
  return std::tuple{Field{"seconds", &S::seconds},
                    Field{"clock_mhz", &S::clock_mhz},
                    Field{"memory_clock_mhz", &S::memory_clock_mhz},
                    Field{"power_w", &S::power_w},
                    Field{"power_limit_w", &S::power_limit_w},
                    Field{"energy_j", &S::energy_j},
                    Field{"temperature_c", &S::temperature_c},
                    Field{"thermal_margin_c", &S::thermal_margin_c},
                    Field{"reasons", &S::reasons},
                    Field{"other_processes", &S::other_processes},
                    Field{"link", &S::link}};
}

constexpr auto fields_of(Tag<core::Figure> /*tag*/) {
  using S = core::Figure;
  return std::tuple{Field{"value", &S::value},         Field{"spread", &S::spread},   Field{"seconds", &S::seconds},
                    Field{"clock_mhz", &S::clock_mhz}, Field{"power_w", &S::power_w}, Field{"drift", &S::drift}};
}

constexpr auto fields_of(Tag<core::Step> /*tag*/) {
  using S = core::Step;
  return std::tuple{Field{"cause", &S::cause}, Field{"from", &S::from}, Field{"to", &S::to}, Field{"basis", &S::basis},
                    Field{"evidence", &S::evidence}};
}

constexpr auto fields_of(Tag<core::Candidate> /*tag*/) {
  using S = core::Candidate;
  return std::tuple{Field{"cause", &S::cause}, Field{"check", &S::check}};
}

constexpr auto fields_of(Tag<core::Ledger> /*tag*/) {
  using S = core::Ledger;
  return std::tuple{Field{"unit", &S::unit},      Field{"verdict", &S::verdict},
                    Field{"steps", &S::steps},    Field{"candidates", &S::candidates},
                    Field{"advice", &S::advice},  Field{"healthy_from", &S::healthy_from},
                    Field{"command", &S::command}};
}

constexpr auto fields_of(Tag<core::RooflinePoint> /*tag*/) {
  using S = core::RooflinePoint;
  return std::tuple{Field{"bound", &S::bound}, Field{"roof", &S::roof}, Field{"bytes_per_second", &S::bytes_per_second},
                    Field{"intensity", &S::intensity}};
}

constexpr auto fields_of(Tag<core::Speedup> /*tag*/) {
  using S = core::Speedup;
  return std::tuple{Field{"cpu_value", &S::cpu_value},
                    Field{"threads", &S::threads},
                    Field{"library", &S::library},
                    Field{"cpu_order", &S::cpu_order},
                    Field{"without_transfers", &S::without_transfers},
                    Field{"with_transfers", &S::with_transfers}};
}

constexpr auto fields_of(Tag<core::Typical> /*tag*/) {
  using S = core::Typical;
  return std::tuple{Field{"typical", &S::usual}, Field{"lowest", &S::healthy_from},
                    Field{"suspect_below", &S::suspect_below}, Field{"source", &S::source}};
}

constexpr auto fields_of(Tag<core::Board> /*tag*/) {
  using S = core::Board;
  return std::tuple{Field{"name", &S::name},
                    Field{"segment", &S::segment},
                    Field{"confidence", &S::confidence},
                    Field{"source", &S::source},
                    Field{"sms", &S::sms},
                    Field{"base_mhz", &S::base_mhz},
                    Field{"boost_mhz", &S::boost_mhz},
                    Field{"tensor_boost_mhz", &S::tensor_boost_mhz},
                    Field{"bus_bits", &S::bus_bits},
                    Field{"gbps_per_pin", &S::gbps_per_pin},
                    Field{"memory_gb", &S::memory_gb},
                    Field{"l2_mb", &S::l2_mb},
                    Field{"pcie", &S::pcie},
                    Field{"tdp_w", &S::tdp_w}};
}

}  // namespace truepeak::formats
