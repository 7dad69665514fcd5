#include "core/subjects/step/reading/periods.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/base/text.hpp"

namespace truepeak::core {
namespace {

constexpr std::uint32_t unread = std::numeric_limits<std::uint32_t>::max();
// Steps differ a little, as when a library picks other kernels for a batch of another length.
constexpr double alike_from = 0.8;
// Each is checked against the whole trace, and a step has few kernels that are rare.
constexpr std::size_t most_anchors = 48;
constexpr std::size_t most_comparisons = 12'000'000;
constexpr std::size_t most_calls_a_step = 4;  // of the rarest kernel
// A later candidate is preferred only if it covers this much more of the trace.
constexpr double better_cover_from = 1.35;
constexpr double better_cover_of_steady_work_from = 1.04;
constexpr double fully_launched_from = 0.95;

using Indices = std::vector<std::uint32_t>;

Indices main_events(const GpuTrace& gpu) {
  Indices found;
  for (std::uint32_t i = 0; const GpuEvent& event : gpu.events) {
    if (gpu.is_main(event)) found.push_back(i);
    ++i;
  }
  return found;
}

std::vector<Period> marked_periods(const GpuTrace& gpu, const Indices& main) {
  std::vector<const HostEvent*> marks;
  for (const HostEvent& event : gpu.trace.host) {
    if (event.kind == HostEventKind::annotation && gpu.trace.texts.at(event.name).starts_with("ProfilerStep"))
      marks.push_back(&event);
  }
  std::ranges::sort(marks, {}, &HostEvent::start);
  struct Launched {
    std::size_t first = 0, last = 0, count = 0;
  };
  std::vector<Launched> launched(marks.size());
  for (std::size_t i = 0; i < main.size(); ++i) {
    const HostEvent* launch = gpu.launch_of(gpu.events[main[i]]);
    if (launch == nullptr) continue;
    const auto after = std::ranges::upper_bound(marks, launch->start, {}, &HostEvent::start);
    if (after == marks.begin() || launch->start > (*std::prev(after))->end) continue;
    Launched& step = launched[static_cast<std::size_t>(after - marks.begin()) - 1];
    step = {step.count > 0 ? step.first : i, i, step.count + 1};
  }
  // A last mark with few kernels is the stump that a profiler leaves when it stops.
  std::size_t fewest = SIZE_MAX;
  for (const Launched& step : launched)
    if (step.count > 0 && &step != &launched.back()) fewest = std::min(fewest, step.count);
  if (fewest != SIZE_MAX && 2 * launched.back().count < fewest) launched.back().count = 0;
  std::vector<Period> periods;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const auto [first, last, count] = launched[i];
    if (count == 0) continue;
    Nanoseconds from = std::min(marks[i]->start, gpu.events[main[first]].start);
    if (first > 0) from = gpu.events[main[i > 0 && launched[i - 1].count > 0 ? launched[i - 1].last : first - 1]].end;
    if (gpu.events[main[last]].end > from) periods.push_back({from, gpu.events[main[last]].end, marks[i]});
  }
  return periods;
}

// The stretches from one call of a kernel to its next, where they are alike.
struct Repeats {
  std::vector<std::pair<std::size_t, std::size_t>> stretches;  // among the main stream's events
  std::size_t covered = 0;
  std::size_t every = 1;  // of the anchor's calls
};

double likeness(std::span<const TextId> one, std::span<const TextId> other) {
  if (std::ranges::equal(one, other)) return 1;
  const auto [shorter, longer] = std::minmax({one.size(), other.size()});
  if (static_cast<double>(shorter) < alike_from * static_cast<double>(longer)) return 0;
  // Pairs of neighbours, since a long stretch of any work has much the same kernels.
  const auto pair_at = [](std::span<const TextId> names, std::size_t i) {
    return std::uint64_t{names[i]} * unread + names[(i + 1) % names.size()];
  };
  std::unordered_map<std::uint64_t, int> left;
  for (std::size_t i = 0; i < one.size(); ++i) ++left[pair_at(one, i)];
  double shared = 0;
  for (std::size_t i = 0; i < other.size(); ++i) shared += left[pair_at(other, i)]-- > 0 ? 1 : 0;
  return shared / static_cast<double>(longer);
}

// Over how many kernels around them two places agree.
std::size_t agreement(std::span<const TextId> names, std::size_t one, std::size_t other) {
  std::size_t after = 0;
  std::size_t before = 0;
  while (other + after < names.size() && names[one + after] == names[other + after]) ++after;
  while (before < one && names[one - before - 1] == names[other - before - 1]) ++before;
  return before + after;
}

// `every` is the number of the anchor's calls in one step.
Repeats repeats_of(std::span<const TextId> names, const Indices& calls, std::size_t every) {
  Repeats repeats{.every = every};
  std::vector<std::span<const TextId>> stretches;
  for (std::size_t i = 0; i + every < calls.size(); i += every)
    stretches.push_back(names.subspan(calls[i], calls[i + every] - calls[i]));
  bool like_the_last = false;
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    const std::size_t from = calls[i * every];
    const std::size_t length = stretches[i].size();
    // Two steps make only one stretch, with the rest of them on its two sides.
    const bool like_the_next =
        stretches.size() == 1
            ? static_cast<double>(agreement(names, from, from + length)) >= alike_from * static_cast<double>(length)
            : i + 1 < stretches.size() && likeness(stretches[i], stretches[i + 1]) >= alike_from;
    if (like_the_next || like_the_last) {
      repeats.stretches.emplace_back(from, from + length);
      repeats.covered += length;
    }
    like_the_last = like_the_next;
  }
  return repeats;
}

