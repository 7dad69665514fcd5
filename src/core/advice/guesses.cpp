#include "core/advice/guesses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/advice/remarks.hpp"
#include "core/catalog/board_names.hpp"
#include "core/catalog/peaks.hpp"
#include "core/rules/host_advice.hpp"

namespace truepeak::core {
namespace {

// Two rates whose logarithms are this close cannot be told apart. A guess's misfit is counted in this unit.
constexpr double usual_scatter = 0.15;
constexpr double worst_misfit = 1.6;
constexpr double points_per_squared_misfit = 20.0 / 3;
// Another format explains something only if its peak differs by this share.
constexpr double formats_differ_by = 0.2;
// Shares of what the steps explain. A result further off than the scatter of tuned work has a reason.
constexpr double faster_for_a_reason_above = 1.08;
constexpr double slower_for_a_reason_below = 0.95;
// No kernel gets this close to the physical limit of the memory.
constexpr double at_memory_limit_above = 0.99;
// Boards that are not at their power limit stay closer than this to their rated clock.
constexpr double capped_clock_below = -0.15;

void guess_power_cap(const Evidence& e, const Standing& standing, std::span<const Step> steps, Guesses& guesses) {
  if (!is_compute(e.metric) || standing.too_high || std::ranges::count(steps, Cause::power_cap, &Step::cause) > 0)
    return;
  if (e.conditions.flagged(Reason::power_cap) && (!e.clock_mhz || standing.share < slower_for_a_reason_below))
    guesses.add(Cause::power_cap, very_likely,
                "the board is at its power limit; the SM clock under load shows the cost");
  // The step says how far the clock fell, but not why.
  const auto step = std::ranges::find(steps, Cause::clock, &Step::cause);
  if (step != steps.end() && step->basis != Basis::specification && step->change() < capped_clock_below &&
      !e.conditions.reasons && !is_jetson(e.board)) {
    guesses.add(Cause::power_cap, possible - 2,
                "a clock this low usually comes from the power limit; run `nvidia-smi -q > gpu.txt` under load, and "
                "add --from gpu.txt");
  }
}

}  // namespace

void Guesses::add(Cause cause, double likelihood, const std::string& check) {
  by_likelihood_.emplace(likelihood, Candidate{cause, check});
}

void Guesses::add_if_near(double rate, Cause cause, double likelihood, const std::string& check) {
  const double misfit = std::abs(std::log(got_ / rate)) / usual_scatter;
  if (misfit < worst_misfit) add(cause, likelihood - points_per_squared_misfit * misfit * misfit, check);
}

std::vector<Candidate> Guesses::likeliest_first() const {
  std::vector<Candidate> candidates;
  for (const auto& [likelihood, candidate] : by_likelihood_) candidates.push_back(candidate);
  return candidates;
}

std::string memory_clock_check(const Board& board) {
  return is_jetson(board) ? "read the memory clock (EMC_FREQ) in `sudo tegrastats` under load"
                          : "read the memory clock in `nvidia-smi -q -d CLOCK` under load";
}

double usual_multiply(const Board& board, Metric metric) {
  const double clock = typical(board, has_tensor_rating(metric) ? "heavy_clock" : "light_clock").value().usual;
  return board.sms * board.rates.dense.at(metric) * clock * board.boost_mhz * mega *
         typical(board, multiply_id(metric)).value().usual;
}

void guess_other_formats(const Evidence& e, bool slower, Guesses& guesses) {
  const double own = peak(e.board, e.metric).value();
  const Metric own_format = with_fp32_accumulation(dense_twin(e.metric));
  for (const auto& [dense, rate] : e.board.rates.dense) {
    if (is_sparse(e.metric) && !sparse_peak(e.board, dense)) continue;
    const Metric metric = is_sparse(e.metric) ? sparse_twin(dense).value() : dense;
    const double other = peak(e.board, metric).value();
    if (slower ? other > (1 - formats_differ_by) * own : other < (1 + formats_differ_by) * own) continue;
    const Metric format = with_fp32_accumulation(dense);
    const bool same_format = format == own_format;
    // Another format is named with its plain accumulator, unless that is slower.
    if (!same_format && format != dense && peak(e.board, format) == peak(e.board, dense)) continue;
    // A framework falls back to FP32 unasked, and takes TF32 or the tensor cores for the same types.
    const bool unasked = metric == Metric::fp32 || format_of(format) == format_of(own_format) ||
                         (metric == Metric::tensor_tf32 && e.metric == Metric::fp32);
    // Integers are taken for another format less readily than one kind of floating point is for another.
    const double if_asked_for = dense == Metric::tensor_int8 ? possible : possible + 4;
    const double usual = usual_multiply(e.board, dense) * other / peak(e.board, dense).value();
    guesses.add_if_near(
        usual, same_format ? Cause::accumulate : Cause::precision,
        same_format || unasked ? very_common - 2 : if_asked_for,
        fmt::format("{0} gives about {1} here; check which {2} the work used, or try `--metric {0}`", id_of(metric),
                    format_quantity(usual, metric), same_format ? "accumulator" : "types"));
  }
}

void guess_other_boards(const Evidence& e, double explained, Guesses& guesses) {
  for (const Board* other : similarly_named(e.board)) {
    const double ratio = peak(*other, e.metric).value_or(0) / peak(e.board, e.metric).value();
    if (ratio == 0 || std::abs(std::log(ratio)) < usual_scatter) continue;
    guesses.add_if_near(explained * ratio, Cause::wrong_board, uncommon,
                        fmt::format("the {} would give this result; {} shows which board you have", other->name,
                                    is_jetson(e.board) ? "/proc/device-tree/model" : "`nvidia-smi -L`"));
  }
}

std::vector<Candidate> guesses_for(const Evidence& e, double got, const Standing& standing,
                                   std::span<const Step> steps) {
  if (e.before && standing.low && got < edges_against_before(e).healthy_from * *e.before)
    return guesses_at_a_fall(e, standing.share);
  Guesses guesses(got);
  guess_power_cap(e, standing, steps, guesses);

  const bool at_memory_limit = is_memory(e.metric) && !e.cached() && got > at_memory_limit_above * standing.most;
  const bool code_loses = standing.share < code_loses_below;
  if (standing.too_high || standing.too_good || at_memory_limit || standing.share > faster_for_a_reason_above) {
    guess_excess(e, standing, guesses);
  } else if (e.work.may_be_a_program()) {
    if (code_loses) guess_program_loss(guesses);
  } else if (e.lacking && code_loses) {
    guesses.add(Cause::slow_kernel, very_common,
                "kernels that emulate a missing format are seldom tuned; time a format that the board supports");
  } else if (standing.low || code_loses) {
    guess_shortfall(e, standing.explained, guesses);
  }
  return guesses.likeliest_first();
}

}  // namespace truepeak::core
