#include "core/subjects/step/changes/plain_attention.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/subjects/step/changes/changes.hpp"
#include "core/subjects/step/work/tensors.hpp"

namespace truepeak::core {
namespace {

constexpr std::size_t most_calls_between = 16;  // from a multiply to the softmax, and on to the next
constexpr double widest_head = 256;
constexpr double attention_error = 0.3;
// The fused kernel's time over that of the multiplies which it replaces, where their shapes are unknown.
constexpr double kept_of_narrow_multiplies = 0.5;
constexpr double kept_of_wide_multiplies = 1.3;
constexpr double attention_error_without_shapes = 0.8;

double outputs_of(const MatrixProduct& product) {
  return static_cast<double>(product.batch) * static_cast<double>(product.shape.m) *
         static_cast<double>(product.shape.n);
}
double scores_of(const Attention& attention) { return attention.heads * attention.queries * attention.keys; }

// The nearest multiply in that direction.
std::optional<std::size_t> multiply_beside(const Plan& plan, std::size_t index, bool after) {
  for (std::size_t distance = 1; distance <= most_calls_between; ++distance) {
    if (after ? index + distance >= plan.calls.size() : distance > index) break;
    const std::size_t other = after ? index + distance : index - distance;
    if (plan.calls[other].exists() && plan.calls[other].kind == OperationKind::multiply) return other;
  }
  return std::nullopt;
}

bool has_softmax(const Call& call) {
  return call.family == Family::softmax || (call.family == Family::generated && has_any(call.name(), {"softmax"}));
}

bool touches_scores(const Call& call, const Attention& attention) {
  if (const auto* product = call.demand.as<MatrixProduct>()) {
    const auto [m, n, k] = product->shape;
    const auto is = [&](std::uint64_t rows, std::uint64_t columns) {
      return std::minmax({static_cast<double>(rows), static_cast<double>(columns)}) ==
             std::minmax({attention.queries, attention.keys});
    };
    return static_cast<double>(product->batch) == attention.heads && (is(m, n) || is(m, k) || is(n, k));
  }
  if (call.kind != OperationKind::memory || call.origin == nullptr) return false;
  return std::ranges::any_of(call.origin->arguments, [&](const TracedArgument& tensor) {
    const std::size_t rank = tensor.sizes.size();
    if (call.family == Family::generated) return elements_in(tensor.sizes) == scores_of(attention) && has_softmax(call);
    return rank > 2 && elements_in(tensor.sizes) == scores_of(attention) &&
           static_cast<double>(tensor.sizes[rank - 1]) == attention.keys &&
           static_cast<double>(tensor.sizes[rank - 2]) == attention.queries;
  });
}

// A batched multiply needs each head's rows together, and a fused kernel does not.
bool gathers_heads(const Call& call, const Attention& attention) {
  const auto* traffic = call.demand.as<Traffic>();
  if (traffic == nullptr || traffic->family != Family::copy || call.origin == nullptr || call.origin->arguments.empty())
    return false;
  const auto& sizes = call.origin->arguments[0].sizes;
  return sizes.size() > 3 && (traffic->elements == attention.heads * attention.queries * attention.width ||
                              traffic->elements == attention.heads * attention.keys * attention.width);
}

void fuse(const CostModel& model, const PlainAttention& plain, Plan& plan) {
  const auto arithmetic = plan.calls[plain.forward[0]].demand.arithmetic;
  for (const std::size_t index : plain.calls) plan.calls[index].remove();
  for (const bool backward : {false, true}) {
    Attention attention = plain.attention;
    attention.backward = backward;
    for (const std::size_t index : backward ? plain.backward : plain.forward) {
      Call& call = plan.calls[index];
      call.kind = OperationKind::attention;
      call.family.reset();
      call.demand = {attention, arithmetic == Metric::tensor_tf32 ? Metric::fp32 : arithmetic};
      call.retime(model.cost_of(call.demand).value().total());
      call.launches = backward ? 3 : 1;
      call.host_share = 3;
    }
  }
}

void fuse_unsized(std::span<Call> calls) {
  for (Call& call : calls) {
    if (call.kind == OperationKind::memory) call.remove();
    if (call.kind != OperationKind::multiply) continue;
    const bool narrow = element_bytes(call.demand.arithmetic.value_or(Metric::fp32)).input <= 2;
    call.retime(call.seconds * (narrow ? kept_of_narrow_multiplies : kept_of_wide_multiplies));
  }
}

// Without shapes, attention is known by its order: batched multiplies on both sides of a softmax, with two on each
// side in the backward pass. Returns the number of layers.
std::size_t fuse_without_shapes(Plan& plan, Place& place) {
  std::size_t layers = 0;
  const auto batched = [&](std::optional<std::size_t> index) {
    return index && !plan.calls[*index].demand.is_known() &&
           (plan.calls[*index].origin == nullptr || has_any(plan.calls[*index].name(), {"bmm"}));
  };
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    const Call& call = plan.calls[i];
    if (call.family != Family::softmax || call.demand.is_known() || !call.exists() ||
        call.called_by({"scaled_dot_product"}))
      continue;
    const std::string name = lower_case(call.kernel->full);
    auto first = multiply_beside(plan, i, false);
    auto last = multiply_beside(plan, i, true);
    // A loss takes the logarithm, and a long row is a vocabulary.
    if (!has_any(name, {"softmax_warp"}) || has_any(call.name(), {"log_"}) || !batched(first) || !batched(last))
      continue;
    const bool backward = has_any(name, {"backward"});
    if (backward && layers == 0) continue;
    if (backward && batched(multiply_beside(plan, first.value(), false)))
      first = multiply_beside(plan, first.value(), false);
    if (backward && batched(multiply_beside(plan, last.value(), true)))
      last = multiply_beside(plan, last.value(), true);
    if (!backward && layers++ == 0) place = call.place();
    fuse_unsized(std::span(plan.calls).subspan(first.value(), last.value() - first.value() + 1));
  }
  return layers;
}

}  // namespace

