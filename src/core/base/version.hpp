#pragma once

namespace truepeak::core {

// Raise it with any release that changes a rule: `compare` trusts the ledgers that this version saved.
constexpr const char* version = "2.0.0";

}  // namespace truepeak::core
