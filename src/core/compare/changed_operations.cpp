// Finds each operation of a step again in a later one.

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "core/base/text.hpp"
#include "core/compare/profiles.hpp"

namespace truepeak::core::compare {
namespace {

// A single kernel's time varies more than a step's. A smaller share of the step is not worth a row.
constexpr double operation_noise = 0.05;
constexpr double least_share_of_step = 0.001;
// Looking for a changed shape takes quadratic time, and only the longest operations are read.
constexpr std::size_t most_reshaped = 500;

std::vector<double> sizes_in(std::string shape) {
  std::ranges::replace_if(
      shape, [](char letter) { return letter < '0' || letter > '9'; }, ' ');
  std::vector<double> sizes;
  for (const std::string_view digits : split(shape, ' ')) {
    if (const auto size = parse_number<std::uint64_t>(digits)) sizes.push_back(static_cast<double>(*size));
  }
  return sizes;
}

// How far apart two shapes are. Nothing if most of their sizes differ, for then it is other work. A trace without
// shapes may have run any.
std::optional<double> distance_between(const std::vector<double>& one, const std::vector<double>& other) {
  if (one.empty() != other.empty()) return HUGE_VAL;
  if (one.size() != other.size()) return std::nullopt;
  double distance = 0;
  std::size_t differing = 0;
  for (std::size_t index = 0; index < one.size(); ++index) {
    distance += std::abs(std::log1p(one[index]) - std::log1p(other[index]));
    if (one[index] != other[index]) ++differing;
  }
  return differing <= std::max<std::size_t>(1, one.size() / 2) ? std::optional(distance) : std::nullopt;
}

// By name, shape and format. The longest come first.
std::vector<OperationChange> matched_exactly(const ProfiledStep& before, const ProfiledStep& after) {
  std::map<std::tuple<std::string, std::string, std::string>, OperationChange> by_work;
  for (const auto& [step, side] : {std::pair{&before, &OperationChange::before}, {&after, &OperationChange::after}}) {
    for (const ProfiledOperation& each : step->operations) {
      OperationChange& change = by_work[{each.name, each.shape, each.format}];
      change.name = each.name;
      OperationSide sum = (change.*side).value_or(OperationSide{each.shape, each.format});
      sum.calls += each.calls;
      sum.seconds += each.seconds;
      change.*side = std::move(sum);
    }
  }
  std::vector<OperationChange> all;
  for (auto& [work, change] : by_work) all.push_back(std::move(change));
  std::ranges::stable_sort(all, std::greater{}, [](const OperationChange& each) { return std::abs(each.added()); });
  return all;
}

// Joins one that is gone with a new one of its name, nearest shapes first. What is left of the new one has no side.
void join_reshaped(std::vector<OperationChange>& all) {
  std::vector<std::pair<OperationChange*, std::vector<double>>> gone;
  std::vector<std::pair<OperationChange*, std::vector<double>>> added;
  for (OperationChange& each : all) {
    if (each.before && !each.after && gone.size() < most_reshaped)
      gone.emplace_back(&each, sizes_in(each.before->shape));
    if (each.after && !each.before && added.size() < most_reshaped)
      added.emplace_back(&each, sizes_in(each.after->shape));
  }
  std::multimap<double, std::pair<OperationChange*, OperationChange*>> pairs;
  for (const auto& [old, old_sizes] : gone) {
    for (const auto& [now, sizes] : added) {
      if (old->name != now->name) continue;
      if (const auto distance = distance_between(old_sizes, sizes)) pairs.emplace(*distance, std::pair{old, now});
    }
  }
  for (const auto& [distance, pair] : pairs) {
    if (!pair.first->after) pair.first->after.swap(pair.second->after);
  }
}

}  // namespace

std::vector<OperationChange> changed_operations(const ProfiledStep& before, const ProfiledStep& after) {
  std::vector<OperationChange> all = matched_exactly(before, after);
  join_reshaped(all);
  const double least = least_share_of_step * std::max(before.unprofiled_seconds, after.unprofiled_seconds);
  std::erase_if(all, [&](const OperationChange& each) {
    if (!each.before || !each.after) return !each.before && !each.after;
    return each.before->shape == each.after->shape && each.before->format == each.after->format &&
           std::abs(each.added()) < std::max(least, operation_noise * each.before->seconds);
  });
  std::ranges::stable_sort(all, std::greater{}, [](const OperationChange& each) { return std::abs(each.added()); });
  return all;
}

}  // namespace truepeak::core::compare
