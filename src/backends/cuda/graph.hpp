#pragma once

#include <functional>

#include "backends/cuda/context.hpp"

namespace truepeak::cuda {

// Calls that were recorded once, and are queued again as one.
class Graph {
 public:
  // `call` puts launches on the context's stream, and must not wait for it.
  Graph(const Context& context, std::uint64_t calls, const std::function<void()>& call) : stream_(context.stream()) {
    CUgraph recorded = nullptr;
    driver().cuStreamBeginCapture(stream_, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    try {
      for (std::uint64_t made = 0; made < calls; ++made) call();
    } catch (...) {
      // The stream is of no use until its capture has ended.
      driver().cuStreamEndCapture.quietly(stream_, &recorded);
      if (recorded != nullptr) driver().cuGraphDestroy.quietly(recorded);
      throw;
    }
    driver().cuStreamEndCapture(stream_, &recorded);
    const Owned<CUgraph, &Driver::cuGraphDestroy, driver> recording(recorded);
    driver().cuGraphGetNodes(recorded, nullptr, &launches_);
    create(runnable_, driver().cuGraphInstantiateWithFlags, recorded, 0);
  }

  void launch() const { driver().cuGraphLaunch(runnable_.get(), stream_); }

  [[nodiscard]] std::size_t launches() const { return launches_; }

 private:
  CUstream stream_;
  std::size_t launches_ = 0;
  Owned<CUgraphExec, &Driver::cuGraphExecDestroy, driver> runnable_;
};

}  // namespace truepeak::cuda
