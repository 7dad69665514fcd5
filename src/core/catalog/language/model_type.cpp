// Finds a model by the line with which llama.cpp describes it: an architecture, a label for the size, and a type.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/errors.hpp"
#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "core/catalog/language/model_rows.hpp"
#include "core/catalog/language/models.hpp"
#include "core/catalog/language/name_terms.hpp"
#include "core/catalog/language/quantization.hpp"

namespace truepeak::core {
namespace {

// The catalog leaves out norms and biases, and llama-bench prints billions with two decimals.
constexpr double uncounted_share = 0.003;
constexpr double rounding_of_billions = 0.005e9;

// llama.cpp takes the label from the number of layers, so it is loose. Only experts make it this much too small.
constexpr double most_parameters_over_label = 2.5;

// Hardly any model above this size is without experts.
constexpr double largest_usual_dense_model = 130e9;

// Those that the catalog lacks, and whose names do not say so.
constexpr std::string_view other_architectures_with_experts[] = {"arctic", "dbrx",        "deepseek",     "dots1",
                                                                 "grok",   "kimi-linear", "smallthinker", "jamba"};

struct ModelType {
  std::string architecture;
  std::string label;
  std::optional<std::string> quantization;
};

ModelType read_model_type(std::string_view type) {
  std::vector<std::string_view> words = split(type, ' ');
  std::erase(words, std::string_view());
  ModelType read;
  if (!words.empty()) read.architecture = lower_case(words.front());
  if (words.size() > 1) read.label = lower_case(words[1]);
  // A label may have several words, as in "17Bx16E (Scout)".
  for (std::size_t i = 1; i < words.size() && !read.quantization; ++i) {
    const auto rest = type.substr(static_cast<std::size_t>(words[i].data() - type.data()));
    if (const auto found = quantization_named(rest, true)) read.quantization = found->id;
  }
  return read;
}

// How far `counted` is from what a file of the model holds. Nothing where it is too far.
std::optional<double> count_mismatch(const LanguageModel& model, double counted, bool with_draft_layer) {
  double stored = model.parameters;
  if (model.learned_positions) stored += static_cast<double>(model.hidden) * model.longest_context.value_or(0);
  if (with_draft_layer) stored += (model.dense_parameters() + model.experts.parameters) / model.layers;
  // A tied embedding may be stored twice, and a layer that drafts tokens may have its own embedding and head.
  const double copies = model.tied_embeddings ? 1 : (with_draft_layer ? 2 : 0);
  const double mismatch =
      std::min(std::abs(counted - stored), std::abs(counted - stored - copies * model.head_parameters()));
  const double allowed = uncounted_share * counted + (counted < giga ? 0 : rounding_of_billions);
  return mismatch <= allowed ? std::optional(mismatch) : std::nullopt;
}

// Only recent models come with a layer that drafts tokens, and they have experts or linear attention.
bool may_have_draft_layer(const ModelRow& row) {
  return row.architecture != "llama" && (row.model.experts.count > 0 || row.model.linear_layers > 0);
}

// Of equal counts, llama.cpp runs a model as if it had no window unless the architecture has one, and the original
// stands for those that borrow its shape.
const ModelRow* row_of_count(std::string_view architecture, double counted, bool with_draft_layer) {
  const ModelRow* best = nullptr;
  std::tuple<double, int, bool> best_rank;
  for (const ModelRow& row : model_rows()) {
    if (row.architecture != architecture || (with_draft_layer && !may_have_draft_layer(row))) continue;
    const auto mismatch = count_mismatch(row.model, counted, with_draft_layer);
    if (!mismatch) continue;
    const std::tuple rank(*mismatch, row.model.sliding.layers, row.borrows_shape);
    if (!best || rank < best_rank) std::tie(best, best_rank) = std::pair(&row, rank);
  }
  return best;
}

bool seems_to_have_experts(const ModelType& type, double counted) {
  std::vector<bool> with_experts;
  for (const ModelRow& row : model_rows()) {
    if (row.architecture == type.architecture) with_experts.push_back(row.model.experts.count > 0);
  }
  const bool always = !with_experts.empty() && std::ranges::count(with_experts, false) == 0;
  const auto labelled = parameters_in(name_terms(type.label), NameTerm::Kind::size);
  const bool multiplied = type.label.find('x') != std::string::npos && type.label.ends_with('b');
  return always || multiplied || type.architecture.find("moe") != std::string::npos ||
         std::ranges::count(other_architectures_with_experts, type.architecture) > 0 ||
         counted > largest_usual_dense_model || (labelled && counted > most_parameters_over_label * *labelled);
}

DescribedModel described_by_count(const ModelRow& row) {
  DescribedModel described{.model = row.model};
  bool shared = false;
  for (const ModelRow& other : model_rows()) {
    if (&other == &row || other.architecture != row.architecture || !same_shape(other.model, row.model)) continue;
    shared = true;
    described.model.longest_context = std::max(described.model.longest_context, other.model.longest_context);
  }
  if (shared) described.note = fmt::format("The model is {}, or another of the same shape.", row.model.name);
  return described;
}

std::optional<DescribedModel> estimated_by_count(const ModelType& type, double counted) {
  const auto active = parameters_in(name_terms(type.label), NameTerm::Kind::experts);
  if (!active && seems_to_have_experts(type, counted)) return std::nullopt;
  try {
    return DescribedModel{.model = estimated_model({.parameters = counted, .active_parameters = active}),
                          .note = "The catalog lacks this model, so its shape is that of a usual one of its size."};
  } catch (const BadInput&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<DescribedModel> model_of_type(std::string_view type, double parameters) {
  const ModelType read = read_model_type(type);
  if (read.architecture.empty() || !std::isfinite(parameters)) return std::nullopt;
  const ModelRow* row = row_of_count(read.architecture, parameters, false);
  if (!row) row = row_of_count(read.architecture, parameters, true);
  auto described = row ? described_by_count(*row) : estimated_by_count(read, parameters);
  if (described) {
    described->gguf = true;
    described->quantization = read.quantization;
  }
  return described;
}

}  // namespace truepeak::core
