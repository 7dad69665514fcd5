#pragma once

// What nvbandwidth's tests measure, which its text and its JSON share.

#include <string_view>

#include "core/evidence/pasted.hpp"

namespace truepeak::formats::paste {

// All but the rate. `test` is in lower case, and is empty where only the matrix's title is known.
core::Transfer transfer_of_matrix(std::string_view test, std::string_view printed_title);

}  // namespace truepeak::formats::paste
