#include "backends/cuda/suite/call_workload.hpp"

#include <algorithm>
#include <bit>

#include "measure/harness.hpp"

namespace truepeak::cuda {

std::uint64_t usual_input_bytes(const Context& context) {
  constexpr std::uint64_t usual = std::uint64_t{256} << 20U;
  // With an output and a library's scratch space of the same size.
  context.require_memory(usual / 2);
  return std::min(std::max(usual, std::bit_ceil(3 * context.gpu().l2_bytes)),
                  std::bit_floor(context.memory_budget() / 4));
}

double transfer_seconds(Context& context, measure::Timer& timer, std::uint64_t inputs, std::uint64_t outputs) {
  constexpr std::uint64_t piece = std::uint64_t{64} << 20U;
  void* host = context.pinned(piece);
  const Address device = context.buffer(piece);
  const auto transfer = [&](std::uint64_t in, std::uint64_t out) {
    for (std::uint64_t done = 0; done < in; done += piece)
      driver().cuMemcpyHtoDAsync(device, host, std::min(piece, in - done), context.stream());
    for (std::uint64_t done = 0; done < out; done += piece)
      driver().cuMemcpyDtoHAsync(host, device, std::min(piece, out - done), context.stream());
  };
  transfer(piece, piece);  // wakes the link
  return timer.once([&] { transfer(inputs, outputs); }, 0).seconds;
}

void CallWorkload::stage() {
  graph_.reset();
  lay_out();
  call();  // loads its kernels, which a capture must not do
  poison();
  calls_made_ = 0;
  if (calls_ > 1) record();
}

void CallWorkload::run(std::uint64_t units) {
  for (std::uint64_t unit = 0; unit < units; ++unit) graph_ ? graph_->launch() : call();
  calls_made_ += units * calls_;
}

double CallWorkload::fill_graph(measure::Timer& timer) {
  constexpr double seconds_a_graph = 0.001;
  constexpr std::uint64_t most_calls = 200;
  const auto time_a_call = [&] { return timer.once([&] { run(1); }, 0).seconds / calls_in_a_unit(); };
  calls_ = 1;
  stage();
  const double pace = time_a_call();
  calls_ = std::min(most_calls, measure::units_for(seconds_a_graph, pace));
  if (calls_ == 1) return pace;
  record();
  run(1);
  return time_a_call();
}

}  // namespace truepeak::cuda
