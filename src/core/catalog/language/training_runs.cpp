#include "core/catalog/language/training_runs.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "core/base/table.hpp"

extern "C" const char truepeak_training_tsv[];

namespace truepeak::core {
namespace {

// A model this many times as large or as small is trained in another way.
constexpr double comparable_size_within = 3;

std::vector<TrainingRuns> read_training_runs() {
  std::vector<TrainingRuns> all;
  for (const Row& row : read_table(truepeak_training_tsv)) {
    all.push_back({row.text("framework"), row.text("chip"), row.text("capability"),
                   from_id<Metric>(row.text("arithmetic")).value(), row.text("model"), row.number("parameters"),
                   static_cast<int>(row.number("runs")), row.number("lowest_mfu"), row.number("median_mfu"),
                   row.number("highest_mfu")});
  }
  return all;
}

void keep_if_any(std::vector<TrainingRuns>& runs, const auto& wanted) {
  if (std::ranges::any_of(runs, wanted)) std::erase_if(runs, std::not_fn(wanted));
}

}  // namespace

std::vector<TrainingRuns> runs_like(const Board& board, Metric arithmetic, double parameters) {
  std::vector<TrainingRuns> runs = read_training_runs();
  const Metric format = element_bytes(arithmetic).input < 2 ? Metric::tensor_fp8 : Metric::tensor_bf16;
  keep_if_any(runs, [&](const TrainingRuns& each) { return each.arithmetic == format; });
  keep_if_any(runs, [&](const TrainingRuns& each) { return each.capability == board.rates.capability; });
  const auto distance = [&](const TrainingRuns& each) { return std::abs(std::log(each.parameters / parameters)); };
  std::ranges::stable_sort(runs, {}, distance);
  std::vector<TrainingRuns> nearest;
  std::set<std::string> frameworks;
  for (const TrainingRuns& each : runs) {
    const bool comparable = nearest.empty() || distance(each) < std::log(comparable_size_within);
    if (comparable && frameworks.insert(each.framework).second) nearest.push_back(each);
  }
  return nearest;
}

}  // namespace truepeak::core
