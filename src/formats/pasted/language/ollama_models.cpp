#include "formats/pasted/language/ollama_models.hpp"

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/language/record.hpp"
#include "formats/pasted/reader.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

std::string with_tag(std::string_view name) { return core::lower_case(name) + (contains(name, ":") ? "" : ":latest"); }

// From "100%" and "gpu", or "48%/52%" and "cpu/gpu".
double share_on_cpu(std::string_view shares, std::string_view processors, const Line& line) {
  const auto first = core::parse_number<int>(before(shares, "%"));
  const auto second = processors == "cpu/gpu" ? core::parse_number<int>(before(after(shares, "/"), "%")) : 0;
  const auto is_share = [](std::optional<int> percent) { return percent >= 0 && percent <= 100; };
  if (!first || !second || !is_share(first) || !is_share(second) || *first + *second != 100)
    line.refuse("the processor's share", shares, "does not add up to 100%");
  return processors == "gpu" ? 0 : *first / 100.0;
}

}  // namespace

bool OllamaModels::read(const Line& line, std::size_t runs) {
  if (contains(line.text, "id size processor")) return after_heading_ = true;
  if (!contains(line.text, "% gpu") && !contains(line.text, "% cpu")) return false;
  const std::vector<std::string_view> words = words_of(line.text);
  const auto is_id = [](std::string_view word) {
    return word.size() == 12 && word.find_first_not_of("0123456789abcdef") == npos;
  };
  const auto id = static_cast<std::size_t>(std::ranges::find_if(words, is_id) - words.begin());
  if (id == 0 || id + 4 >= words.size() || !words[id + 3].ends_with('%')) return false;
  if (!is_one_of(words[id + 4], {"gpu", "cpu", "cpu/gpu"})) throw CutOff(line);
  if (!line.ended && id + 5 == words.size() && words[id + 4] == "cpu") throw CutOff(line);
  Loaded row{.name = Entry("model", line.as_printed(words[id - 1]), line.number).name(),
             .runs_above = runs,
             .cpu_share = share_on_cpu(words[id + 3], words[id + 4], line)};
  // Early versions have no context, and go on with "4 minutes from now".
  if (id + 6 < words.size() && is_whole_number(words[id + 5])) {
    const std::string_view next = words[id + 6];
    if (starts_with_digit(next) || is_one_of(next, {"forever", "about", "less", "stopping...", "never"}) ||
        (id + 7 < words.size() && starts_with_digit(words[id + 7]))) {
      const int context = Entry("context", words[id + 5], line.number).count();
      if (context > 0) row.context = context;
    }
  }
  if (std::exchange(after_heading_, false) || first_rows_.empty() || first_rows_.back().runs_above != runs) {
    first_rows_.push_back(row);
  } else {
    first_rows_.back().alone = false;
  }
  std::vector<Loaded>& rows = by_name_[with_tag(row.name)];
  rows.push_back(std::move(row));
  require_at_most(std::max(rows.size(), by_name_.size()), most_token_rates, "rows of `ollama ps`");
  return true;
}

// People paste each list above its run or each below, and the first shows which.
const OllamaModels::Loaded& OllamaModels::nearest(const std::vector<Loaded>& rows, std::size_t run) {
  const auto below = std::ranges::upper_bound(rows, run, {}, &Loaded::runs_above);
  return below == rows.end() || rows.front().runs_above == 0 ? *(below - 1) : *below;
}

void OllamaModels::describe(std::size_t run, core::EngineSettings& settings) const {
  if (empty()) return;
  const auto named = settings.model_name ? by_name_.find(with_tag(*settings.model_name)) : by_name_.end();
  if (settings.model_name && named == by_name_.end()) return;
  const Loaded& row = nearest(settings.model_name ? named->second : first_rows_, run);
  if (!settings.model_name && !row.alone) return;
  if (!settings.model_name) settings.model_name = row.name;
  settings.cpu_share = row.cpu_share;
  settings.reserved_context = row.context;
}

}  // namespace truepeak::formats::paste
