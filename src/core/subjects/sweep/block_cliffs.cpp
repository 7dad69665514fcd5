#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/catalog/granules.hpp"
#include "core/subjects/sweep/swept.hpp"

namespace truepeak::core {
namespace {

constexpr int threads_in_a_sector = 32 / access_bytes;
constexpr int threads_in_a_line = Alignment::whole_line / access_bytes;
// The share of the best rate at which blocks are large enough.
constexpr double block_knee_at = 0.8;
constexpr double least_block_cliff = 0.025;
// A sawtooth needs so many pairs of blocks, whose median loses this much.
constexpr std::size_t fewest_pairs = 6;
constexpr double least_ripple = 0.02;
// A sweep has about every size of block if its mean step is smaller.
constexpr double dense_below = 1.1;

// Blocks are slower where they are not a multiple of `granule`, as those that are `less` smaller than one show.
struct Ripple {
  int granule;
  int less;
  Mechanism mechanism;
  const char* title;
  const char* why;
};

constexpr Ripple ripples[] = {
    {warp_threads, 2 * threads_in_a_line, Mechanism::partial_warp, "a partial warp", "their last warp is not full"},
    {2 * threads_in_a_line, threads_in_a_line, Mechanism::split_lines, "warps split pairs of cache lines",
     "their warps' data does not start at a multiple of 256 bytes"},
    {threads_in_a_line, threads_in_a_line / 2, Mechanism::split_lines, "warps split cache lines",
     "their warps' data starts in the middle of a cache line of 128 bytes"},
    {threads_in_a_sector, 1, Mechanism::partial_sectors, "partial sectors",
     "their warps' data starts in the middle of a memory sector of 32 bytes"}};

int block_at(const Swept& swept, std::size_t point) { return static_cast<int>(swept.curve[point].at); }
double blocks_at(const Swept& swept, std::size_t point) { return swept.detail(point, "blocks_per_sm").value_or(1); }
double resident_at(const Swept& swept, std::size_t point) { return blocks_at(swept, point) * swept.curve[point].at; }

std::optional<Cliff> small_block_knee(const Swept& swept) {
  auto knee = swept.knee_at(block_knee_at);
  if (!knee) return std::nullopt;
  knee->position = knee->after.at;
  knee->evidence = "the rate reaches 80% of its best here";
  const std::size_t reached = swept.point_at(knee->after.at);
  const double gain = std::log(knee->after.value / swept.curve.front().speed);
  if (swept.detail(0, "most_blocks_per_sm") == blocks_at(swept, 0) &&
      accounts_for(std::log(resident_at(swept, reached) / resident_at(swept, 0)), gain)) {
    name_cliff(
        *knee, Mechanism::few_threads, "too few threads on each SM",
        fmt::format("{}, with {:.0f} threads on each SM. An SM holds at most {:.0f} blocks, however small they are",
                    knee->evidence, resident_at(swept, reached), blocks_at(swept, 0)));
  }
  return knee;
}

// A ripple can move the place that was found by a point or two.
Fall nearest_step(const Swept& swept, Fall found, std::size_t reach) {
  for (std::size_t after = found.after - reach; after <= found.after + reach; ++after) {
    if (blocks_at(swept, after) < blocks_at(swept, after - 1) || block_at(swept, after) % warp_threads == 1)
      return {after - 1, after};
  }
  return found;
}

// Fewer threads cannot be the cause if some other block reaches the rate with no more of them.
bool threads_suffice(const Swept& swept, Fall fall) {
  for (std::size_t point = 0; point < swept.curve.size(); ++point) {
    if (resident_at(swept, point) <= resident_at(swept, fall.after) &&
        swept.loss({fall.before, point}) < swept.loss(fall) / 3)
      return true;
  }
  return false;
}

Cliff block_cliff(const Swept& swept, Fall fall) {
  Cliff cliff = swept.cliff_at(fall);
  const int block = block_at(swept, fall.after);
  const int warps = (block + warp_threads - 1) / warp_threads;
  // The very first point after may be misaligned too, so the loss to account for is that of the next aligned one.
  const std::size_t aligned = fall.before + threads_in_a_line;
  const bool has_aligned =
      aligned < swept.curve.size() && block_at(swept, aligned) == block_at(swept, fall.before) + threads_in_a_line;
  const Fall like_with_like{fall.before, has_aligned ? aligned : fall.after};
  const double fewer = std::log(resident_at(swept, fall.before) / resident_at(swept, fall.after));
  if (fewer > 0 && accounts_for(fewer, swept.loss(like_with_like)) && !threads_suffice(swept, like_with_like)) {
    const std::string partial =
        block % warp_threads == 0
            ? ""
            : fmt::format("a partial warp counts as a whole one, so a block of {} needs {} warps. As a result, ", block,
                          warps);
    name_cliff(
        cliff, Mechanism::few_threads, "fewer threads on each SM",
        fmt::format("{}an SM holds {:.0f} such blocks instead of {:.0f}, which is {:.0f} threads instead of {:.0f}",
                    partial, blocks_at(swept, fall.after), blocks_at(swept, fall.before),
                    resident_at(swept, fall.after), resident_at(swept, fall.before)));
  }
  const std::size_t filled = swept.point_at(warps * warp_threads);
  if (block % warp_threads == 1 && block_at(swept, filled) == warps * warp_threads &&
      swept.loss({fall.before, filled}) < swept.loss(fall) / 3) {
    name_cliff(cliff, Mechanism::partial_warp, "a nearly empty warp",
               fmt::format("a block of {} needs {} warps, and the last has one thread. The rate is back once that "
                           "warp is full, at {}",
                           block, warps, warps * warp_threads));
  }
  return cliff;
}

// Compares each multiple of the granule with the smaller block, which has as many warps and as many blocks on an SM. A
// loss that nearly all pairs share is a sawtooth, and the pair with the median loss stands for it.
std::optional<Cliff> sawtooth_of(const Swept& swept, const Ripple& ripple) {
  std::multimap<double, Fall> pairs;
  for (std::size_t whole = 0; whole < swept.curve.size(); ++whole) {
    const int block = block_at(swept, whole);
    const Fall pair{whole, swept.point_at(block - ripple.less)};
    if (block % ripple.granule != 0 || block_at(swept, pair.after) != block - ripple.less) continue;
    // Idle lanes are what a partial warp costs; for alignment they must be left out.
    const double by_lanes = std::log(swept.curve[whole].at / swept.curve[pair.after].at);
    pairs.emplace(swept.loss(pair) - (ripple.granule == warp_threads ? 0 : by_lanes), pair);
  }
  if (pairs.size() < fewest_pairs) return std::nullopt;
  const double lower_quartile = std::next(pairs.begin(), std::ssize(pairs) / 4)->first;
  const auto [usual_loss, usual] = *std::next(pairs.begin(), std::ssize(pairs) / 2);
  if (usual_loss < least_ripple || lower_quartile <= 0) return std::nullopt;
  Cliff cliff{.kind = CliffKind::sawtooth,
              .position = swept.curve[usual.after].at,
              .before = swept.spot(usual.before),
              .after = swept.spot(usual.after)};
  for (const auto& [loss, pair] : pairs) {
    if (loss >= least_ripple) cliff.teeth.push_back(swept.curve[pair.after].at);
  }
  std::ranges::sort(cliff.teeth);
  name_cliff(cliff, ripple.mechanism, ripple.title,
             fmt::format("blocks that are not a multiple of {} threads are slower than the next multiple, because {}",
                         ripple.granule, ripple.why));
  return cliff;
}

}  // namespace

std::vector<Cliff> block_cliffs(const Swept& swept) {
  std::vector<Cliff> cliffs;
  if (const auto knee = small_block_knee(swept)) cliffs.push_back(*knee);
  const bool dense =
      swept.curve.back().at - swept.curve.front().at < dense_below * static_cast<double>(swept.curve.size());
  for (const Fall fall : level_falls(swept.curve, dense ? threads_in_a_line : 1, least_block_cliff))
    cliffs.push_back(block_cliff(swept, nearest_step(swept, fall, dense ? 3 : 0)));
  for (const Ripple& ripple : ripples) {
    if (const auto sawtooth = sawtooth_of(swept, ripple)) cliffs.push_back(*sawtooth);
  }
  return cliffs;
}

}  // namespace truepeak::core
