#pragma once

// llama.cpp's --override-tensor, whose rules send the tensors that match a regular expression to a device.

#include <string_view>

#include "core/evidence/token_rates.hpp"

namespace truepeak::formats::paste {

// Says which layers have their experts on the CPU. `rules` is in lower case, and has lost the backslashes before its
// punctuation: "blk.(1[0-9]).ffn_.*_exps.=cpu;exps=cuda0".
void place_tensors(std::string_view rules, core::EngineSettings& settings);

}  // namespace truepeak::formats::paste
