#pragma once

// A command line may hold keys and passwords anywhere, and reports get posted. So only its names are kept.

#include <optional>
#include <string>
#include <string_view>

#include "core/records/watched.hpp"

namespace truepeak::core {

// The program's name, without its folder. Nothing if the word may be something else, such as NAME=VALUE, a URL or a
// whole command line in quotes.
std::optional<std::string> program_name(std::string_view word);

// Leaves the program's name and, behind an interpreter or a launcher, the name of what that runs: `env KEY=x python -u
// src/train.py --token y` becomes `env python train.py`. It stops at the first word whose role is in doubt.
WatchedCommand with_names_only(WatchedCommand command);

}  // namespace truepeak::core
