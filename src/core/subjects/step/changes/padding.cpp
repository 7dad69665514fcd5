// Pads the sizes that leave a multiply's rows misaligned.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/models/multiply.hpp"
#include "core/subjects/step/changes/changes.hpp"
#include "core/subjects/step/changes/plain_attention.hpp"

namespace truepeak::core {
namespace {

constexpr std::uint64_t large_step = 64;
constexpr std::uint64_t small_step = 16;
constexpr double padding_error = 0.1;
// Kernels for misaligned rows take about this many times as long as the usual ones, where the shape is unknown.
constexpr double narrow_loads_cost = 2.5;
constexpr double padding_error_without_shapes = 0.5;

std::uint64_t padded_size(std::uint64_t size) {
  const std::uint64_t step = size > 4 * large_step ? large_step : small_step;
  return (size + step - 1) / step * step;
}

bool is_ragged(std::uint64_t size, Metric metric) {
  return size > 1 && std::fmod(static_cast<double>(size) * element_bytes(metric).input, Alignment::widest_load) != 0;
}

// `gains` are the seconds that each ragged size costs.
void pad(const Setting& setting, Metric metric, MatrixProduct& product, Call& call,
         std::map<std::uint64_t, double>& gains) {
  std::vector<std::uint64_t> culprits;
  const auto pad_rows = [&](std::uint64_t& length) {
    if (is_ragged(length, metric)) culprits.push_back(std::exchange(length, padded_size(length)));
  };
  if (!a_rows_along_k(product.layout)) pad_rows(product.shape.m);
  if (product.layout != Layout::tn) pad_rows(product.shape.k);
  pad_rows(product.shape.n);
  product.alignment = {};
  // The compiler pads by copying the matrices, and the programmer once and for all.
  const double copying = setting.compiling ? setting.model->streaming_seconds(call.demand.bytes()) : 0;
  const double seconds = std::min(call.seconds, setting.model->cost_of(call.demand).value().total() + copying);
  for (const std::uint64_t size : culprits) gains[size] += call.seconds - seconds;
  call.retime(seconds);
}

Applied describe_padding(std::size_t count, bool shapes, const std::map<std::uint64_t, double>& gains) {
  const std::string multiplies = counted(count, "multiply", "multiplies");
  Applied applied{.cause = Cause::alignment,
                  .title = fmt::format("Align the rows of {}", multiplies),
                  .advice =
                      "The fast kernels need every row of a matrix to start at a multiple of 16 bytes. Make each "
                      "layer's sizes multiples of 64, and copy a slice that starts elsewhere before you multiply it.",
                  .code = "size = (size + 63) // 64 * 64",
                  .error = shapes ? padding_error : padding_error_without_shapes};
  if (gains.empty()) return applied;
  std::vector<std::pair<std::uint64_t, double>> sizes(gains.begin(), gains.end());
  std::ranges::sort(sizes, std::greater{}, [](const auto& each) { return each.second; });
  std::vector<std::string> pairs;
  for (const auto& [size, gain] : std::span(sizes).first(std::min<std::size_t>(sizes.size(), 4)))
    pairs.push_back(fmt::format("{} to {}", size, padded_size(size)));
  applied.title = fmt::format("Pad {}{} ({})", pairs[0], sizes.size() > 1 ? " and more" : "", multiplies);
  applied.advice = fmt::format(
      "The fast kernels need every row of a matrix to start at a multiple of 16 bytes. Pad {}, and ignore the extra "
      "outputs.",
      fmt::join(pairs, ", "));
  applied.code = fmt::format("nn.Linear(inputs, {})  # and wherever else {} is a size", padded_size(sizes[0].first),
                             sizes[0].first);
  return applied;
}

}  // namespace

std::optional<Applied> pad_sizes(const Setting& setting, Plan& plan) {
  // Attention's multiplies are as long as the text, and a fused kernel takes any length.
  std::vector<bool> in_attention(plan.calls.size());
  for (const PlainAttention& attention : find_plain_attention(plan))
    for (const std::size_t index : attention.calls) in_attention[index] = true;
  std::map<std::uint64_t, double> gains;
  std::size_t count = 0;
  bool shapes = true;
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    Call& call = plan.calls[i];
    const auto metric = call.demand.arithmetic;
    if (!metric || call.kind != OperationKind::multiply || !call.exists() || in_attention[i]) continue;
    auto* product = call.demand.as<MatrixProduct>();
    if (product == nullptr ? !call.kernel->narrow_loads : !needs_narrow_loads(*metric, product->alignment)) continue;
    ++count;
    shapes &= product != nullptr;
    if (product != nullptr)
      pad(setting, *metric, *product, call, gains);
    else
      call.retime(call.seconds / narrow_loads_cost);
  }
  if (count == 0) return std::nullopt;
  return describe_padding(count, shapes, gains);
}

}  // namespace truepeak::core
