#include <fmt/core.h>

#include "core/catalog/peaks.hpp"
#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

Metric rated_metric(const Evidence& e) {
  return e.lacking && e.board.rates.dense.contains(Metric::tensor_fp16) && has_tensor_rating(*e.lacking)
             ? Metric::tensor_fp16
             : e.metric;
}

std::optional<Finding> emulation(const Evidence& e) {
  if (!e.lacking) return std::nullopt;
  Finding finding{.cause = Cause::precision,
                  .kept = *peak(e.board, e.metric) / *peak(e.board, rated_metric(e)),
                  .basis = Basis::specification,
                  .evidence = fmt::format("this board has no tensor cores for {}, so the work runs as {}",
                                          format_of(*e.lacking), id_of(e.metric))};
  // Libraries spend little tuning on a fallback, and must convert as they go.
  constexpr Edges among_fallbacks{0.5, 0.33};
  finding.edges = among_fallbacks.times(finding.kept);
  if (finding.kept < 1) {
    finding.recoverable = 1 - finding.kept;
    finding.advice = fmt::format("Use FP16, which this board's tensor cores have: {}.", gain_text(finding.kept));
  }
  return finding;
}

std::optional<Finding> conversion(const Evidence& e) {
  if (!e.work.converts_inputs || e.lacking) return std::nullopt;
  const Typical share = typical(e.board, "converting").value();
  return Finding{.cause = Cause::precision,
                 .kept = share.usual,
                 .basis = Basis::typical,
                 .evidence = "the matrices are in FP32, and the library narrows them as it goes",
                 .edges = share.edges()};
}

}  // namespace truepeak::core::rules
