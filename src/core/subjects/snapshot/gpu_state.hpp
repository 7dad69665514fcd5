#pragma once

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
  std::size_t looks = 0;                    // at the running GPU, which a list of its properties is not
  std::size_t loaded_looks = 0;             // those that do not show it idle
  std::optional<double> mean_busy_percent;  // over all of them
  // From the looks under load. A hardware fault, overheating, the power limit and the link's width also count from idle
  // ones.
  std::optional<double> clock_mhz;
  std::optional<double> busy_percent;
  Conditions conditions;
  std::vector<Spell> spells;
  std::uint64_t reasons_seen = 0;
  ErrorCounts errors;
  std::vector<const PastedGpu*> sources;
};

// A name that is missing, or that nvidia-smi's table has cut to fit.
bool is_cut_short(const std::optional<std::string>& name);

// GPUs are matched between files by their UUID, or else by their number, unless their names differ or the files are one
// command's output from two machines. The states refer to `files`, and no two have one index.
std::vector<GpuState> states_in(std::span<const Pasted> files);

// Puts the state into evidence that has its board.
void apply(const GpuState& state, Evidence& evidence);

}  // namespace truepeak::core
