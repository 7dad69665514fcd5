#include "report/summary/watch_summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/subjects/device/device_verdict.hpp"
#include "core/subjects/watch/bottleneck.hpp"
#include "core/subjects/watch/diagnosis.hpp"
#include "report/summary/result_summary.hpp"

namespace truepeak::report {

bool did_work(const core::WatchedGpu& gpu) { return gpu.diagnosis.working.seconds > 0; }

std::string working_time(const core::WatchedGpu& gpu) {
  return fmt::format("The GPU had work for {:.1f} of the {:.1f} s that it was watched.", gpu.diagnosis.working.seconds,
                     gpu.seconds);
}

std::string reason_name(core::Signal reason) {
  std::string name(id_of(reason));
  std::ranges::replace(name, '_', '-');
  return name;
}

Facts throttling_facts(const core::Diagnosis& diagnosis) {
  Facts facts;
  for (const core::Throttling& each : diagnosis.throttling) {
    facts.push_back(
        {reason_name(each.reason), fmt::format("active for {:.1f} of {:.1f} s; it lowered the clock by {:.1f}%",
                                               each.seconds, diagnosis.working.seconds, 100 * each.speed_lost)});
  }
  return facts;
}

std::string_view starting_point(const core::Diagnosis& diagnosis) {
  if (!diagnosis.busiest) return "peak: kernels running";
  if (diagnosis.busiest == core::Signal::tensor) return "peak: tensor activity";
  if (diagnosis.busiest == core::Signal::dram) return "peak: memory activity";
  return diagnosis.busiest == core::Signal::fp64 ? "peak: FP64 activity" : "peak: FP32 activity";
}

bool is_straggler(const core::WatchRun& run, const core::Device& device) {
  return run.straggler && device.gpu && run.straggler->ordinal == device.gpu->ordinal;
}

std::string watch_overview(const core::WatchRun& run) {
  std::string text = fmt::format("{} of {} GPUs worked in {:.1f} s.", std::ranges::count_if(run.devices, did_work),
                                 run.devices.size(), run.devices.front().seconds);
  if (run.straggler)
    text += fmt::format(" GPU {} holds up the others: {}.", run.straggler->ordinal, run.straggler->evidence);
  return text;
}

std::string why_unjudged(const core::WatchRun& run) {
  const auto unjudged = std::ranges::find_if(
      run.devices, [](const core::WatchedGpu& gpu) { return !gpu.error && !is_at_rest(core::merged(gpu.timeline)); });
  if (std::ranges::any_of(run.devices, did_work) || unjudged == run.devices.end()) return {};
  return fmt::format("GPU {}: {}", unjudged->device.gpu.value().ordinal, unjudged->diagnosis.summary);
}

std::vector<const core::WatchedGpu*> gpus_to_detail(const core::WatchRun& run, bool all) {
  std::vector<const core::WatchedGpu*> gpus;
  for (const core::WatchedGpu& gpu : run.devices) {
    if (did_work(gpu) || (!gpu.error && run.devices.size() == 1)) gpus.push_back(&gpu);
  }
  if (all) return gpus;
  std::ranges::stable_sort(gpus, {}, [&](const core::WatchedGpu* gpu) {
    return std::pair{!is_straggler(run, gpu->device), verdict_of(*gpu)};
  });
  std::vector<const core::WatchedGpu*> shown;
  for (const core::WatchedGpu* gpu : gpus) {
    const auto is_alike = [&](const core::WatchedGpu* other) {
      return other->diagnosis.bottleneck == gpu->diagnosis.bottleneck;
    };
    if (shown.size() < 3 && std::ranges::none_of(shown, is_alike)) shown.push_back(gpu);
  }
  return shown;
}

std::string multiplies_lead(std::span<const core::MultiplyCost> costs) {
  if (costs.empty()) return "The command made no multiplies through cuBLASLt.";
  if (!costs.front().cause)
    return fmt::format("The command made {} different multiplies, and none has a slow shape or format.", costs.size());
  return fmt::format("Of {} different multiplies, these lose the most time, by an estimate:", costs.size());
}

Table multiplies_table(std::span<const core::MultiplyCost> costs, std::size_t most) {
  Table table{{{"Shape"}, {"Format"}, {"Calls", true}, {"Time", true}, {"Lost", true}, {"Cause"}}};
  for (const core::MultiplyCost& cost : costs.first(std::min(costs.size(), most))) {
    if (!cost.cause) break;
    const core::LoggedMultiply& multiply = cost.multiply;
    table.rows.push_back({shape_text(multiply.shape, multiply.batch),
                          fmt::format("{} {}", format_of(multiply.metric), id_of(multiply.layout)),
                          fmt::format("{}", multiply.calls), core::format_seconds(cost.seconds),
                          core::format_seconds(cost.lost_seconds), std::string(id_of(*cost.cause))});
  }
  return table;
}

std::vector<std::string> watch_remarks(const core::WatchRun& run) {
  std::vector<std::string> remarks;
  for (const core::WatchedGpu& gpu : run.devices) {
    const std::string lead = run.devices.size() > 1 ? fmt::format("GPU {}: ", gpu.device.gpu.value().ordinal) : "";
    if (gpu.error) remarks.push_back(lead + *gpu.error + ".");
    for (const std::string& warning : warnings_of(gpu)) remarks.push_back(lead + warning);
    for (const std::string& note : gpu.notes) {
      if (std::ranges::count(remarks, note) == 0) remarks.push_back(note);
    }
  }
  remarks.insert(remarks.end(), run.notes.begin(), run.notes.end());
  for (const core::WatchedGpu& gpu : run.devices) {
    if (auto advice = core::advice_to_profile(gpu)) {
      remarks.push_back(*std::move(advice));
      break;
    }
  }
  return remarks;
}

}  // namespace truepeak::report
