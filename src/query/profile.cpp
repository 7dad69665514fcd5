#include "query/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/catalog/board_names.hpp"
#include "core/catalog/device.hpp"
#include "core/subjects/step/analysis.hpp"
#include "core/subjects/step/timing/retiming.hpp"
#include "core/subjects/step/work/costs.hpp"

namespace truepeak::query {
namespace {

core::Board board_to_model(const std::string& name) {
  core::Board board = core::find_board(name);
  if (!can_model(board))
    throw core::BadInput(fmt::format("the catalog lacks the peaks of the {}", board.name), "name a similar board");
  return board;
}

std::optional<core::Board> board_in(const core::TracedGpu& gpu) {
  if (!gpu.name) return std::nullopt;
  if (gpu.sms && gpu.capability) {
    const core::GpuFacts facts{
        .capability = *gpu.capability, .sms = *gpu.sms, .memory_bytes = gpu.memory_bytes.value_or(0)};
    if (core::Board board = identify(core::Device{.name = *gpu.name, .gpu = facts}); can_model(board)) return board;
  }
  const auto named = core::boards_with_driver_name(*gpu.name);
  return named.size() == 1 && can_model(*named[0]) ? std::optional(*named[0]) : std::nullopt;
}

// The ranks of a job belong together, and so do the GPUs of one file. A second trace of a rank starts another job.
std::vector<std::vector<core::StepSample>> in_jobs(std::vector<core::StepSample> samples) {
  std::vector<std::vector<core::StepSample>> jobs;
  for (core::StepSample& sample : samples) {
    const core::ProfiledDevice& device = sample.device;
    const auto is_a_peer = [&](const core::StepSample& other) {
      return device.rank ? other.device.rank && other.device.world_size == device.world_size &&
                               std::pair{other.device.rank, other.device.index} != std::pair{device.rank, device.index}
                         : !other.device.rank && other.device.file == device.file && other.device.index != device.index;
    };
    const auto job = std::ranges::find_if(jobs, [&](const auto& each) { return std::ranges::all_of(each, is_a_peer); });
    (job == jobs.end() ? jobs.emplace_back() : *job).push_back(std::move(sample));
  }
  return jobs;
}

}  // namespace

Profiler::Profiler(const ProfileRequest& request) {
  if (request.gpu) named_ = board_to_model(*request.gpu);
  for (const std::string& name : request.on) others_.push_back(board_to_model(name));
}

void Profiler::add(core::Trace trace) {
  for (auto& [index, gpu] : trace.gpus) {
    if (!std::ranges::is_sorted(gpu.events, {}, &core::GpuEvent::start))
      std::ranges::stable_sort(gpu.events, {}, &core::GpuEvent::start);
    core::StepSample sample = sample_step(trace, gpu);
    if (gpu.recorded && gpu.recorded->steps && sample.device.step.source != core::StepSource::whole)
      retime(sample, *gpu.recorded->steps);
    sample.board = board_in(gpu);
    if (named_ && sample.board && sample.board->name != named_->name) {
      throw core::BadInput(
          fmt::format("{} was recorded on the {}, not on the {}", trace.file, sample.board->name, named_->name),
          "leave out --gpu, or use --on to predict the step on another board");
    }
    if (!sample.board) sample.board = named_;
    if (!sample.board && !others_.empty()) {
      throw core::BadInput(
          fmt::format("{} does not name a known board, so its step cannot be carried over to another", trace.file),
          "name the board that it was recorded on with --gpu");
    }
    sample.device = {.name = gpu.name.value_or(named_ ? named_->name : "unknown GPU"),
                     .board = sample.board ? std::optional(sample.board->name) : std::nullopt,
                     .rank = trace.rank,
                     .world_size = trace.world_size,
                     .index = index,
                     .file = trace.file,
                     .format = trace.format,
                     .trace = sample.device.trace,
                     .step = sample.device.step};
    samples_.push_back(std::move(sample));
  }
}

core::Profile Profiler::finish() && {
  for (core::StepSample& sample : samples_)
    for (const core::StepSample& other : samples_) borrow_origins(sample, other);
  core::Profile profile;
  for (std::vector<core::StepSample>& job : in_jobs(std::move(samples_))) {
    std::ranges::stable_sort(job, {}, [](const core::StepSample& sample) { return sample.device.rank; });
    find_waits_for_ranks(job);
    std::ranges::move(analyse_steps(job, others_), std::back_inserter(profile.devices));
    const auto world_size = job[0].device.world_size;
    if (job.size() > 1 && world_size && std::cmp_less(job.size(), *world_size)) {
      profile.notes.push_back(fmt::format(
          "These are {} of the job's {} ranks. What counts as communication here may be a wait for one of the others.",
          job.size(), *world_size));
    }
  }
  core::remove_repeats(profile.notes);
  return profile;
}

}  // namespace truepeak::query
