#pragma once

#include <vector>

namespace truepeak::platform {

// The logical processors that the calling thread may run on.
std::vector<int> allowed_processors();
void allow_processors(const std::vector<int>& processors);

// The logical processors of the same core, this one included.
std::vector<int> core_siblings(int processor);

}  // namespace truepeak::platform
