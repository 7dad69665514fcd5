#pragma once

// The values that a shell offers for a flag.

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "core/base/ids.hpp"

namespace truepeak::cli {

using Words = std::vector<std::string>;

// Others may be typed too.
CLI::Option* offer(CLI::Option* option, const Words& words);
// No others are taken, but these in any letter case.
CLI::Option* one_of(CLI::Option* option, const Words& words);

template <core::HasIds Enum>
Words ids_as_words() {
  const auto ids = ids_of(Enum{});
  return {ids.begin(), ids.end()};
}

// The catalog's names in a spelling that needs no quotes, such as rtx-4090.
Words board_words();
// Of a multiply, such as bf16.
Words format_words();
Words metric_words();

}  // namespace truepeak::cli