// Several steps in a row repeat too.
bool repeats_within(std::span<const TextId> stretch) {
  for (std::size_t parts = 2; parts <= most_calls_a_step; ++parts) {
    if (stretch.size() % parts == 0 && std::ranges::equal(stretch.subspan(stretch.size() / parts),
                                                          stretch.first(stretch.size() - stretch.size() / parts)))
      return true;
  }
  return false;
}

// In a step, the range of a layer comes again with the same number.
bool are_layers(const GpuTrace& gpu, Nanoseconds from, Nanoseconds to) {
  std::set<TextId> inside;
  std::set<TextId> beside;
  for (const HostEvent& event : gpu.trace.host) {
    if (event.kind != HostEventKind::annotation || event.start < from - (to - from) || event.start >= to + (to - from))
      continue;
    if (has_any(lower_case(gpu.trace.texts[event.name]), {"layer", "block"}))
      (event.start >= from && event.start < to ? inside : beside).insert(event.name);
  }
  return !beside.empty() && !std::ranges::includes(beside, inside);
}

// The layers of a model repeat too. A step also has a copy, an optimizer or a graph, or else nothing but steps ran.
bool is_a_step(const GpuTrace& gpu, const Indices& main, const Repeats& repeats) {
  const auto launched = [&](std::size_t place) { return gpu.launch_of(gpu.events[main[place]]); };
  const auto stretch = std::find_if(
      repeats.stretches.begin() + std::ssize(repeats.stretches) / 2, repeats.stretches.end(),
      [&](const auto& each) { return launched(each.first) != nullptr && launched(each.second) != nullptr; });
  const bool has_launches = stretch != repeats.stretches.end();
  const auto [from, to] = has_launches ? *stretch : repeats.stretches[repeats.stretches.size() / 2];
  if (has_launches && are_layers(gpu, launched(from)->start, launched(to)->start)) return false;
  const auto events = events_in(gpu, {gpu.events[main[from]].start, gpu.events[main[to]].start});
  std::unordered_set<TextId> inside;
  for (const GpuEvent& event : events) inside.insert(event.name);
  if (inside.size() == gpu.names.size()) return true;
  if (4 * repeats.covered < main.size()) return false;
  const auto ends = [&](const GpuEvent& event) { return ends_a_step(gpu, event); };
  if (repeats.stretches.size() >
          most_layers * (1 + static_cast<std::size_t>(std::ranges::count_if(gpu.events, ends))) &&
      static_cast<double>(repeats.covered) > alike_from * static_cast<double>(main.size()))
    return true;
  if (std::ranges::any_of(events, ends)) return true;
  if (!has_launches) return false;
  const Period launching{launched(from)->start, launched(to)->start};
  return std::ranges::any_of(gpu.trace.host, [&](const HostEvent& event) {
    return event.start > launching.from && event.start <= launching.to && event.kind != HostEventKind::operation &&
           has_any(gpu.trace.texts.at(event.name), {"Synchronize", "GraphLaunch", "Optimizer.step"});
  });
}

