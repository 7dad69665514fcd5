#include "core/subjects/step/timing/step_choice.hpp"

#include <algorithm>
#include <map>

#include "core/evidence/statistics.hpp"

namespace truepeak::core {
namespace {

// A program that generates text repeats its calls, but its step is one token. Even sampling picks that with an argmax,
// and the host then reads it.
std::optional<Periods> token_steps(const GpuTrace& gpu) {
  std::map<TextId, std::vector<double>> places;
  double place = 0;
  for (const GpuEvent& event : gpu.events) {
    if (!gpu.is_main(event)) continue;
    if (gpu.name_of(event).picks_the_largest) places[event.name].push_back(place);
    ++place;
  }
  if (places.empty()) return std::nullopt;
  const auto& [name, calls] =
      *std::ranges::max_element(places, {}, [](const auto& each) { return each.second.size(); });
  if (calls.size() <= fewest_steps) return std::nullopt;
  std::vector<double> lengths;
  for (std::size_t i = 1; i < calls.size(); ++i) lengths.push_back(calls[i] - calls[i - 1]);
  Periods periods =
      find_periods(gpu, StepPattern{gpu.trace.texts[name], 1, static_cast<std::uint64_t>(median(lengths))});
  if (periods.pattern && cover_of(gpu, periods.all) >= least_cover &&
      has_event(gpu, periods.all[periods.median], GpuEventKind::copy_to_host))
    return periods;
  return std::nullopt;
}

// Steps of many lengths are not alike, although their layers are, and so may be a few steps in a row. But each has the
// rarest kernel once, and nearly all the others.
std::optional<Periods> steps_of_any_length(const GpuTrace& gpu) {
  const auto counts_in = [&](const auto& events) {
    std::map<TextId, std::size_t> counts;
    for (const GpuEvent& event : events)
      if (gpu.is_main(event) && !does_products(gpu.name_of(event).role)) ++counts[event.name];
    return counts;
  };
  auto recurring = counts_in(gpu.events);
  std::erase_if(recurring, [](const auto& each) { return each.second <= fewest_steps; });
  if (recurring.size() < 2) return std::nullopt;
  const auto rarest = std::ranges::min_element(recurring, {}, [](const auto& each) { return each.second; });
  Periods periods = find_periods(gpu, StepPattern{gpu.trace.texts[rarest->first], 1, 0});
  const auto complete = std::ranges::count_if(periods.all, [&](const Period& period) {
    return static_cast<double>(counts_in(events_in(gpu, period)).size()) >=
           nearly_all * static_cast<double>(recurring.size());
  });
  if (periods.pattern && static_cast<double>(complete) >= nearly_all * static_cast<double>(periods.all.size()))
    return periods;
  return std::nullopt;
}

bool has_an_end(const GpuTrace& gpu, Period step) {
  return std::ranges::any_of(events_in(gpu, step), [&](const GpuEvent& event) { return ends_a_step(gpu, event); });
}

}  // namespace

Periods steps_in(const GpuTrace& gpu, const std::optional<StepPattern>& likely) {
  if (auto tokens = token_steps(gpu)) return *std::move(tokens);
  if (likely) {
    if (Periods periods = find_periods(gpu, *likely); periods.pattern) return periods;
  }
  Periods alike = find_periods(gpu, Search::in_steady_work);
  if (alike.pattern && alike.pattern->anchors == 1 && has_an_end(gpu, alike.all[alike.median])) return alike;
  auto unlike = steps_of_any_length(gpu);
  const bool is_better = unlike && has_an_end(gpu, unlike->all[unlike->median]);
  return is_better ? *std::move(unlike) : std::move(alike);
}

double cover_of(const GpuTrace& gpu, const std::vector<Period>& periods) {
  double covered = 0;
  for (const Period& period : periods) covered += static_cast<double>(events_in(gpu, period).size());
  // One more step has run than lies between the anchors.
  const auto count = static_cast<double>(periods.size());
  return covered * (count + 1) / count / static_cast<double>(gpu.events.size());
}

bool has_event(const GpuTrace& gpu, Period period, GpuEventKind kind) {
  return std::ranges::count(events_in(gpu, period), kind, &GpuEvent::kind) > 0;
}

}  // namespace truepeak::core
