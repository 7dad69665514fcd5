#include <fmt/core.h>

#include "core/advice/ranking.hpp"
#include "core/catalog/board_names.hpp"
#include "core/catalog/peaks.hpp"
#include "core/rules/host_advice.hpp"

namespace truepeak::core {

double usual_multiply(const Board& board, Metric metric) {
  const double clock = typical(board, has_tensor_rating(metric) ? "heavy_clock" : "light_clock").value().usual;
  return board.sms * board.rates.dense.at(metric) * clock * board.boost_mhz * mega *
         typical(board, multiply_id(metric)).value().usual;
}

void guess_other_formats(const Evidence& e, bool slower, Guesses& guesses) {
  const double own = *peak(e.board, e.metric);
  for (const auto& [metric, rate] : e.board.rates.dense) {
    const double other = *peak(e.board, metric);
    if (slower ? other > 0.8 * own : other < 1.2 * own) continue;
    const bool same_format = with_fp32_accumulation(metric) == with_fp32_accumulation(e.metric);
    // A framework falls back to FP32 unasked, and takes TF32 or the tensor cores for the same types.
    const bool unasked = metric == Metric::fp32 || format_of(metric) == format_of(e.metric) ||
                         (metric == Metric::tensor_tf32 && e.metric == Metric::fp32);
    const double usual = usual_multiply(e.board, metric);
    guesses.fitting(
        same_format ? Cause::accumulate : Cause::precision, same_format || unasked ? 0.1 : 0.8, usual,
        fmt::format("{} gives about {} here; check the {} that really ran, or try `--metric {}`", id_of(metric),
                    format_quantity(usual, metric), same_format ? "accumulator" : "types", id_of(metric)));
  }
}

void guess_other_boards(const Evidence& e, double explained, Guesses& guesses) {
  for (const Board* other : similarly_named(e.board)) {
    const double ratio = peak(*other, e.metric).value_or(0) / *peak(e.board, e.metric);
    if (ratio == 0 || std::abs(std::log(ratio)) < 0.15) continue;
    guesses.fitting(Cause::wrong_board, 1.5, explained * ratio,
                    fmt::format("it would fit the {}; {} names the board", other->name,
                                is_jetson(e.board) ? "/proc/device-tree/model" : "`nvidia-smi -L`"));
  }
}

}  // namespace truepeak::core
