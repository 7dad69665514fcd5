#include "core/catalog/language/engines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/base/errors.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"

extern "C" const char truepeak_engines_tsv[];

namespace truepeak::core {
namespace {

// From June 2024, quantized multiplies ran on integer tensor cores, and a token's launches were one graph.
constexpr int first_recent_build = 3300;

constexpr std::pair<std::string_view, double EngineCosts::*> cost_columns[] = {
    {"layer_cycles", &EngineCosts::layer_cycles},
    {"expert_layer", &EngineCosts::expert_layer},
    {"linear_layer", &EngineCosts::linear_layer},
    {"plain_attention_layer", &EngineCosts::plain_attention_layer},
    {"latent_layer", &EngineCosts::latent_layer},

    {"pass_seconds", &EngineCosts::pass_seconds},
    {"sequence_seconds", &EngineCosts::sequence_seconds},
    {"unpack_cycles", &EngineCosts::unpack_cycles},
    {"plain_unpacking", &EngineCosts::plain_unpacking},
    {"further_token", &EngineCosts::further_token},
    {"nested_unpacking", &EngineCosts::nested_unpacking},
    {"multiply_share", &EngineCosts::multiply_share},
    {"scale_operations", &EngineCosts::scale_operations},
    {"nested_scales", &EngineCosts::nested_scales},
    {"unpack_operations", &EngineCosts::unpack_operations},
    {"tile_operations", &EngineCosts::tile_operations},
    {"tail_cycles", &EngineCosts::tail_cycles},
    {"expanded_bytes", &EngineCosts::expanded_bytes},
    {"least_rows", &EngineCosts::least_rows},
    {"dot_product_share", &EngineCosts::dot_product_share},
    {"emulated_share", &EngineCosts::emulated_share},
    {"rereads", &EngineCosts::rereads},
    {"activation_bytes", &EngineCosts::activation_bytes},
    {"routing", &EngineCosts::routing},
    {"cache_reads", &EngineCosts::cache_reads},
    {"attention_share", &EngineCosts::attention_share},
    {"attention_rows", &EngineCosts::attention_rows},
    {"group_reads", &EngineCosts::group_reads},
    {"score_bytes", &EngineCosts::score_bytes},
    {"pipelining", &EngineCosts::pipelining}};

Scatter scatter_in(const Row& row, const std::string& phase, const Scatter& inherited) {
  return {row.maybe_number(phase + "_low").value_or(inherited.low),
          row.maybe_number(phase + "_high").value_or(inherited.high),
          row.maybe_number(phase + "_healthy_from").value_or(inherited.healthy_from)};
}

// What follows the engine's name, if that is a version or nothing.
std::optional<std::string> version_after(const std::string& typed, const std::string& spelling) {
  const std::string name = letters_and_digits(spelling);
  if (!typed.starts_with(name)) return std::nullopt;
  std::string rest = typed.substr(name.size());
  const std::size_t digit = rest.find_first_of("0123456789");
  const std::string word = rest.substr(0, digit);
  if (rest.empty()) return rest;
  if (digit == std::string::npos || !(word.empty() || word == "v" || word == "b" || word == "build"))
    return std::nullopt;
  return rest.substr(digit);
}

}  // namespace

std::vector<Engine> read_engines(std::string_view table) {
  std::vector<Engine> all;
  for (const Row& row : read_table(table)) {
    const auto base = std::ranges::find(all, row.text("based_on"), &Engine::id);
    Engine engine = base == all.end() ? Engine{} : *base;
    engine.id = row.text("id");
    engine.name = row.text("name");
    engine.spellings = row.list("spellings");
    engine.spellings.push_back(engine.id);
    engine.gguf = !row.text("spills").empty();
    engine.spills_experts_first = row.text("spills") == "experts";
    engine.successor = row.text("successor");
    for (const auto& [column, cost] : cost_columns)
      engine.costs.*cost = row.maybe_number(column).value_or(engine.costs.*cost);
    engine.decode = scatter_in(row, "decode", engine.decode);
    engine.prefill = scatter_in(row, "prefill", engine.prefill);
    all.push_back(std::move(engine));
  }
  return all;
}

const std::vector<Engine>& engines() {
  static const std::vector<Engine> all = read_engines(truepeak_engines_tsv);
  return all;
}

const Engine& engine_with_id(std::string_view id) {
  const auto found = std::ranges::find(engines(), id, &Engine::id);
  if (found == engines().end()) throw std::logic_error(fmt::format("catalog: there is no engine {}", id));
  return *found;
}

const Engine& llama_cpp(std::optional<int> build) {
  // A build from a shallow clone or an archive is numbered 0 or 1.
  const bool old = build > 1 && build < first_recent_build;
  return engine_with_id(old ? "llama.cpp-2024" : "llama.cpp");
}

const Engine& find_engine(std::string_view name) {
  const std::string typed = letters_and_digits(name);
  std::vector<std::string> ids;
  for (const Engine& engine : engines()) {
    if (typed == letters_and_digits(engine.id)) return engine;
    ids.push_back(engine.id);
  }
  for (const Engine& engine : engines()) {
    for (const std::string& spelling : engine.spellings) {
      if (const auto version = version_after(typed, spelling))
        return engine.id == "llama.cpp" ? llama_cpp(parse_number<int>(*version)) : engine;
    }
  }
  throw BadInput(fmt::format("--engine cannot be '{}'", name), fmt::format("give one of {}", fmt::join(ids, ", ")));
}

}  // namespace truepeak::core
