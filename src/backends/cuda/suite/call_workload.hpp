#pragma once

#include <optional>

#include "backends/cuda/graph.hpp"
#include "measure/workload.hpp"

namespace truepeak::cuda {

// Large enough to leave any L2, and no more than the device can spare.
std::uint64_t usual_input_bytes(const Context& context);

// The time to bring so many bytes from pinned memory, and take so many back. It overwrites the device's buffer.
double transfer_seconds(Context& context, measure::Timer& timer, std::uint64_t inputs, std::uint64_t outputs);

// Work that is one call, made again and again on the same buffers. A unit is a graph of about 1 ms of calls, so the
// host has no part in the time.
class CallWorkload : public measure::Workload {
 public:
  void stage() final;
  void run(std::uint64_t units) final;

 protected:
  explicit CallWorkload(Context& context) : context_(context) {}

  // Uploads the inputs, and readies the call.
  virtual void lay_out() = 0;
  virtual void call() = 0;
  virtual void poison() = 0;

  // Stages the work, chooses the calls of a unit, and returns the seconds that one takes.
  double fill_graph(measure::Timer& timer);

  [[nodiscard]] Context& context() const { return context_; }
  [[nodiscard]] double calls_in_a_unit() const { return static_cast<double>(calls_); }
  [[nodiscard]] std::uint64_t calls_since_stage() const { return calls_made_; }

 private:
  void record() {
    graph_.emplace(context_, calls_, [&] { call(); });
  }

  Context& context_;
  std::uint64_t calls_ = 1;
  std::uint64_t calls_made_ = 0;
  std::optional<Graph> graph_;
};

}  // namespace truepeak::cuda
