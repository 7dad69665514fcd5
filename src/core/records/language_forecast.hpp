#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/evidence/language_work.hpp"
#include "core/records/forecast.hpp"

namespace truepeak::core {

// Tokens a second. Nine healthy results in ten lie from `low` to `high`, and hardly any below `healthy_from`.
struct TokenRange {
  double usual = 0;
  double low = 0;
  double high = 0;
  double healthy_from = 0;
};

struct LanguagePrediction {
  std::string board;
  std::size_t gpus = 1;
  bool fits = true;  // all of the model and of its cache
  double memory_bytes = 0;
  std::optional<double> longest_context;
  std::map<TokenPhase, TokenRange> rates;  // none where it cannot run at all
  // These are of the phase that was asked for.
  double tokens = 0;
  double at_peak = 0;  // tokens a second
  Bound bound = Bound::memory;
};

struct LanguageForecast {
  std::string work;  // in words
  TokenPhase phase = TokenPhase::decode;
  std::vector<LanguagePrediction> predictions;
  std::vector<std::string> notes;

  // Over that of the first board on which the work runs, as it must on this one.
  [[nodiscard]] double speed_of(const LanguagePrediction& prediction) const {
    const auto first = std::ranges::find_if(predictions, [&](const auto& each) { return each.rates.contains(phase); });
    return prediction.rates.at(phase).usual / first->rates.at(phase).usual;
  }
};

}  // namespace truepeak::core
