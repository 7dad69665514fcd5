#include "cli/offered.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/metric.hpp"
#include "core/base/text.hpp"
#include "core/catalog/catalog.hpp"

namespace truepeak::cli {

// An option's text is only for the help's formatter, and ours prints the placeholder instead.
CLI::Option* offer(CLI::Option* option, const Words& words) {
  return option->option_text(fmt::format("{}", fmt::join(words, " ")));
}

CLI::Option* one_of(CLI::Option* option, const Words& words) {
  return offer(option, words)->transform(CLI::IsMember(words, CLI::ignore_case).description(""));
}

Words board_words() {
  Words words;
  for (const core::Board& board : core::boards())
    std::ranges::replace(words.emplace_back(core::lower_case(board.name)), ' ', '-');
  return words;
}

Words format_words() {
  Words words;
  for (const std::string& id : ids_as_words<core::Metric>()) {
    if (is_compute(core::from_id<core::Metric>(id).value()))
      words.push_back(core::in_group(id, "tensor") ? id.substr(id.find('.') + 1) : id);
  }
  core::remove_repeats(words);
  return words;
}

Words metric_words() {
  Words words = ids_as_words<core::Metric>();
  for (const std::string& format : format_words()) words.insert(words.end(), {format, "gemm." + format});
  core::remove_repeats(words);
  return words;
}

}  // namespace truepeak::cli