// The rarest kernels first, and those of multiplies last. The kernels that set a program up can be as rare as those of
// a step, and run before them, so both the first and the last to appear are taken.
std::vector<Indices> anchors_in(std::span<const TextId> names, std::span<const TextId> kinds) {
  std::unordered_map<TextId, Indices> calls;
  for (std::uint32_t i = 0; i < names.size(); ++i) calls[names[i]].push_back(i);
  std::map<std::pair<bool, std::size_t>, std::map<std::uint32_t, const Indices*>> by_count;
  for (const auto& [name, places] : calls)
    if (places.size() > 1) by_count[{name != kinds[places.front()], places.size()}][places.front()] = &places;
  std::vector<Indices> anchors;
  for (const auto& [count, by_first_call] : by_count) {
    if (anchors.size() >= std::clamp(most_comparisons / names.size(), std::size_t{4}, most_anchors)) break;
    anchors.push_back(*by_first_call.begin()->second);
    if (by_first_call.size() > 1) anchors.push_back(*by_first_call.rbegin()->second);
  }
  return anchors;
}

// Libraries pick a multiply's kernel by its shape, which may change from batch to batch.
std::vector<TextId> kinds_of(const GpuTrace& gpu, const Indices& main) {
  std::vector<TextId> kinds;
  for (const std::uint32_t index : main) {
    const KernelRole role = gpu.name_of(gpu.events[index]).role;
    kinds.push_back(does_products(role) ? unread - 1 - static_cast<TextId>(role) : gpu.events[index].name);
  }
  return kinds;
}

Repeats best_repeats(const GpuTrace& gpu, const Indices& main, Search search) {
  std::vector<TextId> names;
  for (const std::uint32_t index : main) names.push_back(gpu.events[index].name);
  const std::vector<TextId> kinds = kinds_of(gpu, main);
  Repeats best;
  double to_beat = 0;
  for (const Indices& anchor : anchors_in(names, kinds)) {
    for (std::size_t every = 1; every <= most_calls_a_step && to_beat < static_cast<double>(names.size()); ++every) {
      Repeats repeats = repeats_of(kinds, anchor, every);
      if (repeats.stretches.empty()) continue;
      const auto [from, to] = repeats.stretches[repeats.stretches.size() / 2];
      // One more step has run than there are stretches, with its ends on both sides of them. Steady work was cut off at
      // any place, so it may have nearly a whole one on each side.
      const std::size_t sides = std::min(repeats.stretches.front().first, to - from) +
                                std::min(names.size() - repeats.stretches.back().second, to - from);
      const auto cover = static_cast<double>(
          std::min(names.size(), repeats.covered + (search == Search::in_a_trace ? to - from : sides)));
      if (cover <= to_beat || repeats_within(std::span(names).subspan(from, to - from)) ||
          !is_a_step(gpu, main, repeats))
        continue;
      best = std::move(repeats);
      to_beat = (search == Search::in_a_trace ? better_cover_from : better_cover_of_steady_work_from) * cover;
    }
  }
  return best;
}

// The first kernels after each update of the weights.
Indices after_the_optimizer(const GpuTrace& gpu, const Indices& main) {
  std::vector<Nanoseconds> ends;
  for (const HostEvent& event : gpu.trace.host)
    if (event.kind == HostEventKind::annotation && gpu.trace.texts[event.name].starts_with("Optimizer.step"))
      ends.push_back(event.end);
  std::ranges::sort(ends);
  Indices places;
  auto next = ends.begin();
  for (std::uint32_t i = 0; i < main.size() && next != ends.end(); ++i) {
    const HostEvent* launch = gpu.launch_of(gpu.events[main[i]]);
    if (launch == nullptr || launch->start < *next) continue;
    places.push_back(i);
    next = std::ranges::upper_bound(ends, launch->start);
  }
  return places;
}

