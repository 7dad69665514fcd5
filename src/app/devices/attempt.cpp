#include "app/devices/attempt.hpp"

#include <fmt/core.h>

#include "measure/workload.hpp"

namespace truepeak::app {

bool attempt(core::Result& result, const std::function<void()>& step) {
  try {
    step();
  } catch (const measure::CannotRun& error) {
    result.outcome = core::Unavailable{error.what()};
  } catch (const std::bad_alloc&) {
    result.outcome = core::Unavailable{"too little host memory"};
  } catch (const measure::WrongResult& error) {
    result.outcome = core::Failed{fmt::format("wrong result: {}", error.what())};
  } catch (const measure::DeviceFault& error) {
    result.outcome = core::Failed{fmt::format("the device failed: {}", error.what())};
    return false;
  }
  return true;
}

}  // namespace truepeak::app
