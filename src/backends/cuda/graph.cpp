#include "backends/cuda/graph.hpp"

namespace truepeak::cuda {

Graph::Graph(const Context& context, const std::function<void()>& queue) : stream_(context.stream()) {
  using Recording = Owned<CUgraph, &Driver::cuGraphDestroy, driver>;
  CUgraph recorded = nullptr;
  driver().cuStreamBeginCapture(stream_, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  try {
    queue();
  } catch (...) {
    // The stream is of no use until its capture has ended.
    driver().cuStreamEndCapture.quietly(stream_, &recorded);
    const Recording discarded(recorded);
    throw;
  }
  driver().cuStreamEndCapture(stream_, &recorded);
  const Recording recording(recorded);
  driver().cuGraphGetNodes(recorded, nullptr, &launches_);
  create(runnable_, driver().cuGraphInstantiateWithFlags, recorded, 0);
}

}  // namespace truepeak::cuda
