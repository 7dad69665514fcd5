#include "formats/json/run_parts.hpp"

namespace truepeak::formats {

constexpr auto fields_of(Tag<core::Cache> /*tag*/) {
  return std::tuple{Field{"name", &core::Cache::name}, Field{"bytes", &core::Cache::bytes}};
}

constexpr auto fields_of(Tag<core::Spot> /*tag*/) {
  return std::tuple{Field{"at", &core::Spot::at}, Field{"value", &core::Spot::value}};
}

constexpr auto fields_of(Tag<core::Cliff> /*tag*/) {
  using S = core::Cliff;
  return std::tuple{Field{"kind", &S::kind},   Field{"position", &S::position},   Field{"before", &S::before},
                    Field{"after", &S::after}, Field{"mechanism", &S::mechanism}, Field{"cause", &S::cause},
                    Field{"title", &S::title}, Field{"evidence", &S::evidence},   Field{"teeth", &S::teeth}};
}

constexpr auto fields_of(Tag<core::Sweep> /*tag*/) {
  using S = core::Sweep;
  return std::tuple{Field{"axis", &S::axis}, Field{"parameter", &S::parameter}, Field{"values", &S::values},
                    Field{"caches", &S::caches}, Field{"floor_seconds", &S::floor_seconds}};
}

Json sweep_json(const core::Sweep& sweep) {
  Json json = sweep;
  json["cliffs"] = sweep.cliffs;
  for (const auto& [key, roof] : {std::pair{"measured_roof", sweep.measured_roof}, {"rated_roof", sweep.rated_roof}}) {
    if (roof) json[key] = {{"bandwidth", roof->bandwidth}, {"arithmetic", roof->arithmetic}, {"ridge", roof->ridge()}};
  }
  return json;
}

core::Sweep read_sweep(const Json& json) {
  auto sweep = json.get<core::Sweep>();
  for (const double value : sweep.values)
    require_within("values", value, 1e-15, sweep.axis == core::Axis::block ? 1e6 : 1e15);
  return sweep;
}

}  // namespace truepeak::formats
