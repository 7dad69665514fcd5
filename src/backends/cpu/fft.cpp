#include <algorithm>
#include <array>
#include <limits>

#include "backends/cpu/bench.hpp"
#include "core/base/text.hpp"
#include "measure/problems/transforms.hpp"
#include "platform/shared_library.hpp"
#include "platform/system.hpp"

namespace truepeak::cpu {
namespace {

// FFTW's interface in one precision, which MKL offers too.
template <typename Real>
struct Fftw {
  // The rank, the sides and the batch; input and output, each with its embedding, stride and distance; the sign and the
  // flags.
  using Plan = void*(int, const int*, int, Real*, const int*, int, int, Real*, const int*, int, int, int, unsigned);

  std::string name;
  std::string version;
  Plan* plan;
  void (*execute)(void*);
  void (*destroy)(void*);
};

std::string mkl_version(void (*describe)(char*, int)) {
  std::array<char, 256> buffer{};
  describe(buffer.data(), buffer.size() - 1);
  const std::string text = buffer.data();  // "... Math Kernel Library Version 2025.0-Product Build ..."
  const std::size_t start = std::min(text.find_first_of("0123456789"), text.size());
  return text.substr(start, text.find_first_of("- ", start) - start);
}

template <typename Real>
Fftw<Real> load_fftw(int threads) {
  const std::string suffix = sizeof(Real) == 8 ? "" : "f";
  // FFTW's library for threads brings in its main one.
  const auto names = platform::on_windows ? std::vector<std::string>{"mkl_rt.2.dll", "libfftw3" + suffix + "-3.dll"}
                                          : std::vector<std::string>{"libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so",
                                                                     "libfftw3" + suffix + "_threads.so.3"};
  const char* variable = sizeof(Real) == 8 ? "TRUEPEAK_FFTW" : "TRUEPEAK_FFTWF";
  std::string error;
  const auto library = platform::SharedLibrary::open(variable, names, error);
  const std::string missing = std::string("neither FFTW nor MKL was found: install one, as with `") +
                              (platform::on_windows ? "conda install -c conda-forge mkl"
                                                    : "sudo apt-get install libfftw3-single3 libfftw3-double3") +
                              "`, or name its files in TRUEPEAK_FFTWF and TRUEPEAK_FFTW";
  if (!library) throw measure::CannotRun(missing);
  const std::string prefix = "fftw" + suffix + "_";
  Fftw<Real> loaded{.plan = measure::required<typename Fftw<Real>::Plan>(*library, prefix + "plan_many_dft", missing),
                    .execute = measure::required<void(void*)>(*library, prefix + "execute", missing),
                    .destroy = measure::required<void(void*)>(*library, prefix + "destroy_plan", missing)};

  if (auto* describe = library->find<void(char*, int)>("MKL_Get_Version_String")) {
    if (auto* use_threads = library->find<void(int)>("MKL_Set_Num_Threads")) use_threads(threads);
    loaded.name = "MKL";
    loaded.version = mkl_version(describe);
    return loaded;
  }
  auto* start_threads = measure::required<int()>(*library, prefix + "init_threads", missing);
  auto* use_threads = measure::required<void(int)>(*library, prefix + "plan_with_nthreads", missing);
  auto* limit_planning = measure::required<void(double)>(*library, prefix + "set_timelimit", missing);
  if (start_threads() == 0) throw measure::CannotRun("FFTW cannot start its threads");
  use_threads(threads);
  limit_planning(1.0);
  loaded.name = "FFTW";
  // Windows builds do not export it.
  const char* version = library->find<const char>((prefix + "version").c_str());
  loaded.version = version != nullptr ? version : "3";
  return loaded;
}

// Loads MKL or else FFTW on first use, for so many threads. Throws CannotRun, with the command that installs one.
template <typename Real>
const Fftw<Real>& fftw(int threads) {
  static const Fftw<Real> loaded = load_fftw<Real>(threads);
  return loaded;
}

// A sweep lays out and checks a batch for every length.
std::uint64_t input_bytes_for(const measure::Benchmark& benchmark) {
  return std::uint64_t{benchmark.chosen.size ? 32U : 128U} << 20U;
}

// One unit is one batch of transforms.
template <typename Real>
class Fft : public measure::Workload {
 public:
  Fft(const Machine& machine, const measure::Benchmark& benchmark, core::Data data)
      : threads_(machine.team.size()),
        library_(fftw<Real>(static_cast<int>(threads_))),
        problem_(benchmark, input_bytes_for(benchmark), data),
        plan_(nullptr, library_.destroy) {
    machine.libraries->emplace(core::lower_case(library_.name), library_.version);
  }

  [[nodiscard]] measure::Description describe() const override {
    return {with_baseline(problem_.params(), library_.name, threads_), problem_.footprint().amount()};
  }

  core::Details prepare(measure::Timer& /*timer*/) override { return details_of(problem_.footprint()); }

  void stage() override {
    if (!plan_) make_plan();
    std::ranges::copy(problem_.input(), values_of(input_).begin());
    std::ranges::fill(values_of(output_), std::numeric_limits<Real>::quiet_NaN());
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) library_.execute(plan_.get());
  }

  void check() override { problem_.check(values_of(output_)); }

 private:
  // Vector instructions want whole cache lines.
  struct alignas(64) Line {
    Real values[64 / sizeof(Real)];
  };

  std::span<Real> values_of(std::vector<Line>& lines) const {
    return {reinterpret_cast<Real*>(lines.data()), problem_.values()};
  }

  // The planner times its choices, and overwrites both arrays as it does.
  void make_plan() {
    constexpr int forward = -1;
    constexpr unsigned by_measuring = 0;
    input_.resize(problem_.values() * sizeof(Real) / sizeof(Line) + 1);
    output_.resize(input_.size());
    const auto length = static_cast<int>(problem_.length());
    const auto points = static_cast<int>(problem_.points());
    const std::array sides{length, length};
    plan_.reset(library_.plan(problem_.rank(), sides.data(), static_cast<int>(problem_.batch()),
                              values_of(input_).data(), nullptr, 1, points, values_of(output_).data(), nullptr, 1,
                              points, forward, by_measuring));
    if (!plan_) throw measure::CannotRun(library_.name + " has no plan for this transform");
  }

  std::size_t threads_;
  const Fftw<Real>& library_;
  measure::Transforms<Real> problem_;
  std::vector<Line> input_;
  std::vector<Line> output_;
  std::unique_ptr<void, void (*)(void*)> plan_;
};

}  // namespace

std::unique_ptr<measure::Workload> make_fft(const Machine& machine, const measure::Benchmark& benchmark,
                                            core::Data data) {
  return measure::in_precision<Fft>(benchmark, machine, benchmark, data);
}

}  // namespace truepeak::cpu
