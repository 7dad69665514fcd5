#include "formats/pasted/language/llama_bench_values.hpp"

#include <fmt/core.h>

#include <string>

#include "core/base/text.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// Takes `mark` and the count after it off the front of `rest`. It is 0 if they are not there.
int take_marked_count(std::string_view& rest, std::string_view mark) {
  if (!rest.starts_with(mark)) return 0;
  const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789", mark.size())).substr(mark.size());
  const std::optional<int> count = core::parse_number<int>(digits);
  if (count) rest.remove_prefix(mark.size() + digits.size());
  return count.value_or(0);
}

}  // namespace

std::optional<core::TokenRate> bench_test(std::string_view name) {
  constexpr std::size_t longest = 50;
  if (name.size() > longest) return std::nullopt;
  std::string compact = core::lower_case(name);
  std::erase(compact, ' ');
  std::string_view rest = compact;
  core::TokenRate rate{.test = std::string(name), .benchmark = true};
  rate.prompt = take_marked_count(rest, "pp");
  rate.generated = take_marked_count(rest, rate.prompt > 0 ? "+tg" : "tg");
  rate.context = take_marked_count(rest, rest.starts_with("@pp") ? "@pp" : "@d");
  if (!rest.empty() || rate.prompt + rate.generated == 0) return std::nullopt;
  if (rate.prompt > 0) rate.counted = rate.generated > 0 ? core::Counted::both : core::Counted::prompt;
  return rate;
}

core::TokenRate test_of_record(const Record& record, const Entry& rate) {
  if (const Entry* test = entry_of(record, "test")) {
    if (auto named = bench_test(test->value)) return *std::move(named);
    test->refuse("is not one such as pp512, tg128 or tg128 @ d4096");
  }
  const int prompt = count_of(record, "n_prompt");
  const int generated = count_of(record, "n_gen");
  std::string name = prompt > 0 ? fmt::format("pp{}", prompt) : "";
  if (generated > 0) name += fmt::format("{}tg{}", prompt > 0 ? "+" : "", generated);
  if (count_of(record, "n_depth") > 0) name += fmt::format(" @ d{}", count_of(record, "n_depth"));
  if (auto counted = bench_test(name)) return *std::move(counted);
  rate.refuse("has no count of tokens in n_prompt or n_gen");
}

double mean_rate(const Entry& rate) {
  const std::string_view value = rate.value;
  const std::string_view mean = value.substr(0, value.find_first_of(" +?&\\(", 1));
  const std::string_view next = first_word(value.substr(mean.size()));
  // The sign has become a space, and so would a separator of thousands.
  const bool grouped =
      is_whole_number(mean) && starts_with_digit(next) && next.substr(0, next.find_first_of(".,")).size() == 3;
  const bool has_exponent = mean.ends_with('e') || mean.ends_with('E');
  return Entry(rate.key, grouped || has_exponent ? value : mean, rate.line).token_rate();
}

}  // namespace truepeak::formats::paste
