// The charts of a profiled step.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/page/composing.hpp"
#include "report/summary/profile_summary.hpp"

namespace truepeak::report {
namespace {

using core::ProfiledOperation;
using core::ProfiledStep;

constexpr std::size_t most_lanes = 8;
// Of all operations' time. Shorter ones run at so low a rate that they would squeeze the others into a corner.
constexpr double least_weight = 0.0005;

std::string stretch_tip(const ProfiledStep& step, const core::Stretch& stretch) {
  std::string what = stretch.stream ? "work" : "idle";
  if (stretch.operation) {
    const ProfiledOperation& operation = step.operations.at(*stretch.operation);
    what = operation_title(operation.name, operation.shape);
  }
  return fmt::format("{}: {}{}{}", what, core::format_seconds(stretch.seconds), stretch.cause ? ", " : "",
                     stretch.cause ? id_of(*stretch.cause) : "");
}

std::vector<std::uint32_t> busiest_streams_first(const ProfiledStep& step) {
  std::map<std::uint32_t, double> busy;
  for (const core::Stretch& stretch : step.timeline) {
    if (stretch.stream) busy[*stretch.stream] += stretch.seconds;
  }
  std::vector<std::uint32_t> streams;
  for (const auto& [stream, seconds] : busy) streams.push_back(stream);
  std::ranges::stable_sort(streams, std::greater{}, [&](std::uint32_t stream) { return busy.at(stream); });
  return streams;
}

// The dots of a plot, with a series for each cause.
class OperationDots {
 public:
  explicit OperationDots(const ProfiledStep& step) {
    for (const ProfiledOperation& each : step.operations) all_seconds_ += each.seconds;
  }

  void add(const ProfiledOperation& operation, double x, double y, const std::string& rate) {
    const double weight = operation.seconds / all_seconds_;
    if (weight < least_weight) return;
    by_cause_[operation.cause].push_back(
        {.x = x,
         .y = y,
         .tip = fmt::format("{}: {} at {}", operation_title(operation.name, operation.shape),
                            core::format_seconds(operation.seconds), rate),
         .weight = weight});
    left = std::min(left, x);
    right = std::max(right, x);
  }

  [[nodiscard]] bool empty() const { return by_cause_.empty(); }

  void move_into(Plot& plot) {
    for (auto& [cause, points] : by_cause_) plot.series.push_back({"", Stroke::weights, std::move(points), cause});
  }

  double left = HUGE_VAL;
  double right = 0;

 private:
  double all_seconds_ = 0;
  std::map<std::optional<core::Cause>, std::vector<PlotPoint>> by_cause_;
};

double bandwidth_in(const ProfiledStep& step) {
  const auto memory = std::ranges::find(step.roofs, "memory", &core::Roof::id);
  return memory == step.roofs.end() ? 0 : memory->peak;
}

}  // namespace

Timeline step_timeline(const ProfiledStep& step) {
  const core::Scale scale = core::scale_for(core::Unit::seconds, step.seconds);
  Timeline timeline{.axis = {.title = fmt::format("{} from the start of the step", scale.name),
                             .reaches = step.seconds / scale.factor},
                    .caption =
                        "A stream is a queue of work on the GPU. Each piece of work has the colour of its "
                        "largest loss, and idle time has the colour of what the GPU waits for."};
  std::map<std::optional<std::uint32_t>, std::size_t> lane_of;
  for (const std::uint32_t stream : busiest_streams_first(step)) {
    if (timeline.lanes.size() < most_lanes) {
      timeline.lanes.push_back({fmt::format("stream {}", stream)});
    } else {
      timeline.lanes.back().name = "other streams";
    }
    lane_of[stream] = timeline.lanes.size() - 1;
  }
  if (step.timeline.empty()) return timeline;
  lane_of[std::nullopt] = timeline.lanes.size();
  timeline.lanes.push_back({"idle"});
  for (const core::Stretch& stretch : step.timeline) {
    // Idle time is never work that runs as it should.
    const auto cause = stretch.stream || stretch.cause ? stretch.cause : std::optional(core::Cause::unexplained);
    timeline.lanes[lane_of.at(stretch.stream)].spans.push_back({stretch.start / scale.factor,
                                                                (stretch.start + stretch.seconds) / scale.factor, cause,
                                                                stretch_tip(step, stretch)});
  }
  return timeline;
}

Plot step_roofline(const ProfiledStep& step) {
  OperationDots dots(step);
  for (const ProfiledOperation& each : step.operations) {
    const double flops = each.flops.value_or(0);
    const double bytes = each.bytes.value_or(0);
    if (flops < 1 || bytes < 1 || each.seconds <= 0) continue;
    dots.add(each, flops / bytes, flops / each.seconds / core::tera,
             core::format_quantity(flops / each.seconds, core::Metric::fp32));
  }
  const double bandwidth = bandwidth_in(step);
  if (dots.empty() || bandwidth == 0) return {};
  Roofs roofs;
  for (const core::Roof& roof : step.roofs) {
    if (const auto metric = core::from_id<core::Metric>(roof.id)) roofs[roof.peak].insert(format_of(*metric));
  }
  Plot plot = under_roofs(roofs, bandwidth, dots.left, dots.right);
  plot.caption =
      "Each dot is a multiply, a convolution or an attention, and its area shows its time. The shortest are left "
      "out. " +
      plot.caption;
  dots.move_into(plot);
  return plot;
}

Plot step_traffic(const ProfiledStep& step) {
  OperationDots dots(step);
  for (const ProfiledOperation& each : step.operations) {
    const double bytes = each.bytes.value_or(0);
    if (each.kind != core::OperationKind::memory || bytes < 1 || each.seconds <= 0 || each.calls == 0) continue;
    dots.add(each, bytes / static_cast<double>(each.calls), bytes / each.seconds / core::giga,
             core::format_quantity(bytes / each.seconds, core::Metric::memory_read));
  }
  const double bandwidth = bandwidth_in(step) / core::giga;
  if (dots.empty() || bandwidth == 0) return {};
  Plot plot{.x = {"memory traffic of one call (logarithmic)", Spacing::bytes},
            .y = {"GB/s"},
            .series = {{"peak " + core::format_number(bandwidth),
                        Stroke::guide,
                        {{dots.left / 2, bandwidth}, {dots.right * 4, bandwidth}}}},
            .low = true,
            .caption =
                "These operations do little arithmetic, so the memory's bandwidth is their limit. Small calls "
                "cannot reach it, and data that stays in the cache can pass it."};
  dots.move_into(plot);
  return plot;
}

}  // namespace truepeak::report
