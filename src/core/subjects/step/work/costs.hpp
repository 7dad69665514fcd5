#pragma once

// What a call should take on a board, from its shape and bytes alone.

#include <array>
#include <map>
#include <tuple>

#include "core/subjects/step/work/calls.hpp"

namespace truepeak::core {

// Seconds, each on top of those before it.
struct Cost {
  double at_peak = 0;    // of 16-bit tensor work, or of its own format if that is faster
  double precision = 0;  // its format has a lower peak
  double clock = 0;
  double ceiling = 0;
  double memory = 0;
  double quantization = 0;
  double start = 0;  // until any kernel runs at its full rate
  double alignment = 0;

  [[nodiscard]] double attainable() const {
    return at_peak + precision + clock + ceiling + memory + quantization + start;
  }
  [[nodiscard]] double total() const { return attainable() + alignment; }
};

class CostModel {
 public:
  // The clock follows from how much of a step of this length is tensor work. It is at most the one that was read.
  CostModel(const Board& board, const Plan& plan, double step_seconds, std::optional<double> read_mhz = std::nullopt);

  // Nothing without shapes, or for a format that the board lacks.
  [[nodiscard]] std::optional<Cost> cost_of(const Demand& demand) const;
  [[nodiscard]] double streaming_seconds(double bytes) const;
  [[nodiscard]] double clock_mhz(Metric metric) const { return has_tensor_rating(metric) ? tensor_mhz_ : plain_mhz_; }
  // Of large multiplies, in operations a second.
  [[nodiscard]] double multiply_rate(Metric metric) const;
  [[nodiscard]] double cycles_a_second() const { return board_.sms * plain_mhz_ * mega; }  // of all SMs
  [[nodiscard]] double bandwidth() const { return bandwidth_; }
  [[nodiscard]] const Board& board() const { return board_; }

 private:
  [[nodiscard]] Cost product_cost(const Demand& demand, Metric metric) const;

  const Board& board_;
  double bandwidth_;
  double cache_rate_;
  double plain_mhz_;
  double tensor_mhz_ = 0;
  using Key = std::tuple<Metric, std::string, double, double, std::array<int, 3>>;
  mutable std::map<Key, Cost> known_;
};

// The time of the large multiplies over the model's, which says how fast the board itself ran.
std::optional<double> ratio_of_multiplies(const Plan& plan, const CostModel& model);
constexpr double slow_board_above = 1.3;

// Whether the model has all that it needs of a board.
bool can_model(const Board& board);

// The format that a board runs such work in: the same, or the nearest that it has.
Metric arithmetic_on(const Board& board, Metric metric);

// What MFU is a share of: the dense peak in 16 bits.
Metric mfu_metric(const Board& board);

}  // namespace truepeak::core
