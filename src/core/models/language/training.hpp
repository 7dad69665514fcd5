#pragma once

// What training a language model computes and keeps.

#include <optional>
#include <string>

#include "core/catalog/language/language_model.hpp"

namespace truepeak::core {

struct TrainingCount {
  double operations = 0;  // for one token, forward and backward
  std::string formula;    // with its figures
};

// As PaLM, nanoGPT and llm-foundry count. Without a sequence length, attention is left out.
TrainingCount training_count(const LanguageModel& model, std::optional<double> sequence);

// The weights, their gradients and Adam's state, in mixed precision. Activations come on top.
double training_state_bytes(const LanguageModel& model);

}  // namespace truepeak::core
