// `ollama run --verbose`, and the same values in a reply of Ollama's API, whose durations are nanoseconds:
//   prompt eval count:    114 token(s)
//   prompt eval duration: 703.725ms
//   prompt eval rate:     162.00 tokens/s
//   eval count:           134 token(s)

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/language/ollama_models.hpp"
#include "formats/pasted/language/record.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// As Go prints it: "2m36.676s", "152ms". The sign for micro has become a space, or a question mark.
double go_seconds(const Entry& duration) {
  constexpr std::pair<std::string_view, double> units[] = {{"h", 3600},   {"m", 60},    {"s", 1},     {"ms", 1e-3},
                                                           {" ms", 1e-3}, {"us", 1e-6}, {" s", 1e-6}, {"?s", 1e-6},
                                                           {"??s", 1e-6}, {"ns", 1e-9}};
  double seconds = 0;
  for (std::string_view rest = duration.value; !rest.empty();) {
    const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789.,"));
    rest.remove_prefix(number.size());
    const std::string_view unit = rest.substr(0, rest.find_first_of("0123456789"));
    rest.remove_prefix(unit.size());
    const std::optional<double> amount = decimal(number);
    const std::optional<double> scale = look_up(units, unit);
    if (!amount || !scale) duration.refuse("is not a duration such as 1m2.5s or 152ms");
    seconds += *amount * *scale;
  }
  return seconds;
}

// The model in "ollama run --verbose llama3.1:8b".
std::string_view model_in_command(std::string_view text) {
  if (!contains(text, "llama")) return "";
  std::string_view rest = after(text, "ollama run ");
  if (rest.empty()) rest = after(text, "ollama.exe run ");
  bool is_value = false;
  for (const std::string_view word : words_of(rest)) {
    if (!word.starts_with('-') && !is_value) {
      const std::string_view name = word.substr(is_any_of(word.front(), "\"'") ? 1 : 0);
      const std::string_view model = name.substr(0, name.find_last_not_of("\"',.:") + 1);
      return model.find_first_of("$<{") == npos ? model : "";
    }
    is_value = is_one_of(word, {"--format", "--keepalive"});
  }
  return "";
}

class OllamaReader : public Reader {
 public:
  bool read(const Line& line) override {
    if (contains(line.text, "\":")) return read_reply(line);
    if (in_context_ && is_json_filler(line)) return true;
    in_context_ = false;
    if (read_statistic(line) || models_.read(line, runs_.size())) return true;
    if (const std::string_view model = model_in_command(line.text);
        !model.empty() && line.ended && !is_in_an_answer(line)) {
      asked_for_statistics_ = contains(line.text, "--verbose");
      model_ = Entry("model", line.as_printed(model), line.number).name();
      is_open_ = false;
    }
    return false;
  }

 private:
  struct Phase {
    std::optional<int> tokens;
    std::optional<int> cached;
    std::optional<double> seconds;
    std::optional<double> rate;
  };

  struct Run {
    std::optional<std::string> model;
    std::size_t line = 0;
    Phase prompt;
    Phase generation;
  };

  // A model may tell how to run another, between the command that asks for the statistics and those themselves.
  [[nodiscard]] bool is_in_an_answer(const Line& command) const {
    const std::string_view lead = trimmed(before(command.text, "ollama"));
    const bool typed = lead.empty() ? is_open_ : is_any_of(lead.back(), "$>#%");
    return asked_for_statistics_ && !typed && !contains(command.text, "--verbose");
  }

  bool read_statistic(const Line& line) {
    const std::string_view text = line.text;
    if (is_open_ && (contains(text, "total duration: ") || contains(text, "load duration: "))) is_open_ = false;
    if (!contains(text, "val ")) return false;
    for (const std::string_view label : {"eval count:", "eval cached:", "eval duration:", "eval rate:"}) {
      if (!contains(text, label)) continue;
      const std::string_view value = trimmed(after(text, label));
      const bool is_duration = label == "eval duration:";
      const bool whole = is_duration ? value.ends_with('s') : contains(value, " t");
      if (!line.ended && !whole) throw CutOff(line);
      // Prose has these words too.
      if (!starts_with_digit(without_minus(value)) && !is_no_rate(value)) return false;
      const Entry entry(label.substr(0, label.size() - 1), is_duration ? value : before(value, " t"), line.number);
      const bool is_prompt = before(text, label).ends_with("prompt ");
      if (label == "eval count:") keep(is_prompt, &Phase::tokens, entry.count(), line);
      if (label == "eval cached:") keep(is_prompt, &Phase::cached, entry.count(), line);
      if (is_duration) keep(is_prompt, &Phase::seconds, go_seconds(entry), line);
      if (label == "eval rate:") keep(is_prompt, &Phase::rate, is_no_rate(entry.value) ? 0 : entry.token_rate(), line);
      return true;
    }
    return false;
  }