Repeats cut_at(const Indices& places, std::size_t every) {
  Repeats repeats{.every = every};
  for (std::size_t i = 0; every < places.size() - i; i += every)
    repeats.stretches.emplace_back(places[i], places[i + every]);
  return repeats;
}

// A step is best cut where the forward pass starts. Two profilers may spell the anchor differently, so any steps of the
// same length will do in the end.
Repeats repeats_like(const GpuTrace& gpu, const Indices& main, const StepPattern& known) {
  const auto of_its_length = [&](Repeats repeats) {
    std::erase_if(repeats.stretches, [&](const auto& stretch) {
      const auto [shorter, longer] = std::minmax<std::uint64_t>({stretch.second - stretch.first, known.events});
      return known.events != 0 && static_cast<double>(shorter) < alike_from * static_cast<double>(longer);
    });
    return repeats;
  };
  if (Repeats updates = of_its_length(cut_at(after_the_optimizer(gpu, main), 1));
      known.events != 0 && !updates.stretches.empty())
    return updates;
  const auto anchor = std::ranges::find(gpu.names, known.anchor, &KernelName::full) - gpu.names.begin();
  Indices calls;
  for (std::uint32_t i = 0; i < main.size(); ++i)
    if (std::cmp_equal(gpu.name_index(gpu.events[main[i]]), anchor)) calls.push_back(i);
  return of_its_length(calls.empty() && known.events != 0 ? best_repeats(gpu, main, Search::in_a_trace)
                                                          : cut_at(calls, std::max<std::size_t>(known.anchors, 1)));
}

Periods repeating_periods(const GpuTrace& gpu, const Indices& main, Repeats repeats) {
  auto& [stretches, covered, every] = repeats;
  Periods periods{StepSource::repeating};
  if (stretches.empty()) return periods;
  const auto [start, end] = stretches[stretches.size() / 2];
  periods.pattern = {gpu.name_of(gpu.events[main[start]]).full, every, end - start};
  // The last step has no next call of the anchor to end it.
  const auto [last_from, last_to] = stretches.back();
  const auto alike = [&](std::uint32_t one, std::uint32_t other) {
    return gpu.events[one].name == gpu.events[other].name;
  };
  const std::size_t length = last_to - last_from;
  if (last_to + length <= main.size() &&
      std::ranges::equal(std::span(main).subspan(last_from, length), std::span(main).subspan(last_to, length), alike))
    stretches.emplace_back(last_to, last_to + length);
  for (const auto& [from, to] : stretches) {
    // A step that opens the trace has no kernel before it, so it is cut one kernel later.
    if (from == 0 && stretches.size() > 1) continue;
    const std::size_t back = from == 0 ? 0 : 1;
    const Period period{gpu.events[main[from - back]].end, gpu.events[main[to - back]].end};
    if (period.to > period.from) periods.all.push_back(period);
  }
  return periods;
}

double share_with_launches(const GpuTrace& gpu, Period period) {
  const auto events = events_in(gpu, period);
  const auto launched =
      std::ranges::count_if(events, [&](const GpuEvent& event) { return gpu.launch_of(event) != nullptr; });
  // Without the launch before its own, the host's part of the step is incomplete too.
  const bool has_start = events.begin() != gpu.events.begin() && gpu.launch_of(*std::prev(events.begin())) != nullptr;
  return static_cast<double>(launched) / std::max(1.0, static_cast<double>(events.size())) / (has_start ? 1 : 2);
}

