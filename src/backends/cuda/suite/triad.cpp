#include "backends/cuda/suite/call_workload.hpp"
#include "backends/cuda/suite/triad_kernel.hpp"
#include "backends/cuda/workloads.hpp"

extern "C" const char truepeak_triad_fatbin[];

namespace truepeak::cuda {
namespace {

class Triad : public CallWorkload {
 public:
  Triad(Context& context, const measure::Case& chosen, core::Data data)
      : CallWorkload(context),
        arrays_(chosen.variant == "vector" ? 4 : 3),
        blocks_(((chosen.size ? *chosen.size : stream_bytes(context, arrays_)) + triad_block_bytes - 1) /
                triad_block_bytes),
        fill_(context.kernel(truepeak_triad_fatbin, "triad_fill")),
        triad_(context.kernel(truepeak_triad_fatbin, arrays_ == 4 ? "triad_vector" : "triad_stream")),
        check_(context.kernel(truepeak_triad_fatbin, "triad_check")),
        args_{.scalar = 3, .fill = fill_for(data)} {
    context.require_memory(arrays_ * bytes());
  }

  [[nodiscard]] measure::Description describe() const override {
    return {{{"size", bytes()}}, static_cast<double>(arrays_ * bytes()) * calls_in_a_unit()};
  }

  core::Details prepare(measure::Timer& timer) override {
    fill_graph(timer);
    return core::details_of(core::Footprint{.operations = 2 * static_cast<double>(bytes()) / sizeof(float),
                                            .bytes = static_cast<double>(arrays_ * bytes())});
  }

  void check() override {
    context().launch(check_, blocks_, triad_threads, args_);
    const TriadTally tally = context().download<TriadTally>(args_.tally, 1).front();
    driver().cuCtxResetPersistingL2Cache.quietly();
    if (tally.mismatches != 0 || tally.checks == 0)
      throw measure::WrongResult("the sums differ from those of the inputs");
    if (tally.launches != calls_since_stage()) throw measure::WrongResult("not every launch ran");
  }

 private:
  [[nodiscard]] std::uint64_t bytes() const { return blocks_ * triad_block_bytes; }

  void lay_out() override {
    context().carve({{args_.a, bytes()},
                     {args_.b, bytes()},
                     {args_.c, bytes()},
                     {args_.d, (arrays_ - 3) * bytes()},
                     {args_.tally, sizeof(TriadTally)}});
    if (arrays_ == 3) args_.d = 0;
    args_.seed = fresh_seed();
    context().launch(fill_, blocks_, triad_threads, args_);
  }

  void call() override { context().launch(triad_, blocks_, triad_threads, args_); }

  void poison() override {
    context().set_bytes(args_.a, 0xFF, bytes());
    context().set_bytes(args_.tally, 0, sizeof(TriadTally));
  }

  std::uint64_t arrays_;
  std::uint64_t blocks_;
  CUfunction fill_;
  CUfunction triad_;
  CUfunction check_;
  TriadArgs args_;
};

}  // namespace

std::unique_ptr<measure::Workload> make_triad(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  return std::make_unique<Triad>(context, benchmark.chosen, data);
}

}  // namespace truepeak::cuda
