#pragma once

// The speed of a language model's whole work, on all of its GPUs.

#include <span>

#include "core/models/language/memory.hpp"
#include "core/models/language/pass.hpp"
#include "core/records/language_forecast.hpp"

namespace truepeak::core {

// The seconds for each token that the work's rate counts.
PassTime time_per_token(const LanguageWork& work, std::span<const GpuRates> gpus, const Placement& placement);

// The pass that the work spends most of its time in.
Pass usual_pass(const LanguageWork& work, const Placement& placement);

// How far off the model tends to be in this work, as a multiple of its engine's scatter.
double uncertainty_of(const LanguageWork& work, std::size_t gpus, const PassTime& time);

// `slowest_clock` is the share of the usual clock that healthy boards of this model may have, as laptops do.
TokenRange token_range(const LanguageWork& work, std::span<const GpuRates> gpus, const Placement& placement,
                       double slowest_clock = 1);

// The same GPUs with these shares of their SM clock and of their memory clock.
std::vector<GpuRates> at_clocks(std::span<const GpuRates> gpus, double sm_share, double memory_share = 1);

}  // namespace truepeak::core