Periods with_its_median(const GpuTrace& gpu, Periods periods) {
  std::erase_if(periods.all, [&](const Period& period) {
    return std::cmp_greater(events_in(gpu, period).size(), most_events_a_step);
  });
  if (periods.all.empty()) return whole_trace(gpu);
  // Of two middle steps the shorter is taken, because a disturbance only ever adds time.
  std::vector<std::size_t> order(periods.all.size());
  std::iota(order.begin(), order.end(), 0);
  // The first steps lack their launches if the host ran ahead of the GPU when the recording began.
  if (periods.source == StepSource::repeating) {
    std::vector<double> shares;
    for (const Period& period : periods.all) shares.push_back(share_with_launches(gpu, period));
    const double most = std::ranges::max(shares);
    std::erase_if(order, [&](std::size_t i) { return shares[i] < fully_launched_from * most; });
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return periods.all[i].to - periods.all[i].from; });
  periods.median = order[(order.size() - 1) / 2];
  return periods;
}

}  // namespace

GpuTrace::GpuTrace(const Trace& whole, const TracedGpu& gpu)
    : trace(whole), events(gpu.events), name_of_text_(whole.texts.size(), unread) {
  std::map<std::uint32_t, std::pair<Nanoseconds, Nanoseconds>> time_on_stream;  // computing, and in all
  for (const GpuEvent& event : events) {
    if (name_of_text_.at(event.name) == unread) {
      name_of_text_[event.name] = static_cast<std::uint32_t>(names.size());
      const std::string& name = trace.texts[event.name];
      names.push_back(event.kind == GpuEventKind::kernel ? read_kernel_name(name)
                                                         : KernelName{name, name, KernelRole::copy});
    }
    const KernelRole role = name_of(event).role;
    auto& [computing, all] = time_on_stream[event.stream];
    if (role != KernelRole::copy && role != KernelRole::communication) computing += event.end - event.start;
    all += event.end - event.start;
  }
  main_stream_ = std::ranges::max_element(time_on_stream, {}, [](const auto& each) { return each.second; })->first;
  for (std::uint32_t i = 0; const HostEvent& event : trace.host) {
    if (event.kind == HostEventKind::cuda_call && event.id != 0) calls_.emplace_back(event.id, i);
    ++i;
  }
  std::ranges::sort(calls_);
}

const HostEvent* GpuTrace::launch_of(const GpuEvent& event) const {
  const auto call = std::ranges::lower_bound(calls_, std::pair{event.correlation, 0U});
  return call != calls_.end() && call->first == event.correlation ? &trace.host[call->second] : nullptr;
}

Events events_in(const GpuTrace& gpu, Period period) {
  return {std::ranges::lower_bound(gpu.events, period.from, {}, &GpuEvent::start),
          std::ranges::lower_bound(gpu.events, period.to, {}, &GpuEvent::start)};
}

bool ends_a_step(const GpuTrace& gpu, const GpuEvent& event) {
  return event.kind == GpuEventKind::copy_to_device || event.kind == GpuEventKind::copy_to_host ||
         gpu.name_of(event).role == KernelRole::lists;
}

Periods whole_trace(const GpuTrace& gpu) {
  const Events last{gpu.events.end() - static_cast<std::ptrdiff_t>(std::min(gpu.events.size(), most_events_a_step)),
                    gpu.events.end()};
  const Nanoseconds start = last.front().start;
  return {StepSource::whole, {{start, std::max(std::ranges::max(last, {}, &GpuEvent::end).end, start + 1)}}};
}

Periods find_periods(const GpuTrace& gpu, Search search) {
  const Indices main = main_events(gpu);
  Periods marked = with_its_median(gpu, {StepSource::marked, marked_periods(gpu, main)});
  if (marked.source == StepSource::marked) return marked;
  return with_its_median(gpu, repeating_periods(gpu, main, best_repeats(gpu, main, search)));
}

Periods find_periods(const GpuTrace& gpu, const StepPattern& known) {
  const Indices main = main_events(gpu);
  Periods periods = with_its_median(gpu, repeating_periods(gpu, main, repeats_like(gpu, main, known)));
  if (periods.pattern && known.events == 0) periods.pattern->events = 0;
  return periods;
}

}  // namespace truepeak::core
