#pragma once

#include "app/profile/profile.hpp"
#include "app/profile/recorders.hpp"

namespace truepeak::app {

// Times the steady steps, and then records a few of them in detail. Warns, and gives nothing, if there is nothing to
// report.
std::optional<Recording> record_windows(Recorders& recorders, double after, const RecordObserver& observer);

}  // namespace truepeak::app
