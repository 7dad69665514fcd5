#pragma once

#include "platform/shared_library.hpp"
#include "recorder/library/cupti_interface.hpp"

namespace truepeak::recorder {

struct Cupti {
  platform::SharedLibrary library;
  cupti::Functions call;
  std::uint32_t version = 0;
};

// The program's own, if it has loaded one. Throws core::Error, whose help is the command that installs it.
Cupti find_cupti();

}  // namespace truepeak::recorder
