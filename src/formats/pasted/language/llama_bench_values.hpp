#pragma once

// The two values that make a result of llama-bench: its test and its rate.

#include <optional>
#include <string_view>

#include "core/evidence/token_rates.hpp"
#include "formats/pasted/language/record.hpp"

namespace truepeak::formats::paste {

// All but the rate, from "pp 512", "tg128 @ d4096", "pp512+tg128" or the fork's "tg64@pp512".
std::optional<core::TokenRate> bench_test(std::string_view name);
// The same from a record's test, or else from its counts of tokens. Throws if it has neither.
core::TokenRate test_of_record(const Record& record, const Entry& rate);
// From "131.52 ± 0.25", whatever has become of the sign.
double mean_rate(const Entry& rate);

}  // namespace truepeak::formats::paste
