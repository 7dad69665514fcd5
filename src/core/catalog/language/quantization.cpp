#include "core/catalog/language/quantization.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/base/errors.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"

extern "C" const char truepeak_quantizations_tsv[];

namespace truepeak::core {
namespace {

constexpr double fewest_stated_bits = 1;
constexpr double most_stated_bits = 32;

struct QuantizationRow {
  Quantization quantization;
  std::vector<std::string> spellings;  // without separators, and its id first
  bool usual = false;
};

std::string without_separators(std::string_view name) {
  std::string kept = lower_case(name);
  std::erase_if(kept, [](char letter) { return std::string_view(" \t-_.").find(letter) != std::string_view::npos; });
  return kept;
}

const std::vector<QuantizationRow>& quantization_rows() {
  static const auto rows = [] {
    std::vector<QuantizationRow> all;
    for (const Row& row : read_table(truepeak_quantizations_tsv)) {
      const auto is_set = [&](std::string_view column) { return row.maybe_number(column).has_value(); };
      std::vector<std::string> spellings{without_separators(row.text("id"))};
      std::ranges::transform(row.list("spellings"), std::back_inserter(spellings), without_separators);
      all.push_back({{row.text("id"), from_id<Packing>(row.text("packing")).value(),
                      from_id<Metric>(row.text("arithmetic")).value(), is_set("in_gguf"), is_set("in_safetensors"),
                      row.number("bits"), row.number("head_bits"), row.number("embedding_bits"),
                      row.maybe_number("fallback_bits"), row.maybe_number("beside_experts_bits")},
                     spellings,
                     is_set("usual")});
    }
    return all;
  }();
  return rows;
}

// Of the rows that share a spelling, that for the kind of file comes first, and then that whose id it is.
std::optional<Quantization> listed_quantization(std::string_view spelling, std::optional<bool> gguf) {
  const auto rank = [&](const QuantizationRow& row) {
    return std::pair(gguf && row.quantization.is_in(*gguf), row.spellings.front() == spelling);
  };
  const QuantizationRow* best = nullptr;
  for (const QuantizationRow& row : quantization_rows()) {
    if (std::ranges::find(row.spellings, spelling) == row.spellings.end()) continue;
    if (best == nullptr || rank(row) > rank(*best)) best = &row;
  }
  if (best == nullptr) return std::nullopt;
  return best->quantization;
}

// Forks of llama.cpp add types, and name them as it does: Q or IQ, and then the bits.
std::optional<Quantization> type_of_a_fork(std::string_view name, double bits) {
  const std::string spelling = without_separators(name);
  const bool codebook = spelling.starts_with("iq");
  const std::size_t digit = codebook ? 2 : 1;
  if (!codebook && !spelling.starts_with('q')) return std::nullopt;
  if (spelling.find_first_of("12345678") != digit) return std::nullopt;
  Quantization type = quantization_near(bits, true);
  type.id = name;
  type.packing = codebook ? Packing::codebook : Packing::nested;
  return type;
}

// Such as "IQ3_S-2.81bpw". Whoever makes such a file states its mean over all weights.
std::optional<Quantization> with_stated_bits(std::string_view name, std::optional<bool> gguf) {
  const std::string lower = lower_case(name);
  const std::size_t unit = lower.rfind("bpw");
  if (unit == std::string::npos || without_separators(lower.substr(unit)) != "bpw") return std::nullopt;
  std::string_view rest = name.substr(0, unit);
  const auto drop_separators = [&] { rest = rest.substr(0, rest.find_last_not_of(" -_") + 1); };
  drop_separators();
  const std::size_t number = rest.find_last_not_of("0123456789.") + 1;
  const auto bits = parse_number<double>(rest.substr(number));
  if (!bits || *bits < fewest_stated_bits || *bits > most_stated_bits) return std::nullopt;
  rest = rest.substr(0, number);
  drop_separators();

  auto type = listed_quantization(without_separators(rest), gguf);
  if (!type) type = type_of_a_fork(rest, *bits);
  if (!type) return std::nullopt;
  type->id = fmt::format("{}-{}bpw", type->id, *bits);
  type->bits = type->head_bits = type->embedding_bits = *bits;
  type->fallback_bits = type->beside_experts_bits = std::nullopt;
  return type;
}

std::optional<Quantization> read_quantization(std::string_view name, std::optional<bool> gguf) {
  // llama.cpp's labels may have these around the type.
  constexpr std::string_view before = "mostly";
  constexpr std::string_view after = "(guessed)";
  std::string spelling = without_separators(name);
  if (spelling.starts_with(before)) spelling.erase(0, before.size());
  if (spelling.ends_with(after)) spelling.resize(spelling.size() - after.size());
  if (auto listed = listed_quantization(spelling, gguf)) return listed;

  // Unsloth's other mixes are near enough to the type that they are named after.
  constexpr std::string_view unsloth = "ud";
  if (spelling.starts_with(unsloth)) {
    if (auto plain = listed_quantization(spelling.substr(unsloth.size()), true); plain && plain->in_gguf) return plain;
  }
  return with_stated_bits(name.substr(0, name.find(after)), gguf);
}

}  // namespace

std::optional<Quantization> quantization_named(std::string_view name) { return read_quantization(name, std::nullopt); }

std::optional<Quantization> quantization_named(std::string_view name, bool gguf) {
  return read_quantization(name, gguf);
}

Quantization find_quantization(std::string_view name) {
  if (auto found = quantization_named(name)) return *std::move(found);
  const auto nearest = nearest_names(name, quantization_ids());
  const std::string offer = nearest.empty() ? "usual ones are Q4_K_M, Q8_0, BF16, FP8 and AWQ; for"
                                            : fmt::format("did you mean '{}'? For", fmt::join(nearest, "' or '"));
  throw BadInput(fmt::format("unknown quantization '{}'", name),
                 offer + " any other, give the size of the model's file with --weights");
}

Quantization quantization_near(double bits, bool gguf) {
  const auto distance = [&](const QuantizationRow& row) {
    return std::pair(!row.usual || !row.quantization.is_in(gguf), std::abs(row.quantization.bits - bits));
  };
  return std::ranges::min_element(quantization_rows(), {}, distance)->quantization;
}

std::vector<std::string> quantization_ids() {
  std::vector<std::string> ids;
  for (const QuantizationRow& row : quantization_rows()) ids.push_back(row.quantization.id);
  return ids;
}

}  // namespace truepeak::core
