#pragma once

#include "core/catalog/board.hpp"
#include "core/records/profile.hpp"

namespace truepeak::core {

struct StepSample {
  ProfiledDevice device;
};

}  // namespace truepeak::core
