#pragma once

// What the flags, or a tool's output, say of a language model's work.

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "core/catalog/language/models.hpp"
#include "core/evidence/token_rates.hpp"
#include "core/subjects/language/language_ledger.hpp"

namespace truepeak::query {

// That share one copy of it in inference.
constexpr std::size_t most_gpus_of_a_model = 256;

struct LanguageFlags {
  std::optional<core::TokenPhase> phase;
  std::optional<core::DescribedModel> model_file;  // where --model names one
  core::ModelFacts facts;
  std::optional<std::string> quantization;
  core::EngineSettings settings;  // the engine is empty where nobody named it

  std::optional<double> prompt;
  std::optional<double> generate;
  std::optional<double> context;
  std::optional<double> batch;  // infinite for as many as fit
  std::optional<double> sequence;
  bool counts_prompt = false;
  bool shows_placement = false;  // so that no word of the CPU means that nothing was put there
  std::optional<int> gpus;
  std::optional<core::Split> split;
  std::optional<double> host_bandwidth;

  [[nodiscard]] bool names_a_model() const { return settings.model_name || settings.model_type || facts.any(); }
  [[nodiscard]] bool trains() const { return phase ? phase == core::TokenPhase::train : sequence.has_value(); }
  // The first flag that only inference has, if any was given.
  [[nodiscard]] std::optional<std::string> inference_flag() const;
  [[nodiscard]] bool any() const {
    return phase || names_a_model() || quantization || sequence || gpus || batch == HUGE_VAL || inference_flag();
  }
};

// The flags, with what a file shows for all that they leave out.
LanguageFlags over(LanguageFlags flags, const core::TokenRate& rate);
LanguageFlags over(LanguageFlags flags, const core::ServedRequests& served);

// Nothing where a file's words name no model that is known. Throws BadInput where the flags' do not.
std::optional<core::DescribedModel> model_of(const LanguageFlags& flags, bool typed);

struct DescribedWork {
  core::LanguageWork work;
  core::Assumed assumed;
};

// `on_servers` chooses the usual engine and quantization. Throws BadInput.
DescribedWork work_of(const LanguageFlags& flags, const core::DescribedModel& model, bool on_servers,
                      std::vector<std::string>& notes);

// Whether people mostly run a server on this board, and not llama.cpp.
bool is_for_servers(const core::Board& board);

// "3090 + 3060" names two boards, and so does "2x3090".
std::vector<std::string> board_names_in(const std::string& typed);

}  // namespace truepeak::query
