#pragma once

// Cuts a model's name into terms, so that case, separators and order no longer matter.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace truepeak::core {

inline constexpr std::string_view name_separators = " \t-_.:,()";

struct NameTerm {
  enum class Kind {
    word,      // llama, coder
    version,   // 3.1, r1, k2
    revision,  // v0.3, v3
    size,      // 8b, 135m, 8x7b
    experts,   // a3b, 16e
    date,      // 2507
    context,   // 128k, 1m
  };

  Kind kind = Kind::word;
  std::string text;

  bool operator==(const NameTerm&) const = default;
};

using NameTerms = std::vector<NameTerm>;

NameTerms name_terms(std::string_view name);

// What a term of the kind `context` says.
std::optional<int> tokens_of_context(const NameTerm& term);

// What the first term of this kind says, if it is one such as "8b" or "a400m".
std::optional<double> parameters_in(const NameTerms& terms, NameTerm::Kind kind);

// Whether the term tells of a model's maker, training or file, and so nothing of its shape.
bool says_nothing_of_shape(const NameTerm& term);

}  // namespace truepeak::core
