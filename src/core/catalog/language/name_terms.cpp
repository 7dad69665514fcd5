#include "core/catalog/language/name_terms.hpp"

#include <algorithm>

#include "core/base/quantity.hpp"
#include "core/base/text.hpp"

namespace truepeak::core {
namespace {

using TermKind = NameTerm::Kind;

constexpr std::size_t digits_in_a_date = 4;
constexpr int tokens_in_a_k = 1024;
constexpr int most_ks_of_context = 1 << 14;

// Any other word may stand for another shape, as "vision", "moe" and "eagle" do.
constexpr std::string_view words_without_shape[] = {
    "instruct",    "instruction", "it",        "chat",      "base",       "pt",        "text",
    "thinking",    "reasoning",   "preview",   "sft",       "dpo",        "python",    "math",
    "abliterated", "uncensored",  "hf",        "gguf",      "ggml",       "model",     "quantized",
    "qat",         "dynamic",     "block",     "imatrix",   "imat",       "i1",        "mtp",
    "meta",        "google",      "microsoft", "mistralai", "moonshotai", "minimaxai", "openai",
    "nvidia",      "ibm",         "allenai",   "zai",       "org",        "ai",        "unsloth"};

bool is_name_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_name_letter(char letter) { return letter >= 'a' && letter <= 'z'; }

// Takes terms from the front of a name in lower case.
class TermReader {
 public:
  explicit TermReader(std::string_view text) : text_(text) {}

  std::optional<NameTerm> next() {
    while (at_ < text_.size() && name_separators.find(peek()) != std::string_view::npos) ++at_;
    if (at_ == text_.size()) return std::nullopt;
    const std::size_t start = at_;
    const TermKind kind = is_name_digit(peek()) ? take_figure() : take_word();
    return NameTerm{kind, std::string(text_.substr(start, at_ - start))};
  }

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : ' '; }

  void take_digits() {
    while (is_name_digit(peek())) ++at_;
  }

  void take_number() {
    take_digits();
    if (peek() != '.' || !is_name_digit(peek(1))) return;
    ++at_;
    take_digits();
  }

  bool take_unit(std::string_view units) {
    if (units.find(peek()) == std::string_view::npos || is_name_letter(peek(1))) return false;
    ++at_;
    return true;
  }

  TermKind take_figure() {
    const std::size_t start = at_;
    take_number();
    const std::string_view number = text_.substr(start, at_ - start);
    if (peek() == 'x' && is_name_digit(peek(1))) {
      ++at_;
      take_number();
    }
    // No model has under ten million parameters, so "1M" is a context.
    if (take_unit(number.size() == 1 ? "km" : "k")) return TermKind::context;
    if (take_unit("mbt")) return TermKind::size;
    if (take_unit("e")) return TermKind::experts;
    const bool date = number.size() == digits_in_a_date && std::ranges::all_of(number, is_name_digit);
    return date ? TermKind::date : TermKind::version;
  }

  TermKind take_word() {
    const char first = text_[at_++];
    if (is_name_letter(first) && is_name_digit(peek())) {
      take_number();
      if (first == 'a' && take_unit("mb")) return TermKind::experts;
      return first == 'v' ? TermKind::revision : TermKind::version;
    }
    while (is_name_letter(first) && is_name_letter(peek())) ++at_;
    return TermKind::word;
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

NameTerms name_terms(std::string_view name) {
  const std::string lower = lower_case(name);
  TermReader reader(lower);
  NameTerms terms;
  while (auto term = reader.next()) {
    if (term->text == "+") term->text = "plus";
    // Sizes are written both as 7B and as 7.0B.
    if (term->kind == TermKind::size && term->text.ends_with(".0b")) term->text.erase(term->text.find('.'), 2);
    terms.push_back(*std::move(term));
  }
  return terms;
}

std::optional<int> tokens_of_context(const NameTerm& term) {
  if (term.kind != TermKind::context) return std::nullopt;
  const auto count = parse_number<int>(std::string_view(term.text).substr(0, term.text.size() - 1));
  if (!count || *count > most_ks_of_context) return std::nullopt;
  return *count * tokens_in_a_k * (term.text.ends_with('m') ? tokens_in_a_k : 1);
}

std::optional<double> parameters_in(const NameTerms& terms, NameTerm::Kind kind) {
  const auto term = std::ranges::find(terms, kind, &NameTerm::kind);
  if (term == terms.end()) return std::nullopt;
  std::string_view text = term->text;
  if (text.starts_with('a')) text.remove_prefix(1);
  if (!text.ends_with('b') && !text.ends_with('m')) return std::nullopt;
  const auto count = parse_number<double>(text.substr(0, text.size() - 1));
  if (!count) return std::nullopt;
  return *count * (text.ends_with('b') ? giga : mega);
}

bool says_nothing_of_shape(const NameTerm& term) {
  return std::ranges::find(words_without_shape, term.text) != std::end(words_without_shape);
}

}  // namespace truepeak::core