  bool read_reply(const Line& line) {
    constexpr double nanosecond = 1e-9;
    in_context_ = contains(line.text, "\"context\":") && in_reply_;
    bool own = in_context_ || (in_reply_ && contains(line.text, "\"message\":"));
    for (const Entry& member : json_members(line)) {
      const std::string& key = member.key;
      const bool is_prompt = key.starts_with("prompt_");
      const std::string_view label = is_prompt ? after(key, "prompt_") : key;
      if (key == "model") {
        model_ = member.name();
        in_reply_ = true;
        is_open_ = false;
      }
      if (label == "eval_count") keep(is_prompt, &Phase::tokens, member.count(), line);
      if (label == "eval_cached_count") keep(is_prompt, &Phase::cached, member.count(), line);
      if (label == "eval_duration") keep(is_prompt, &Phase::seconds, member.amount() * nanosecond, line);
      own = own ||
            is_one_of(label, {"eval_count", "eval_cached_count", "eval_duration", "total_duration", "load_duration"}) ||
            (in_reply_ &&
             is_one_of(key, {"created_at", "response", "thinking", "role", "content", "done", "done_reason"})) ||
            (key == "model" && std::ranges::count(line.text, '"') == 4);
    }
    if (own && !line.ended && is_digit(line.text.back())) throw CutOff(line);
    return own;
  }

  // A value that the run already has starts another, as does a prompt after what was generated.
  template <typename Value>
  void keep(bool is_prompt, std::optional<Value> Phase::*field, Value value, const Line& line) {
    const auto phase = is_prompt ? &Run::prompt : &Run::generation;
    if (!is_open_ || (runs_.back().*phase.*field).has_value() || (is_prompt && runs_.back().generation.rate)) {
      require_at_most(runs_.size() + 1, most_token_rates, "rates of tokens");
      runs_.push_back({model_, line.number});
      is_open_ = true;
    }
    runs_.back().*phase.*field = value;
  }

  std::optional<double> rate_of(const Phase& phase, const Run& run) {
    const int tokens = phase.tokens.value_or(0) - phase.cached.value_or(0);
    if (phase.rate == 0) return std::nullopt;
    if (tokens <= 0 || !phase.seconds || *phase.seconds == 0) return phase.rate;
    const double timed = tokens / *phase.seconds;
    if (!phase.rate) return Entry("rate", fmt::format("{}", timed), run.line).token_rate();
    constexpr double rounding = 0.01;
    if (std::abs(*phase.rate - timed) > rounding * (1 + timed))
      note(fmt::format("A rate of Ollama's run from line {} is not its count over its duration.", run.line));
    return phase.rate;
  }

  void finish() override {
    if (runs_.empty() && !models_.empty())
      note("`ollama ps` shows no speed. Add the output of `ollama run --verbose MODEL`.");
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      const Run& run = runs_[i];
      core::EngineSettings settings{.engine = "ollama", .model_name = run.model};
      models_.describe(i, settings);
      const double prompt = run.prompt.tokens.value_or(0);
      const double cached = std::min<double>(run.prompt.cached.value_or(0), prompt);
      if (const auto rate = rate_of(run.prompt, run)) {
        store({}, core::TokenRate{.test = "prompt eval",
                                  .counted = core::Counted::prompt,
                                  .tokens_per_second = *rate,
                                  .prompt = prompt - cached,
                                  .context = cached,
                                  .settings = settings});
      }
      if (const auto rate = rate_of(run.generation, run)) {
        store({}, core::TokenRate{.test = "eval",
                                  .tokens_per_second = *rate,
                                  .generated = static_cast<double>(run.generation.tokens.value_or(0)),
                                  .context = prompt,
                                  .settings = settings});
      } else {
        note(fmt::format("Ollama's run from line {} has no eval rate.", run.line));
      }
    }
  }

  std::optional<std::string> model_;
  OllamaModels models_;
  std::vector<Run> runs_;              // which wait for any `ollama ps` below them
  bool is_open_ = false;               // the last of them
  bool asked_for_statistics_ = false;  // by the last command
  bool in_reply_ = false;
  bool in_context_ = false;  // the reply's array of tokens
};

}  // namespace

std::unique_ptr<Reader> ollama_reader() { return std::make_unique<OllamaReader>(); }

}  // namespace truepeak::formats::paste
