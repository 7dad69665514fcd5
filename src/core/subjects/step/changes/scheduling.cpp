// Changes to when the work is launched, and not to the work.

#include <fmt/format.h>

#include <algorithm>

#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"
#include "core/ledger/policy.hpp"
#include "core/subjects/step/changes/changes.hpp"
#include "core/subjects/step/exposure.hpp"
#include "core/subjects/step/replay.hpp"

namespace truepeak::core {
namespace {

// Smaller copies are of scalars and indices, which no loader can fetch ahead.
constexpr std::uint64_t smallest_batch_bytes = 64 << 10;

double pinned_rate(const Setting& setting) {
  constexpr double on_an_old_link = 12 * giga;
  if (setting.model == nullptr) return on_an_old_link;
  const Board& board = setting.model->board();
  const auto link = peak(board, Metric::pcie_h2d);
  return link && board.pcie ? *link * typical_transfer(board, *board.pcie).usual : on_an_old_link;
}

}  // namespace

std::string counted(std::size_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

bool may_wait_for_requests(const StepSample& sample, const Plan& plan) {
  return sample.recorded && sample.recorded->steps && sample.recorded->steps->stall_seconds > 0 && !trains(plan) &&
         std::ranges::count(sample.pauses, PauseKind::loader, &HostPause::kind) == 0;
}

std::optional<Applied> prefetch_data(const Setting& setting, Plan& plan) {
  if (may_wait_for_requests(setting.sample, plan)) return std::nullopt;
  std::vector<HostPause> pauses = setting.sample.pauses;
  std::erase_if(pauses, [](const HostPause& pause) { return pause.kind == PauseKind::in_model; });
  if (pauses.empty()) return std::nullopt;
  plan.prefetched = true;
  double seconds = 0;
  for (const HostPause& pause : pauses) seconds += pause.seconds;
  const HostPause longest = std::ranges::max(pauses, {}, &HostPause::seconds);
  const bool in_loader = longest.kind == PauseKind::loader;
  // Some frameworks wait for the GPU without a call that a trace shows, and that looks like a pause too.
  if (!in_loader && !setting.sample.is_pytorchs())
    seconds = std::min(seconds, exposure_of(setting.sample).idle_seconds());
  return Applied{
      .cause = Cause::host_wait,
      .title = in_loader ? "Load the data ahead" : "Prepare the next step ahead",
      .advice = fmt::format(
          in_loader
              ? fmt::runtime("The program waits {} a step for its data loader. Give the loader enough workers to have "
                             "each batch ready in time.")
              : fmt::runtime("The program launches nothing for {} of each step. If it loads or prepares data then, let "
                             "worker processes do that ahead. Move logging and other CPU work out of the step."),
          format_seconds(seconds)),
      .code = "DataLoader(dataset, num_workers=8, pin_memory=True)",
      .place = Place{.operation = longest.during.empty() ? "the pause between two steps" : longest.during}};
}

std::optional<Applied> overlap_copies(const Setting& setting, Plan& plan) {
  // What comes back from a computation on the host, as with an offloaded optimizer, cannot be fetched ahead.
  std::map<GpuEventKind, double> copied;
  for (const Activity& activity : setting.sample.activities)
    copied[activity.kind] += static_cast<double>(activity.bytes);
  if (trains(plan) && 4 * copied[GpuEventKind::copy_to_host] > copied[GpuEventKind::copy_to_device])
    return std::nullopt;
  double bytes = 0;
  bool pageable = false;
  const Call* longest = nullptr;
  for (Call& call : plan.calls) {
    const Activity& copy = setting.sample.activities[call.activities[0]];
    if (copy.kind != GpuEventKind::copy_to_device || copy.bytes < smallest_batch_bytes) continue;
    if (copy.pageable) call.seconds = std::min(call.seconds, static_cast<double>(copy.bytes) / pinned_rate(setting));
    call.overlapped = true;
    bytes += static_cast<double>(copy.bytes);
    pageable |= copy.pageable;
    if (longest == nullptr || call.traced_seconds > longest->traced_seconds) longest = &call;
  }
  if (longest == nullptr) return std::nullopt;
  return Applied{.cause = Cause::transfers,
                 .title = fmt::format("Overlap the upload of {}", format_bytes(bytes)),
                 .advice = fmt::format(
                     "The GPU waits while its input is copied{}. Keep the data on the GPU if it fits. Otherwise, copy "
                     "the next batch from pinned memory on a second stream while this one is computed.",
                     pageable ? " from pageable memory, which is slow" : ""),
                 .code =
                     "with torch.cuda.stream(copy_stream):\n    next_batch = pinned_batch.to(\"cuda\", "
                     "non_blocking=True)\nstep(batch)\ntorch.cuda.current_stream().wait_stream(copy_stream)\nnext_"
                     "batch.record_stream(torch.cuda.current_stream())",
                 .place = longest->place()};
}

std::optional<Applied> capture_graph(const Setting& setting, Plan& plan) {
  const StepSample& sample = setting.sample;
  const auto eager = static_cast<std::size_t>(std::ranges::count(sample.activities, false, &Activity::in_graph));
  // Only what repeats can be captured.
  if (!sample.has_launches || 2 * eager < sample.activities.size() || eager < 4) return std::nullopt;
  // Where the trace does not show why the GPU waits, it does not show that launches are the reason either.
  if (exposure_of(sample).unaccounted_seconds() > policy::limited_above * sample.device.step.seconds)
    return std::nullopt;
  // A graph also lets a slow loader run beside the GPU, but loading ahead is the simpler way to that.
  Plan fed = plan;
  fed.prefetched = true;
  const double without_graph = replay(sample, fed);
  fed.graphed = true;
  if (replay(sample, fed) > (1 - policy::advise_above) * without_graph) return std::nullopt;
  plan.graphed = true;
  const auto waits = static_cast<std::size_t>(std::ranges::count_if(sample.host, &HostMove::blocks));
  Applied applied{.cause = Cause::launch_overhead,
                  .title = fmt::format("Replay {} as a CUDA graph", counted(eager, "launch", "launches")),
                  .advice =
                      "The CPU takes longer to launch the kernels than the GPU takes to run them. A CUDA graph records "
                      "the launches once and replays them with one call. It always reads the same tensors, so copy "
                      "each batch into them.",
                  .code =
                      "step()  # a few times, on a side stream, to warm up\ngraph = torch.cuda.CUDAGraph()\nwith "
                      "torch.cuda.graph(graph):\n    step()\n"
                      "inputs.copy_(batch); graph.replay()  # for each batch"};
  if (trains(plan)) applied.advice += " Give Adam `capturable=True`, and autocast `cache_enabled=False`.";
  if (waits > 1)
    applied.advice += fmt::format(
        " The step waits for the GPU {} times, as `.item()` does, and those calls must stay outside the graph.", waits);
  return applied;
}

}  // namespace truepeak::core
