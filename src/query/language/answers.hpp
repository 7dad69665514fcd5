#pragma once

// The answers of `explain` and `predict` on language models.

#include "core/records/language_forecast.hpp"
#include "query/predict.hpp"
#include "query/question.hpp"

namespace truepeak::query {

// Whether the flags, or else the files, are about a language model.
bool asks_about_language(const Question& question, const core::GpuState& state);

// The typed rate, or else each rate in the files. At least one. Throws BadInput.
Results language_results(const Question& question, const core::Board& board, const core::GpuState& state, Notes& notes);

// Throws BadInput.
core::Reported answer_on_training(const Question& question, const core::Board& board, const core::GpuState& state,
                                  Notes& notes);

// For a count of parameters and a rate of tokens, with nothing to say what work that was. Throws BadInput.
core::Reported answer_on_bare_tokens(const Question& question, const core::Board& board, const core::GpuState& state,
                                     Notes& notes);

// Throws BadInput.
core::LanguageForecast predict_language(const PredictRequest& request);

// What one use of --gpu names.
struct Machine {
  std::string name;
  std::vector<std::vector<core::Board>> readings;  // of that name, each with a board for each GPU
};

// Throws BadInput.
std::vector<Machine> machines_of(const PredictRequest& request);

// Throws BadInput for flags that describe other work than a language model's. `more` says that there are others.
void refuse_other_work(const std::optional<core::AskedMetric>& metric, const core::Work& work, bool more);

// The model that the flags name. Throws BadInput if they name none.
core::DescribedModel typed_model(const LanguageFlags& flags);

// The peak that training in this format is rated against. Throws BadInput.
core::AskedMetric training_metric(const LanguageFlags& flags, const core::Board& board);

// "Published runs of this size reach ..."
std::string published_training_text(const core::Board& board, core::Metric arithmetic, double parameters);

}  // namespace truepeak::query
