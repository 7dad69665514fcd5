#include "core/subjects/snapshot/gpu_state.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/base/text.hpp"
#include "core/catalog/board_names.hpp"
#include "core/catalog/typical.hpp"
#include "core/evidence/statistics.hpp"
#include "core/rules/faults.hpp"

namespace truepeak::core {
namespace {

constexpr auto idle_bit = bit_of(Reason::idle);
// nvidia-smi's utilisation, in percent, from which a sample counts.
constexpr float loaded_from = 50;
// Shares of the power limit. An idle board draws under the first, and over the others it works whatever else it says.
constexpr double idle_power_below = 0.3;
constexpr double strained_power_from = 0.4;
constexpr double working_power_from = 0.6;
// Idle boards rest in P8 or lower.
constexpr int idle_performance_state = 8;
// The driver starts to lower the clock about this far below the temperature at which the hardware does.
constexpr double driver_acts_earlier_c = 3;
// By nvidia-smi, the limit of the memory on the A100, H100 and H200. dmon shows the temperature of HBM alone.
constexpr double usual_memory_limit_c = 95;

template <typename Value>
void fill(std::optional<Value>& known, const std::optional<Value>& more) {
  if (!known) known = more;
}

void fill(PastedFacts& known, const PastedFacts& more) {
  using F = PastedFacts;
  std::apply([&](auto... field) { (fill(known.*field, more.*field), ...); },
             std::tuple{&F::capability, &F::sms, &F::memory_bytes, &F::l2_bytes, &F::bus_bits, &F::max_memory_clock_mhz,
                        &F::default_power_limit_w, &F::max_power_limit_w, &F::max_pcie_gen, &F::max_pcie_width, &F::mig,
                        &F::driver_model, &F::integrated, &F::max_operating_c, &F::slowdown_c,
                        &F::max_memory_operating_c, &F::compute_processes});
}

// As the file shows it, or else as the catalog has it for the name.
std::optional<std::string> capability_of(const PastedFacts& facts, const std::optional<std::string>& name) {
  const auto full = full_name(name);
  if (facts.capability || !full) return facts.capability;
  const auto boards = boards_with_driver_name(*full);
  return !boards.empty() ? std::optional(boards.front()->rates.capability) : std::nullopt;
}

bool may_be_the_same(const GpuState& state, const PastedGpu& gpu) {
  const auto differ = [](const auto& a, const auto& b) { return a && b && a != b; };
  if (differ(state.uuid, gpu.uuid) || differ(state.facts.mig, gpu.facts.mig) ||
      differ(state.facts.sms, gpu.facts.sms) ||
      differ(capability_of(state.facts, state.name), capability_of(gpu.facts, gpu.name)))
    return false;
  // A name that is not known becomes empty, and so matches any.
  const std::string ours = lower_case(full_name(state.name).value_or(""));
  const std::string theirs = lower_case(full_name(gpu.name).value_or(""));
  return ours.ends_with(theirs) || theirs.ends_with(ours);  // older tools leave out "NVIDIA "
}

bool is_idle(const Snapshot& snapshot, std::optional<double> power_limit_w) {
  const bool strained = (snapshot.reasons.value_or(0) & ~idle_bit) != 0;
  const bool has_power = snapshot.power_w && power_limit_w && is_credible_power(*snapshot.power_w, power_limit_w);
  if (has_power && *snapshot.power_w > (strained ? strained_power_from : working_power_from) * *power_limit_w)
    return false;
  if (snapshot.busy_percent) return *snapshot.busy_percent < loaded_from;
  if ((snapshot.reasons.value_or(0) & idle_bit) != 0) return true;
  if (has_power) return *snapshot.power_w < idle_power_below * *power_limit_w;
  return !strained && (snapshot.sm_clock_mhz.value_or(HUGE_VAL) <= idle_clock_mhz ||
                       snapshot.performance_state >= idle_performance_state);
}

// To the nearest temperature at which the board slows down, the memory's included.
std::optional<double> thermal_margin_of(const Snapshot& snapshot, const PastedFacts& facts) {
  std::optional<double> margin = snapshot.thermal_margin_c;
  if (!margin && snapshot.temperature_c && (facts.max_operating_c || facts.slowdown_c))
    margin = std::min(facts.max_operating_c.value_or(HUGE_VAL),
                      facts.slowdown_c.value_or(HUGE_VAL) - driver_acts_earlier_c) -
             *snapshot.temperature_c;
  if (!snapshot.memory_temperature_c) return margin;
  const double of_memory = facts.max_memory_operating_c.value_or(usual_memory_limit_c) - *snapshot.memory_temperature_c;
  // Cool memory says nothing of a chip whose limit is not known.
  return margin || of_memory <= 0 ? std::optional(std::min(margin.value_or(HUGE_VAL), of_memory)) : std::nullopt;
}

void summarise(GpuState& state, std::span<const Snapshot* const> snapshots) {
  std::optional<double> any_limit;
  for (const Snapshot* snapshot : snapshots) fill(any_limit, snapshot->power_limit_w);
  std::vector<Reading> loaded;
  loaded.reserve(snapshots.size());
  std::vector<double> busy;
  std::vector<double> all_busy;
  for (const Snapshot* snapshot : snapshots) {
    if (snapshot->busy_percent) all_busy.push_back(*snapshot->busy_percent);
    state.reasons_seen |= snapshot->reasons.value_or(0);
    if (is_idle(*snapshot, any_limit)) continue;
    loaded.push_back({.clock_mhz = snapshot->sm_clock_mhz,
                      .memory_clock_mhz = snapshot->memory_clock_mhz,
                      .power_w = snapshot->power_w,
                      .power_limit_w = snapshot->power_limit_w ? snapshot->power_limit_w : any_limit,
                      .temperature_c = snapshot->temperature_c,
                      .thermal_margin_c = thermal_margin_of(*snapshot, state.facts),
                      .reasons = snapshot->reasons,
                      .link = link_of(snapshot->pcie_gen, snapshot->pcie_width)});
    if (snapshot->busy_percent) busy.push_back(*snapshot->busy_percent);
  }
  state.snapshots = snapshots.size();
  state.snapshots_under_load = loaded.size();
  state.mean_busy_percent = mean_if_any(all_busy);
  state.busy_percent = median_if_any(std::move(busy));
  if (!loaded.empty()) {
    const auto spells = spells_in(std::move(loaded));
    state.clock_mhz = spells.front().clock_mhz;
    state.conditions = spells.front().conditions;
    state.spells.assign(spells.begin() + 1, spells.end());
    return;
  }
  state.conditions.power_limit_w = any_limit;
  if (snapshots.empty()) return;
  const Snapshot& last = *snapshots.back();
  if (last.power_w && !is_credible_power(*last.power_w, any_limit)) state.conditions.false_power_w = last.power_w;
  const Conditions at_rest{.temperature_c = last.temperature_c,
                           .thermal_margin_c = thermal_margin_of(last, state.facts)};
  if (heat_of(at_rest) == Heat::overheated) {
    state.conditions.temperature_c = at_rest.temperature_c;
    state.conditions.thermal_margin_c = at_rest.thermal_margin_c;
  }
  // An idle link slows down, but keeps its lanes.
  state.conditions.link = link_of(state.facts.max_pcie_gen, last.pcie_width);
}

// The parts of several files that are about one GPU.
struct Gathered {
  GpuState state;
  std::vector<const Snapshot*> snapshots;
  std::vector<std::pair<const Pasted*, const PastedGpu*>> parts;
};

// Two files that show the same readings in the same form are of two machines, unless a UUID joins them.
bool repeats(const Gathered& known, const Pasted& file, const PastedGpu& gpu) {
  return std::ranges::any_of(known.parts, [&](const auto& part) {
    if (part.first == &file) return true;
    if (part.first->format != file.format || (gpu.uuid && gpu.uuid == known.state.uuid)) return false;
    const Snapshot& ours = part.second->samples.front();
    const Snapshot& theirs = gpu.samples.front();
    return (ours.sm_clock_mhz && theirs.sm_clock_mhz) || (ours.temperature_c && theirs.temperature_c) ||
           (ours.power_w && theirs.power_w);
  });
}

Gathered& place_of(std::vector<Gathered>& all, const Pasted& file, std::size_t place) {
  const PastedGpu& gpu = file.gpus[place];
  // A lone GPU without a number is the lone GPU of the other files.
  const bool lone = !gpu.index && file.gpus.size() == 1 && all.size() == 1;
  const int index = gpu.index.value_or(lone ? all.front().state.index : static_cast<int>(place));
  // People blank out UUIDs, which makes them all alike.
  const bool has_own_uuid = gpu.uuid && std::ranges::count(file.gpus, gpu.uuid, &PastedGpu::uuid) == 1;
  for (const bool by_uuid : {true, false}) {
    const auto found = std::ranges::find_if(all, [&](const Gathered& each) {
      return (by_uuid ? has_own_uuid && each.state.uuid == gpu.uuid : each.state.index == index) &&
             may_be_the_same(each.state, gpu) && !repeats(each, file, gpu);
    });
    if (found != all.end()) return *found;
  }
  const bool one_machine = !gpu.bus_id || std::ranges::count(file.gpus, gpu.bus_id, &PastedGpu::bus_id) == 1;
  const bool several = file.gpus.size() > 1 || index > 0;
  return all.emplace_back(Gathered{
      {.index = index, .smi_index = several && one_machine ? std::optional(index) : std::nullopt, .file = file.file}});
}

void add(Gathered& known, const Pasted& file, const PastedGpu& gpu) {
  GpuState& state = known.state;
  if (gpu.name && !full_name(state.name)) state.name = gpu.name;
  fill(state.uuid, gpu.uuid);
  fill(state.facts, gpu.facts);
  keep_worst(state.errors, gpu.errors);
  state.sources.push_back(&gpu);
  known.parts.emplace_back(&file, &gpu);
  for (const Snapshot& sample : gpu.samples) {
    fill(state.max_clock_mhz, sample.max_sm_clock_mhz);
    fill(state.ecc, sample.ecc);
    if (file.live) known.snapshots.push_back(&sample);
  }
}

}  // namespace

std::optional<std::string> full_name(const std::optional<std::string>& name) {
  return name && name->ends_with("...") ? std::nullopt : name;
}

std::vector<GpuState> states_in(std::span<const Pasted> files) {
  std::vector<Gathered> all;
  for (const Pasted& file : files) {
    for (std::size_t place = 0; place < file.gpus.size(); ++place)
      add(place_of(all, file, place), file, file.gpus[place]);
  }
  std::vector<GpuState> states;
  std::set<int> indices;
  for (Gathered& each : all) {
    summarise(each.state, each.snapshots);
    indices.insert(each.state.index);
    states.push_back(std::move(each.state));
  }
  if (indices.size() < states.size()) {
    for (int index = 0; GpuState & state : states) state.index = index++;
  }
  return states;
}

void apply(const GpuState& state, Evidence& e) {
  const PastedFacts& facts = state.facts;
  const bool laptop = e.board.segment == Segment::laptop;
  e.reported = e.sustained = true;
  e.clock_mhz = state.clock_mhz;
  e.clock_measured = false;
  e.fully_busy = state.busy_percent.value_or(100) >= 100 * policy::fully_busy_from;
  e.conditions = state.conditions;
  e.spells = state.spells;
  e.reasons_seen = state.reasons_seen;
  e.errors = state.errors;
  e.ecc = state.ecc;
  // A GeForce's stated maximum is far above any clock that it runs at.
  if (e.board.segment == Segment::data_centre) e.settings.max_clock_mhz = state.max_clock_mhz;
  if (e.board.segment != Segment::embedded) e.highest_memory_clock_mhz = facts.max_memory_clock_mhz;
  e.settings.max_link = link_of(facts.max_pcie_gen, facts.max_pcie_width);
  e.settings.default_power_limit_w = facts.default_power_limit_w;
  e.settings.driver_model = facts.driver_model;
  e.settings.smi_index = state.smi_index;
  e.settings.max_power_limit_w = facts.max_power_limit_w;
  // For a laptop the catalog holds the top of the makers' range.
  if (e.board.tdp_w) {
    const double limit = *e.board.tdp_w * typical(e.board, "power_limit").value_or(Typical{}).usual;
    fill(laptop ? e.settings.max_power_limit_w : e.settings.default_power_limit_w, std::optional(limit));
    set_aside_false_power(e.conditions, e.conditions.power_limit_w.value_or(limit));
  }
}

}  // namespace truepeak::core
