#pragma once

namespace truepeak::core {

constexpr const char* version = "0.1.0";

}  // namespace truepeak::core
