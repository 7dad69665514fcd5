// The timings that llama.cpp prints after a request, behind whichever prefix that program and version has:
//   prompt eval time =   63.28 ms / 258 tokens (0.25 ms per token, 4077.18 tokens per second)
//          eval time = 2464.10 ms / 320 runs   (7.70 ms per token,  129.86 tokens per second)
// The later llama-cli prints only "[ Prompt: 123.4 t/s | Generation: 45.6 t/s ]".

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/language/llama_reader.hpp"

namespace truepeak::formats::paste {
namespace {

std::optional<int> count_after(std::string_view text, std::initializer_list<std::string_view> marks) {
  for (const std::string_view mark : marks) {
    const std::string_view rest = after(text, mark);
    if (starts_with_digit(rest)) return core::parse_number<int>(rest.substr(0, rest.find_first_not_of("0123456789")));
  }
  return std::nullopt;
}

class LlamaTimingsReader : public LlamaReader {
 public:
  LlamaTimingsReader() : LlamaReader(LlamaProgram::other) {}

  bool read(const Line& line) override {
    const std::string_view text = line.text;
    const bool has_value = contains(text, "=");
    if ((has_value || contains(text, "_")) && contains(text, "task")) read_task(line);
    if (has_value && contains(text, "eval time =")) return read_phase(line);
    if (contains(text, "| gen") && contains(text, "prompt: ") && contains(text, " t/s")) return read_summary(line);
    if (has_value && contains(text, "draft acceptance"))
      note("llama.cpp drafted tokens ahead, so it generated more than one with each pass through the model.");
    log_.read(line);
    // A model's metadata would pass for CSV or JSON, and the other readers need only its name.
    return contains(text, "_model_loader: - ") && !contains(text, "general.name");
  }

 private:
  struct Phase {
    int tokens = 0;
    std::optional<double> rate;  // none if it took no time
  };

  struct Request {
    std::optional<Phase> prompt;
    std::optional<Phase> generation;
    std::optional<int> task;
    LlamaRun run;
  };

  // The server times only the part of a prompt that it had not cached, and tells the whole on other lines.
  struct Task {
    std::optional<int> prompt_tokens;
    std::optional<int> final_tokens;
  };

  void read_task(const Line& line) {
    const std::string_view text = line.text;
    const std::optional<int> task = count_after(text, {"| task ", "id_task=", "\"id_task\":"});
    if (!task) return;
    if (contains(text, "print_timing")) timed_task_ = task;
    if (contains(text, "new prompt"))
      tasks_[*task] = {.prompt_tokens = count_after(text, {"task.n_tokens = ", "n_prompt_tokens = "})};
    if (contains(text, "stop processing") || contains(text, "slot released")) {
      const auto tokens = count_after(text, {"n_past = ", "n_tokens = ", "n_past=", "\"n_past\":"});
      if (line.ended || contains(text, "truncated")) tasks_[*task].final_tokens = tokens;
      // A paste may start below the line that names the task.
      if (request_ && !request_->task && line.number <= last_row_ + 3) request_->task = task;
    }
    // Only the tasks that are under way matter, and their numbers rise.
    constexpr std::size_t most_tasks = 4096;
    if (tasks_.size() > most_tasks) tasks_.erase(tasks_.begin());
  }

  bool read_phase(const Line& line) {
    const std::string_view rest = trimmed(after(line.text, "eval time ="));
    if (!contains(rest, ")")) {
      if (line.ended && !contains(rest, " ms /")) return false;
      throw CutOff(line);
    }
    if (!contains(rest, " ms /")) return false;
    const double milliseconds = Entry("time", before(rest, " ms /"), line.number).amount();
    const std::string_view counted = before(after(rest, " ms /"), "(");
    const std::string_view tokens = before(before(counted, " token"), " run");
    Phase phase{.tokens = Entry("count of tokens", tokens, line.number).count()};
    // The earliest builds print no rate.
    const std::string rate = contains(rest, " tokens per second")
                                 ? std::string(after(before(rest, " tokens per second"), "per token,"))
                                 : fmt::format("{}", 1000.0 * phase.tokens / milliseconds);
    if (milliseconds > 0 && phase.tokens > 0 && !is_no_rate(trimmed(rate)))
      phase.rate = Entry("rate", rate, line.number).token_rate();
    add(phase, contains(line.text, "prompt eval time ="));
    last_row_ = line.number;
    return true;
  }

  bool read_summary(const Line& line) {
    const std::string_view generation = after(line.text, "| generation: ");
    if (!contains(generation, " t/s")) throw CutOff(line);
    for (const bool is_prompt : {true, false}) {
      const Entry rate("rate", before(is_prompt ? after(line.text, "prompt: ") : generation, " t/s"), line.number);
      add({.rate = is_no_rate(rate.value) ? std::nullopt : std::optional(rate.token_rate())}, is_prompt);
    }
    return true;
  }

  void add(const Phase& phase, bool is_prompt) {
    if (is_prompt || (request_ && request_->generation)) finish();
    require_at_most(++phases_, most_token_rates, "rates of tokens");
    if (!request_) request_ = Request{.task = timed_task_, .run = log_.run_of(log_.setup())};
    (is_prompt ? request_->prompt : request_->generation) = phase;
    timed_task_.reset();
  }

  // The last token that was generated is not in the cache.
  double cached_before(std::optional<int> task_number, double prompt, double generated) {
    const auto found = task_number ? tasks_.find(*task_number) : tasks_.end();
    if (found == tasks_.end()) return 0;
    const Task task = tasks_.extract(found).mapped();
    if (task.prompt_tokens) return std::max(0.0, *task.prompt_tokens - prompt);
    return task.final_tokens && generated > 0 ? std::max(0.0, 1.0 + *task.final_tokens - generated - prompt) : 0;
  }

  void finish() override {
    if (!request_) return;
    const Request request = *std::move(request_);
    request_.reset();
    const Phase prompt = request.prompt.value_or(Phase());
    const Phase generation = request.generation.value_or(Phase());
    const double cached = cached_before(request.task, prompt.tokens, generation.tokens);
    if (!prompt.rate && !generation.rate) note("Timings of llama.cpp in which nothing was timed are left out.");
    if (prompt.rate) {
      store_rate({.test = "prompt eval",
                  .counted = core::Counted::prompt,
                  .tokens_per_second = *prompt.rate,
                  .prompt = static_cast<double>(prompt.tokens),
                  .context = cached},
                 request.run);
    }
    if (generation.rate) {
      store_rate({.test = "eval",
                  .tokens_per_second = *generation.rate,
                  .generated = static_cast<double>(generation.tokens),
                  .context = cached + prompt.tokens},
                 request.run);
    }
  }

  std::optional<Request> request_;  // which waits for the server's line on its release
  std::optional<int> timed_task_;
  std::map<int, Task> tasks_;
  std::size_t phases_ = 0;
};

}  // namespace

std::unique_ptr<Reader> llama_timings_reader() { return std::make_unique<LlamaTimingsReader>(); }

}  // namespace truepeak::formats::paste
