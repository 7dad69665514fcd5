#pragma once

// The record of `profile`. Its evidence is the trace, which is too large to copy, so the record holds the conclusions.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/evidence/trace.hpp"
#include "core/ledger/ledger.hpp"

namespace truepeak::core {

// Of one GPU, over the whole file.
struct TraceTotals {
  std::uint64_t kernels = 0;
  double kernel_seconds = 0;
  double busy_seconds = 0;  // in which a kernel, a copy or a memset ran
  double communication_seconds = 0;
};

// A change to a program.
enum class Change {
  tf32,
  bf16,
  pad,
  prefetch,
  overlap_copies,
  cuda_graph,
  fused_attention,
  fused_optimizer,
  compile,
  channels_last,
};

constexpr auto ids_of(Change /*tag*/) {
  using enum Change;
  return ids_by_value<Change>({{tf32, "tf32"},
                               {bf16, "bf16"},
                               {pad, "pad"},
                               {prefetch, "prefetch"},
                               {overlap_copies, "overlap-copies"},
                               {cuda_graph, "cuda-graph"},
                               {fused_attention, "fused-attention"},
                               {fused_optimizer, "fused-optimizer"},
                               {compile, "compile"},
                               {channels_last, "channels-last"}});
}

// Where in the program something happens. Each part is empty where the trace does not say.
struct Place {
  std::string operation;  // "aten::mm"
  std::string shape;      // "16384x50257x1024"
  std::string module;     // "GPT_0/Linear_24"
  std::string source;     // "train.py:41"
};

// A predicted step, without the profiler, and the range that it should fall in.
struct StepEstimate {
  double step_seconds = 0;
  double low = 0;
  double high = 0;
};

struct Fix : StepEstimate {
  Cause cause = Cause::unexplained;
  Change change = Change::tf32;
  std::string title;   // a few words for a table: "Pad 50257 to 50304 (3 multiplies)"
  std::string advice;  // full sentences
  std::string code;    // the line or lines of PyTorch
  Place place;         // where it gains most
};

// Several fixes made together.
struct Combination : StepEstimate {
  std::vector<Change> changes;
};

enum class OperationKind { multiply, convolution, attention, memory, communication, transfer, other };

constexpr auto ids_of(OperationKind /*tag*/) {
  return std::to_array<std::string_view>(
      {"multiply", "convolution", "attention", "memory", "communication", "transfer", "other"});
}

// All of a step's calls of one operation on one shape. Its figures are sums over those calls.
struct ProfiledOperation {
  std::string name;
  OperationKind kind = OperationKind::other;
  std::string shape;   // empty where it was not recorded
  std::string format;  // "bf16", "tf32"; empty where it is unknown
  std::string module;
  std::string source;
  std::uint64_t calls = 0;
  double seconds = 0;
  std::optional<double> attainable_seconds;  // by the model of its shape and bytes; nothing if it cannot be judged
  std::optional<double> flops;
  std::optional<double> bytes;  // the least that it reads and writes
  std::optional<Cause> cause;   // of its largest loss, if that is worth naming
};

// A stretch of one step's timeline. Times count from the step's start.
struct Stretch {
  double start = 0;
  double seconds = 0;
  std::optional<std::uint32_t> stream;  // nothing where the GPU is idle
  std::optional<Cause> cause;           // nothing for work that runs as it should
  std::optional<std::uint32_t>
      operation;  // an index into the step's operations; of the longest, if several were joined
};

// A part of the step that the trace cannot speak for.
struct Unjudged {
  std::string what;  // a full sentence
  std::optional<double> seconds;
  std::string remedy;  // a full sentence: how to record it; empty if no recording would help
};

struct BoardPrediction {
  std::string board;
  double seconds = 0;  // without the profiler
  std::vector<std::string> notes;
};

// The profiler marked the steps, or the kernels repeat, or the whole trace is taken as one step, or truepeak timed them
// while the program ran.
enum class StepSource { marked, repeating, whole, timed };

constexpr auto ids_of(StepSource /*tag*/) {
  return std::to_array<std::string_view>({"marked", "repeating", "whole", "timed"});
}

// The limits that a roofline chart draws.
struct Roof {
  std::string id;  // a metric's, or "memory"
  double peak = 0;
};

// The trace's median step.
struct ProfiledStep {
  double seconds = 0;                  // the GPU's period: as traced or, if timed, without any profiler
  double unprofiled_seconds = 0;       // less the profiler's own cost; every gain is from this
  std::optional<double> mean_seconds;  // as traced; only where some steps are much longer than the median
  std::uint64_t count = 0;             // of the steps in the trace
  StepSource source = StepSource::marked;
  std::optional<double> flops;  // nothing unless nearly all multiplies, convolutions and attention have shapes
  std::optional<double> mfu;    // flops over `seconds`, as a share of `mfu_peak`
  std::optional<Roof> mfu_peak;
  Ledger ledger;  // in seconds, from the time at the peak, which may be 0, up to `seconds`; a step may be negative
  std::vector<Fix> fixes;                     // largest gain first, each alone
  std::optional<Combination> all_fixes;       // where two or more can be made together
  std::vector<ProfiledOperation> operations;  // longest first
  std::vector<Unjudged> unjudged;
  std::vector<BoardPrediction> predictions;
  std::vector<Stretch> timeline;  // by start; short neighbours are joined, so that there are a few thousand at most
  std::vector<Roof> roofs;
};

struct ProfiledDevice {
  std::string name;                  // as the trace or `--gpu` gives it, or else "unknown GPU"
  std::optional<std::string> board;  // the catalog's name
  std::optional<int> rank;
  std::optional<int> world_size;
  int index = 0;  // the device's number in its process
  std::string file;
  TraceFormat format = TraceFormat::pytorch;
  TraceTotals trace;
  ProfiledStep step;
};

struct Profile {
  std::vector<ProfiledDevice> devices;  // by rank, or else in the order of the files
  std::vector<std::string> notes;
};

// The seconds that each cause adds to a step's ledger, in which it may have several steps.
inline std::map<Cause, double> added_by_cause(const Ledger& ledger) {
  std::map<Cause, double> added;
  for (const Step& step : ledger.steps) added[step.cause] += step.to - step.from;
  return added;
}

}  // namespace truepeak::core
