#pragma once

// The GPUs that share a language model.

#include "query/question.hpp"

namespace truepeak::query {

// Those of a board's variants that are sold under its name with another size of memory.
std::vector<core::Board> with_other_memory(const core::Board& board, std::vector<core::Board> variants);

// A sentence for a board that has such variants.
std::string memory_assumed(const core::Board& board);

// One for each GPU: these, or as many of the only one as --gpus says. Throws BadInput.
std::vector<core::Board> all_gpus(std::vector<core::Board> named, std::optional<int> gpus);

// The other boards are the ones typed or, if the file names the first as well, the file's. Throws BadInput.
std::vector<core::Board> boards_for(const Question& question, const LanguageFlags& flags, const core::Board& first,
                                    Notes& notes);

// Says where the boards are unlike, and where a namesake with other memory would give another answer.
void allow_for_other_boards(const Question& question, const core::GpuState& state, const core::LanguageEvidence& e,
                            core::Account& account, Notes& notes);

}  // namespace truepeak::query
