#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/errors.hpp"
#include "core/subjects/snapshot/gpu_state.hpp"

namespace truepeak::query {

// Facts that describe a board which the catalog lacks, or replace those of one that it has.
struct BoardFacts {
  std::optional<int> sms;
  std::optional<double> boost_mhz;
  std::optional<std::string> capability;
  std::optional<double> bus_bits;
  std::optional<double> gbps_per_pin;

  [[nodiscard]] bool any() const { return sms || boost_mhz || capability || bus_bits || gbps_per_pin; }
};

// The boards that a name, or else a file, may mean: at least one, which has no peaks if nothing identifies it.
// `running_mhz` stands in for the rated clock of a described board. Throws BadInput for an unknown name without facts.
std::vector<core::Board> possible_boards(const std::optional<std::string>& name, const BoardFacts& facts,
                                         std::optional<double> running_mhz, const core::GpuState& state = {});

// Variants that people seldom name, such as a GTX 1650 with GDDR6, are not among the possible boards. These are the
// ones that neither the name nor the files rule out.
std::vector<core::Board> variants_of(const core::Board& board, const std::optional<std::string>& name,
                                     const BoardFacts& facts, const core::GpuState& state = {});

// Those of them that are faster or larger than `board`, to try before a result is called impossible.
std::vector<core::Board> faster_variants(const core::Board& board, const std::optional<std::string>& name,
                                         const BoardFacts& facts, const core::GpuState& state = {});

// Throws BadInput, with the flags that would help, unless the board has a peak for this work or simply lacks the unit.
void require_facts(const core::Board& board, core::Metric metric);

// For boards that one name covers and whose answers differ.
core::BadInput differing_boards(const std::string& name, const std::vector<core::Board>& boards);
std::string same_answer_note(const std::string& name, const std::vector<core::Board>& boards);

}  // namespace truepeak::query