std::vector<PlainAttention> find_plain_attention(const Plan& plan) {
  std::vector<PlainAttention> found;
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    const Call& call = plan.calls[i];
    const auto* softmax = call.demand.as<Traffic>();
    if (softmax == nullptr || !has_softmax(call) || !call.exists() || call.phase() != Phase::forward) continue;
    const auto before = multiply_beside(plan, i, false);
    const auto after = multiply_beside(plan, i, true);
    if (!before || !after || !plan.calls[*before].demand.is_known() || !plan.calls[*after].demand.is_known()) continue;
    const MatrixProduct& scores = *plan.calls[*before].demand.as<MatrixProduct>();
    const MatrixProduct& values = *plan.calls[*after].demand.as<MatrixProduct>();
    if (outputs_of(scores) != softmax->elements || scores.batch != values.batch || scores.shape.m != values.shape.m ||
        scores.shape.n != values.shape.k || scores.batch == 1)
      continue;
    const auto size = [](std::uint64_t whole) { return static_cast<double>(whole); };
    Attention attention{size(scores.batch),   size(scores.batch),   size(scores.shape.m),
                        size(scores.shape.n), size(scores.shape.k), size(values.shape.n)};
    if (attention.width > widest_head) continue;
    const auto runs_between = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::any_of(std::span(plan.calls).subspan(*before, *after - *before),
                                 [&](const Call& each) { return has_any(each.name(), names); });
    };
    // A square mask is most often the causal one.
    attention.causal =
        attention.queries == attention.keys && runs_between({"masked_fill", "aten::add", "where", "_add_"});
    attention.dropout = runs_between({"dropout"});
    auto same = std::ranges::find_if(
        found, [&](const PlainAttention& other) { return touches_scores(plan.calls[*before], other.attention); });
    if (same == found.end())
      same = found.insert(found.end(), {attention, call.called_by({"scaled_dot_product_attention"})});
    same->forward.push_back(*before);
  }
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    const Call& call = plan.calls[i];
    const auto layers = std::ranges::find_if(found, [&](const PlainAttention& each) {
      return touches_scores(call, each.attention) || gathers_heads(call, each.attention);
    });
    if (layers == found.end() || !call.exists()) continue;
    layers->calls.push_back(i);
    if (has_softmax(call) && call.phase() == Phase::backward) layers->backward.push_back(i);
  }
  return found;
}

void fuse_fallback_attention(const CostModel& model, Plan& plan) {
  for (const PlainAttention& plain : find_plain_attention(plan))
    if (plain.is_fallback) fuse(model, plain, plan);
}

std::optional<Applied> fuse_attention(const Setting& setting, Plan& plan) {
  std::vector<PlainAttention> found = find_plain_attention(plan);
  std::erase_if(found, [](const PlainAttention& plain) { return plain.is_fallback; });
  Place place = found.empty() ? Place{} : plan.calls[found[0].forward[0]].place();
  std::size_t layers = found.empty() ? fuse_without_shapes(plan, place) : 0;
  if (found.empty() && layers == 0) return std::nullopt;
  for (const PlainAttention& plain : found) {
    fuse(*setting.model, plain, plan);
    layers += plain.forward.size();
  }
  return Applied{
      .cause = Cause::unfused,
      .title = fmt::format("Use fused attention ({})", counted(layers, "layer", "layers")),
      .advice =
          "Attention is written as two multiplies and a softmax, so all its scores go through memory several times. "
          "One fused kernel keeps them on the chip. In a Hugging Face model, pass `attn_implementation=\"sdpa\"`.",
      .code = fmt::format("F.scaled_dot_product_attention(q, k, v{})",
                          !found.empty() && found[0].attention.causal ? ", is_causal=True" : ""),
      .error = found.empty() ? attention_error_without_shapes : attention_error,
      .place = std::move(place)};
}

}  // namespace truepeak::core
