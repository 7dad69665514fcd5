#include "core/models/language/training.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/quantity.hpp"

namespace truepeak::core {
namespace {

// A multiply and an add, once forward and twice backward.
constexpr double operations_for_a_weight = 6;
// 16-bit weights and gradients, and three FP32 numbers: the weight again, and Adam's two means.
constexpr double state_bytes_for_a_weight = 16;
// A latent cache is an economy of inference. Training expands it to heads of 128 values, and keys of 64 more.
constexpr double expanded_latent_head = 192 + 128;

}  // namespace

TrainingCount training_count(const LanguageModel& model, std::optional<double> sequence) {
  const double length = sequence.value_or(0);
  const double weights = model.active_parameters() + (model.learned_positions ? length * model.hidden : 0);
  const double full = model.latent ? model.full.layers * model.heads * expanded_latent_head : model.full.multiply_adds;
  const double attention = full * length + model.sliding.multiply_adds * std::min<double>(length, model.sliding_window);
  const double operations = operations_for_a_weight * (weights + attention);

  const std::string count =
      fmt::format("N = {}{} parameters", format_count(weights), model.experts.count > 0 ? " active" : "");
  if (!sequence) return {operations, fmt::format("6N with {}, leaving out attention", count)};
  const bool is_plain = attention == 2.0 * model.layers * model.hidden * length;
  return {operations,
          is_plain ? fmt::format("6N + 12 x layers x hidden x sequence, with {}, {} layers, a hidden size of {} and a "
                                 "sequence of {:.0f}",
                                 count, model.layers, model.hidden, length)
                   : fmt::format("6N + 6 x attention's multiply-adds, with {} and {} multiply-adds in a sequence of "
                                 "{:.0f}",
                                 count, format_count(attention), length)};
}

double training_state_bytes(const LanguageModel& model) { return state_bytes_for_a_weight * model.parameters; }

}  // namespace truepeak::core
