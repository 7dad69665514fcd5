#pragma once

namespace truepeak::platform {

// From here on, the first Ctrl-C, SIGTERM or hang-up only sets a flag, and a second one ends the process. A
// closed pipe or a file size limit shows as a failed write.
void catch_signals();

bool interrupted();

}  // namespace truepeak::platform
