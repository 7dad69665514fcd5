#include "cli/output/partial_runs.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>
#include <system_error>

#include "cli/input/input.hpp"
#include "formats/json/json.hpp"
#include "platform/output_file.hpp"
#include "report/summary/watch_summary.hpp"

namespace truepeak::cli {
namespace {

bool is_partial(const core::AnyRun& run) { return !info_of(run).complete || !has_results(run); }

bool has_a_gpu(const core::AnyRun& run) {
  return std::ranges::any_of(devices_of(run), [](const core::DeviceUse* each) { return each->device.gpu.has_value(); });
}

// Whether one of its devices measured a benchmark that the same device lacks in `run`.
bool measured_more(const core::AnyRun& saved, const core::AnyRun& run) {
  std::set<std::pair<std::optional<std::string>, std::string>> lacking;
  for (const core::DeviceRun* each : core::devices_of<core::DeviceRun>(run)) {
    for (const core::Result& result : each->results) {
      if (result.unavailable()) lacking.emplace(each->device.uuid, result.id);
    }
    for (const core::Result& result : each->results) {
      if (!result.unavailable()) lacking.erase({each->device.uuid, result.id});
    }
  }
  return std::ranges::any_of(core::devices_of<core::DeviceRun>(saved), [&](const core::DeviceRun* each) {
    return std::ranges::any_of(each->results, [&](const core::Result& result) {
      return !result.unavailable() && lacking.contains({each->device.uuid, result.id});
    });
  });
}

// A saved run that this version cannot read passes any test, so that it stays.
bool saved_run_passes(const std::string& path, const std::function<bool(const core::AnyRun&)>& test) try {
  return platform::is_plain_file(path) && label_of(path) && test(formats::run_from_json(saved_text(path)));
} catch (const core::BadInput&) {
  return true;
} catch (const std::system_error&) {
  return true;
}

bool would_lose_a_saved_run(const std::string& path, const core::AnyRun& run, const AnyOutcome& outcome) {
  if (is_partial(run)) return holds_results(path);
  if (outcome.found_no_gpu && saved_run_passes(path, has_a_gpu)) return true;
  return !outcome.unmet.empty() &&
         saved_run_passes(path, [&](const core::AnyRun& saved) { return measured_more(saved, run); });
}

bool would_lose_shapes(const std::string& path, const core::AnyRun& run) try {
  return multiplies_of(run).empty() && platform::is_plain_file(path) && first_shapes_in(path) != 0U;
} catch (const std::system_error&) {
  return true;
}

}  // namespace

bool has_results(const core::AnyRun& run) {
  if (const auto* watch = std::get_if<core::WatchRun>(&run)) {
    // An idle GPU is an answer, unless the command died before it got there.
    const bool command_failed = watch->command && watch->command->status != 0;
    return std::ranges::any_of(watch->devices, [&](const core::WatchedGpu& gpu) {
      return command_failed ? report::did_work(gpu) : !gpu.error;
    });
  }
  return std::ranges::any_of(core::devices_of<core::DeviceRun>(run), [](const core::DeviceRun* each) {
    return !std::ranges::all_of(each->results, &core::Result::unavailable);
  });
}

std::span<const core::MultiplyCost> multiplies_of(const core::AnyRun& run) {
  const auto* watch = std::get_if<core::WatchRun>(&run);
  if (watch == nullptr || !watch->command || !watch->command->multiplies) return {};
  return *watch->command->multiplies;
}

bool holds_results(const std::string& path) { return saved_run_passes(path, has_results); }

bool would_lose_results(Format format, const std::string& path, const core::AnyRun& run, const AnyOutcome& outcome) {
  switch (format) {
    case Format::json: return would_lose_a_saved_run(path, run, outcome);
    case Format::shapes: return would_lose_shapes(path, run);
    case Format::trace:  // of `profile`, which has no partial runs
    // Metrics say how things are now, so good ones must not outlive a bad run.
    case Format::prometheus: return false;
    // These cannot be read again, and may be the only record of a whole run.
    case Format::html:
    case Format::markdown:
    case Format::csv: break;
  }
  return is_partial(run) && has_content(path);
}

bool has_content(const std::string& path) {
  std::error_code unknown;
  return platform::is_plain_file(path) && !std::filesystem::is_empty(path, unknown);
}

}  // namespace truepeak::cli
