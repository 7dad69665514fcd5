#pragma once

#include <algorithm>
#include <span>

#include "core/evidence/evidence.hpp"
#include "core/evidence/pasted.hpp"

namespace truepeak::core {

// All that some files say about one GPU.
struct GpuState {
  std::optional<std::string> name;
  int index = 0;
  std::optional<int> smi_index;  // where its machine has several
  std::optional<std::string> uuid;
  std::string file;  // the first that shows it
  PastedFacts facts;
  std::optional<double> max_clock_mhz;
  std::optional<bool> ecc;
  std::size_t snapshots = 0;  // of the running GPU; a list of its properties is not one
  std::size_t snapshots_under_load = 0;
  std::optional<double> mean_busy_percent;  // over all snapshots
  // From those under load. A hardware fault, overheating, the power limit and the link's width also count when idle.
  std::optional<double> clock_mhz;
  std::optional<double> busy_percent;
  Conditions conditions;
  std::vector<Spell> spells;
  std::uint64_t reasons_seen = 0;
  ErrorCounts errors;
  std::vector<const PastedGpu*> sources;

  [[nodiscard]] bool has_tokens() const { return std::ranges::any_of(sources, &PastedGpu::has_tokens); }
};

// Nothing for a name that nvidia-smi's table has cut to fit.
std::optional<std::string> full_name(const std::optional<std::string>& name);

// Splits the loaded samples of a log into the usual state, which comes first, and the spells in which a fault, heat or
// nothing that the log shows held the clock lower. There must be a sample.
std::vector<Spell> spells_in(std::vector<Reading> readings);

// GPUs are matched between files by their UUID, or else by their number, unless their names differ or the files are one
// command's output from two machines. The states refer to `files`, and no two have one index.
std::vector<GpuState> states_in(std::span<const Pasted> files);

// Puts the state into evidence that has its board.
void apply(const GpuState& state, Evidence& evidence);

}  // namespace truepeak::core
