#pragma once

// One step of one GPU, cut out of a trace. Times are seconds from the step's start.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/catalog/board.hpp"
#include "core/subjects/step/reading/origins.hpp"

namespace truepeak::core {

// A kernel, a copy or a memset.
struct Activity {
  std::size_t name = 0;  // an index into the sample's names
  GpuEventKind kind = GpuEventKind::kernel;
  double start = 0;
  double seconds = 0;  // inside the step
  std::uint32_t stream = 0;
  std::uint64_t blocks = 0;
  std::uint64_t bytes = 0;
  bool pageable = false;
  bool in_graph = false;
  bool carried_over = false;  // it began in the step before
  SharedOrigin origin;

  // It starts once it is launched, and once its stream and what it waits for on another stream are done.
  std::optional<std::size_t> launch;     // an index into the host's moves
  std::optional<std::size_t> waits_for;  // an earlier activity
  double latency = 0;                    // after the launch
  double gap = 0;                        // after the others
  bool opens_its_stream = false;         // and so waits for the step before
  bool held_by_host = false;             // in the trace, the launch came last
  double waits_for_ranks = 0;            // the first part of a collective, until the last rank joins

  [[nodiscard]] double end() const { return start + seconds; }
  [[nodiscard]] bool is_transfer() const {
    return kind == GpuEventKind::copy_to_device || kind == GpuEventKind::copy_to_host;
  }
};

// The host's time up to a launch, or up to a call that waits for the GPU.
struct HostMove {
  double launching = 0;  // in Python, PyTorch and CUDA
  double profiler = 0;
  double preparing = 0;                 // loading data, or in other work between two steps
  double stalled = 0;                   // in a long pause inside the model
  std::optional<std::size_t> activity;  // that it launches, or the first of a graph's
  bool blocks = false;
  std::optional<std::size_t> blocks_on;  // an activity; nothing for the step before
};

enum class PauseKind { loader, between_steps, in_model };

// A long time in which the host launches nothing.
struct HostPause {
  double start = 0;
  double end = 0;
  double seconds = 0;  // of that, without the profiler and the launch that ends it
  PauseKind kind = PauseKind::between_steps;
  std::string during;    // the innermost range around it
  std::size_t move = 0;  // an index into the host's moves
};

struct StepSample {
  ProfiledDevice device;  // with the totals, and the step's length, count and source
  std::optional<Board> board;
  std::vector<KernelName> names;
  std::vector<Activity> activities;  // by start
  std::vector<HostMove> host;
  std::vector<HostPause> pauses;
  bool has_launches = false;
  bool has_graphs = false;
  std::optional<Unevenness> uneven;
  std::optional<Recorded> recorded;
  std::string step_name;                                   // by which ranks agree on a step
  std::map<std::string, std::vector<double>> collectives;  // how long each took, in every step

  [[nodiscard]] const KernelName& name_of(const Activity& activity) const { return names[activity.name]; }
  [[nodiscard]] bool is_pytorchs() const;
  [[nodiscard]] bool communicates(const Activity& activity) const {
    return name_of(activity).role == KernelRole::communication || activity.kind == GpuEventKind::copy_to_peer;
  }
};

// `traced.events` must be sorted by start.
StepSample sample_step(const Trace& trace, const TracedGpu& traced);

// Gives the kernels of a CUDA graph the operations that launched the same kernels in another sample.
void borrow_origins(StepSample& sample, const StepSample& eager);

// Of the ranks of one job. A collective needs only as long as it took on the rank that joined last.
void find_waits_for_ranks(std::span<StepSample> ranks);

}  // namespace truepeak::core
