#pragma once

#include <map>
#include <string>
#include <vector>

#include "measure/multiply.hpp"

namespace truepeak::app {

// A multiply that is staged and warm, in a graph of `calls` that takes `seconds`.
struct GraphPace {
  double seconds = 0;
  std::uint64_t calls = 1;
};

// The number of calls is a multiple of `copies`, so that each copy of the operands is used equally often.
GraphPace put_into_graph(measure::Multiply& multiply, measure::Timer& timer, std::uint64_t copies = 1);

// Of a multiply with next to no work.
std::uint64_t smallest_side(std::optional<core::Metric> metric);

// Runs the experiments that size a multiply's ledger. One that the library, the memory or a watchdog does not allow is
// left out; otherwise its functions throw what a workload throws.
class Experimenter {
 public:
  explicit Experimenter(measure::Target& target);

  // `multiply` is the job's, with this proposal chosen, and runs in this arithmetic.
  core::Experiments run(const measure::MultiplyJob& job, measure::Multiply& multiply, std::size_t proposal,
                        core::Metric metric);

  // On the experiments that were left out.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  using MaybeTrial = std::optional<core::Trial>;

  core::Trial trial(measure::Multiply& multiply, core::Shape shape, double load_seconds = 0, std::uint64_t copies = 1);
  MaybeTrial if_possible(std::string_view name, const std::function<core::Trial()>& run);
  void vary_depth(const measure::MultiplyJob& job, const measure::Multiply& multiply, core::Metric metric,
                  core::Experiments& runs);
  void try_other_proposals(measure::Multiply& multiply, core::Shape shape, core::Experiments& runs);
  core::Trial call_by_call(measure::Multiply& multiply, core::Shape shape);
  MaybeTrial out_of_l2(const measure::MultiplyJob& job, const measure::Multiply& multiply, core::Metric metric);
  MaybeTrial control(const measure::MultiplyJob& job, core::Metric metric);
  MaybeTrial minimal(const measure::MultiplyJob& job, core::Metric metric);
  MaybeTrial once_for_the_format(std::string_view name, const measure::MultiplyJob& job,
                                 const std::function<core::Shape()>& shape_of,
                                 const std::function<core::Trial(measure::Multiply&, core::Shape)>& run);

  measure::Target& target_;
  measure::Timer& timer_;
  core::Device device_;
  core::Board board_;
  std::map<std::string, core::Trial> shared_trials_;  // by format and shape
  std::vector<std::string> left_out_;                 // of the multiply at hand, each with its reason
  std::vector<std::string> notes_;
};

}  // namespace truepeak::app
