#include "core/models/usual_clock.hpp"

#include <algorithm>
#include <cmath>

#include "core/catalog/typical.hpp"

namespace truepeak::core {
namespace {

// On H100 and A100 boards, multiplies of constants run up to this much faster than those of random numbers.
constexpr double most_from_constant_data = 1.19;

// An H100's multiplies run at 1612 MHz for the first 10 ms, and at 1379 once the power limit holds them.
constexpr double burst_gain = 1.17;
// Ten timed runs of this length end before the power controller acts.
constexpr double longest_burst_run_seconds = 1e-3;

// Fitted to the multiplies in the programs of bench/profile/fitting.py, on an H100.
constexpr double most_gain_in_mixed_work = 1.215;
constexpr double mixed_work_light_below = 0.32;
constexpr double mixed_work_heavy_from = 0.7;

// A clock this far above the usual one is doubted, unless the board draws at least this share of its power limit.
constexpr double doubtful_clock_above = 1.2;
constexpr double power_vouches_from = 0.95;

// From 0 for work that leaves power to spare to 1 for a large tensor multiply. On Hopper boards the clock starts to
// fall once the tensor cores work for a third of the time, and has settled at two thirds.
double heaviness(const Evidence& e) {
  if (e.any_work) return 1;
  const double busy = e.timing ? e.timing->arithmetic_seconds / e.timing->total_seconds : 1;
  const double weight = has_tensor_rating(e.metric) ? 1 : e.metric == Metric::tensor_fp64 ? 0.5 : 0;
  return weight * std::clamp(3 * busy - 1, 0.0, 1.0);
}

}  // namespace

double power_limit_kept(const Evidence& e) {
  const auto usual = full_power_limit_w(e);
  if (!e.conditions.power_limit_w || !usual || *usual <= 0) return 1;
  return std::min(*e.conditions.power_limit_w / *usual, 1.0);
}

bool has_a_lowered_limit(const Evidence& e) {
  // Below this, the limit costs heavy work over 10%.
  constexpr double well_below = 0.8;
  return power_limit_kept(e) < well_below;
}

bool held_by_a_lowered_limit(const Evidence& e) {
  return has_a_lowered_limit(e) && e.conditions.flagged(Reason::power_cap);
}

// Voltage falls with the clock, so the clock goes roughly with the square root of the power. Far down, a server board's
// voltage is at its floor and its memory takes much of what is left: an H200 at 29% of its power holds a third of its
// clock.
double clock_share_at(const Board& board, double power_share) {
  constexpr double knee = 0.5;
  constexpr double idle = 0.1;
  if (board.segment != Segment::data_centre || power_share >= knee) return std::sqrt(power_share);
  return std::max(power_share, std::sqrt(knee) * (power_share - idle) / (knee - idle));
}

double clock_share_beside_memory(const Board& board, double power_share) {
  // An estimate, by which an RTX 3090 at 230 W holds two thirds of its clock.
  constexpr double taken_by_memory = 0.4;
  constexpr double least_for_sms = 0.05;
  return clock_share_at(board, std::max(least_for_sms, (power_share - taken_by_memory) / (1 - taken_by_memory)));
}

std::optional<double> full_power_limit_w(const Evidence& e) {
  // A laptop's default is its lowest mode. Dynamic Boost adds up to this to the highest, when the CPU leaves it over.
  constexpr double dynamic_boost_w = 25;
  const auto usual = e.settings.default_power_limit_w;
  const auto highest = e.settings.max_power_limit_w;
  if (!usual || !highest) return usual ? usual : highest;
  return e.in_laptop() ? std::max(*usual, *highest - dynamic_boost_w) : *usual;
}

UsualClock usual_clock(const Evidence& e) {
  const Typical light = typical(e.board, "light_clock").value();
  const Typical heavy = typical(e.board, "heavy_clock").value();
  const double weight = heaviness(e);
  const double boost = e.board.boost_mhz;

  UsualClock clock{.on_random_data = boost * std::lerp(light.usual, heavy.usual, weight),
                   .edges = {boost * std::lerp(light.healthy_from, heavy.healthy_from, weight),
                             boost * std::lerp(light.suspect_below, heavy.suspect_below, weight)}};
  // Light work draws about 60% of the default limit, so a limit above that does not touch it.
  const auto limit = e.conditions.power_limit_w;
  const double power_kept =
      limit ? std::min(1.0, *limit / full_power_limit_w(e).value_or(*limit) / std::lerp(0.6, 1.0, weight)) : 1;
  // It is the makers' choice of limit that makes laptops differ so much.
  constexpr Edges laptops_at_one_limit{0.88, 0.8};
  if (limit && e.board.segment == Segment::laptop) clock.edges = laptops_at_one_limit.times(clock.on_random_data);
  // Such work may also have been repeated for long, so the edges stay.
  if (e.may_be_a_burst && e.timing && e.timing->total_seconds < longest_burst_run_seconds) {
    const double burst = std::min(boost * light.usual, burst_gain * clock.on_random_data);
    clock.burst = burst > clock.on_random_data;
    clock.on_random_data = std::max(burst, clock.on_random_data);
  }
  clock.at_this_limit = clock.on_random_data * clock_share_at(e.board, power_kept);
  clock.on_this_data = clock.at_this_limit;
  if (e.work.has_constant_data()) {
    clock.on_this_data =
        std::max(clock.at_this_limit, std::min(boost * light.usual, clock.at_this_limit * most_from_constant_data));
  }
  return clock;
}

// The power limit holds the mean over many kernels, so lighter ones leave power to the multiplies between them.
double mixed_work_clock_mhz(const Board& board, double tensor_share) {
  const double heavy = typical(board, "heavy_clock").value().usual;
  const double fastest =
      std::max(heavy, std::min(typical(board, "light_clock").value().usual, most_gain_in_mixed_work * heavy));
  const double weight = (tensor_share - mixed_work_light_below) / (mixed_work_heavy_from - mixed_work_light_below);
  return board.boost_mhz * std::lerp(fastest, heavy, std::clamp(weight, 0.0, 1.0));
}

bool clock_is_doubtful(const Evidence& e) {
  return e.reported && has_tensor_rating(e.metric) && e.conditions.power_share().value_or(0) < power_vouches_from &&
         e.clock_mhz > doubtful_clock_above * usual_clock(e).on_this_data;
}

}  // namespace truepeak::core
