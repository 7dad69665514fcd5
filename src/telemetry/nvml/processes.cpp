#include "telemetry/nvml/processes.hpp"

#include <algorithm>
#include <iterator>

namespace truepeak::telemetry {
namespace {

// More than a GPU has room for.
constexpr unsigned most_listed_processes = 1024;
// Of a process's work, from one interval to the next: the lead passes within 2 s to the one that works now.
constexpr double remembered_share = 0.9;

std::optional<std::vector<unsigned>> ids_from(nvmlDevice_t device, auto* function) {
  std::vector<nvmlProcessInfo_t> processes(most_listed_processes);
  unsigned count = most_listed_processes;
  if (call(function, device, &count, processes.data()) != NVML_SUCCESS) return std::nullopt;
  std::vector<unsigned> ids(std::min(count, most_listed_processes));
  for (std::size_t index = 0; index < ids.size(); ++index) ids[index] = processes[index].pid;
  std::ranges::sort(ids);
  return ids;
}

}  // namespace

std::vector<unsigned> ProcessLists::all() const {
  std::vector<unsigned> ids;
  std::ranges::set_union(compute, graphics, std::back_inserter(ids));
  return ids;
}

std::optional<ProcessLists> processes_on(nvmlDevice_t device) {
  auto compute = ids_from(device, TRUEPEAK_NVML(nvmlDeviceGetComputeRunningProcesses_v3));
  if (!compute) return std::nullopt;
  ProcessLists lists{
      *std::move(compute),
      ids_from(device, TRUEPEAK_NVML(nvmlDeviceGetGraphicsRunningProcesses_v3)).value_or(std::vector<unsigned>{})};
  if (!lists.graphics.empty() && driver_model_of(device) == core::DriverModel::wddm)
    std::erase_if(lists.compute, [&](unsigned id) { return std::ranges::binary_search(lists.graphics, id); });
  return lists;
}

TurnSampler::TurnSampler(nvmlDevice_t device) : device_(device) { static_cast<void>(take_samples()); }

std::optional<std::vector<nvmlProcessUtilizationSample_t>> TurnSampler::take_samples() {
  std::vector<nvmlProcessUtilizationSample_t> samples(most_listed_processes);
  unsigned count = most_listed_processes;
  const nvmlReturn_t status =
      call(TRUEPEAK_NVML(nvmlDeviceGetProcessUtilization), device_, samples.data(), &count, taken_until_);
  if (status != NVML_SUCCESS && status != NVML_ERROR_NOT_FOUND) return std::nullopt;
  samples.resize(status == NVML_SUCCESS ? std::min(count, most_listed_processes) : 0);
  for (const nvmlProcessUtilizationSample_t& sample : samples) taken_until_ = std::max(taken_until_, sample.timeStamp);
  return samples;
}

void TurnSampler::read(const std::vector<unsigned>& watched, const std::vector<unsigned>& listed,
                       core::Interval& interval) {
  const auto samples = take_samples();
  if (!samples) return;
  std::erase_if(recent_work_, [&](const auto& each) { return !std::ranges::binary_search(watched, each.first); });
  // The leader is chosen before these samples count, or it would get more than its share of a tie.
  const auto busiest = std::ranges::max_element(recent_work_, {}, &std::pair<const unsigned, double>::second);
  std::optional<unsigned> leader = busiest == recent_work_.end() ? std::nullopt : std::optional(busiest->first);
  for (auto& [id, work] : recent_work_) work *= remembered_share;

  double own = 0;
  double others = 0;
  for (const nvmlProcessUtilizationSample_t& sample : *samples) {
    if (sample.smUtil == 0 || !std::ranges::binary_search(listed, sample.pid)) continue;
    if (std::ranges::binary_search(watched, sample.pid)) {
      recent_work_[sample.pid] += sample.smUtil;
      if (!leader) leader = sample.pid;
    }
    (sample.pid == leader ? own : others) += sample.smUtil / 100.0;
  }
  if (!leader) return;
  interval[core::Signal::own_busy] = own;
  interval[core::Signal::others_busy] = others;
}

}  // namespace truepeak::telemetry
