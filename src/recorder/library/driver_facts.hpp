#pragma once

// What the program's own driver says. None of it needs a context.

#include <string>
#include <utility>

#include "recorder/messages/messages.hpp"

namespace truepeak::recorder {

// 13000 for CUDA 13.0.
int driver_version();

// With the board's name. Not while the driver starts.
std::pair<Device, std::string> describe_device(int number);

}  // namespace truepeak::recorder
