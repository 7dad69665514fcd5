#include "backends/cuda/suite/call_workload.hpp"
#include "backends/cuda/toolkit_library.hpp"
#include "backends/cuda/workloads.hpp"
#include "core/catalog/peaks.hpp"
#include "core/evidence/statistics.hpp"
#include "measure/harness.hpp"
#include "measure/problems/factorization.hpp"
#include "measure/problems/inputs.hpp"

namespace truepeak::cuda {
namespace {

using measure::Factors;

struct CuSolver {
  using Index = std::int64_t;
  using Type = cudaDataType;
  static constexpr int lower = 0;

  std::vector<std::string> notes = cleared_overrides();  // it loads cuBLAS
  platform::SharedLibrary library = open_toolkit_library("cusolver");
  std::string version = version_by(library, "cusolverGetProperty");
  Call<void**> create{library, "cusolverDnCreate"};
  Call<void*> destroy{library, "cusolverDnDestroy"};
  Call<void*, CUstream> set_stream{library, "cusolverDnSetStream"};
  Call<void**> create_params{library, "cusolverDnCreateParams"};
  Call<void*> destroy_params{library, "cusolverDnDestroyParams"};

  // Between the handle and its parameters, and the scratch space on the device and on the host, come the operands.
  template <typename... Operands>
  using Sizes = Call<void*, void*, Operands..., Type, std::size_t*, std::size_t*>;
  template <typename... Operands>
  using Factor = Call<void*, void*, Operands..., Type, Address, std::size_t, void*, std::size_t, Address>;
  Sizes<Index, Index, Type, Address, Index> lu_sizes{library, "cusolverDnXgetrf_bufferSize"};
  Factor<Index, Index, Type, Address, Index, Address> lu{library, "cusolverDnXgetrf"};
  Sizes<Index, Index, Type, Address, Index, Type, Address> qr_sizes{library, "cusolverDnXgeqrf_bufferSize"};
  Factor<Index, Index, Type, Address, Index, Type, Address> qr{library, "cusolverDnXgeqrf"};
  Sizes<int, Index, Type, Address, Index> cholesky_sizes{library, "cusolverDnXpotrf_bufferSize"};
  Factor<int, Index, Type, Address, Index> cholesky{library, "cusolverDnXpotrf"};
};

constexpr auto cusolver = load_once<CuSolver>;

// cuBLAS puts FP64 on tensor cores where they are faster.
core::Metric solver_metric(const core::Board& board, core::Metric format) {
  const bool tensor = format == core::Metric::fp64 && peak(board, core::Metric::tensor_fp64) > peak(board, format);
  return tensor ? core::Metric::tensor_fp64 : format;
}

std::uint64_t solver_order(const Context& context, core::Metric metric, std::uint64_t value_bytes) {
  constexpr double call_seconds = 0.05;
  std::uint64_t order = measure::order_for(peak(context.board(), metric), call_seconds);
  while (order > 1024 && 3 * order * order * value_bytes > context.memory_budget()) order -= 256;
  return order;
}

// One unit is one factorization.
template <typename Real>
class Solver : public measure::Workload {
 public:
  Solver(Context& context, const measure::Benchmark& benchmark, core::Data data)
      : context_(context),
        benchmark_(benchmark),
        metric_(solver_metric(context.board(), measure::arithmetic_of<Real>)),
        problem_(benchmark, benchmark.chosen.size.value_or(solver_order(context, metric_, sizeof(Real))), data) {
    context.note_library("cusolver", cusolver().version);
  }

  [[nodiscard]] measure::Description describe() const override {
    return {problem_.params(), problem_.footprint().amount(), metric_};
  }

  core::Details prepare(measure::Timer& timer) override {
    core::Footprint footprint = problem_.footprint();
    footprint.transfer_seconds = transfer_seconds(context_, timer, bytes(), bytes());
    footprint.serial_seconds = serial_seconds(timer);
    return details_of(footprint);
  }

  void stage() override {
    if (!handle_) open();
    lay_out();
    context_.upload<Real>(original_, problem_.input());
    context_.set_bytes(info_, 0xFF, sizeof(int));
    restore();
  }

  [[nodiscard]] bool overwrites_input() const override { return true; }

  void restore() override { driver().cuMemcpyDtoDAsync(matrix_, original_, bytes(), context_.stream()); }

  void run(std::uint64_t /*units*/) override {
    const CuSolver& library = cusolver();
    with_operands(library.lu, library.qr, library.cholesky, std::tuple{beside_}, scratch_, scratch_bytes_,
                  static_cast<void*>(host_scratch_.data()), host_scratch_.size(), info_);
  }

  void check() override {
    const std::uint64_t order = problem_.order();
    problem_.check(context_.download<int>(info_, 1).front(), context_.fetch<Real>(matrix_, order * order),
                   context_.download<std::int64_t>(beside_, order), context_.download<Real>(beside_, order));
  }

 private:
  [[nodiscard]] std::uint64_t bytes() const { return problem_.order() * problem_.order() * sizeof(Real); }

  // A matrix of an eighth of the order has next to no arithmetic, so its time is that of one column waiting for
  // another.
  double serial_seconds(measure::Timer& timer) const {
    constexpr std::uint64_t shorter = 8;
    measure::Benchmark small = benchmark_;
    small.chosen.size = problem_.order() / shorter;
    Solver solver(context_, small, core::Data::random);
    measure::Harness harness(timer, nullptr, [] { return false; });
    return shorter * core::median_sample(harness.bursts(solver, harness.pace(solver)).samples).seconds;
  }

  // Calls the function for this kind of factors. Only LU's run takes `pivots`.
  template <typename Lu, typename Qr, typename Cholesky, typename Pivots, typename... Rest>
  void with_operands(const Lu& lu, const Qr& qr, const Cholesky& cholesky, Pivots pivots, Rest... rest) const {
    const auto n = static_cast<CuSolver::Index>(problem_.order());
    constexpr cudaDataType type = library_type<Real>;
    void* handle = handle_.get();
    void* params = params_.get();
    switch (problem_.kind()) {
      case Factors::lu:
        std::apply([&](auto... given) { lu(handle, params, n, n, type, matrix_, n, given..., type, rest...); }, pivots);
        break;
      case Factors::qr: qr(handle, params, n, n, type, matrix_, n, type, beside_, type, rest...); break;
      case Factors::cholesky: cholesky(handle, params, CuSolver::lower, n, type, matrix_, n, type, rest...); break;
    }
  }

  void open() {
    const CuSolver& library = cusolver();
    create(handle_, library.create);
    library.set_stream(handle_.get(), context_.stream());
    create(params_, library.create_params);
    lay_out();
    std::size_t host_bytes = 0;
    with_operands(library.lu_sizes, library.qr_sizes, library.cholesky_sizes, std::tuple{}, &scratch_bytes_,
                  &host_bytes);
    host_scratch_.resize(host_bytes);
  }

  void lay_out() {
    context_.require_memory(2 * bytes() + scratch_bytes_);
    context_.carve({{original_, bytes()},
                    {matrix_, bytes()},
                    {beside_, problem_.order() * sizeof(std::int64_t)},
                    {info_, sizeof(int)},
                    {scratch_, scratch_bytes_ + 1}});
  }

  Context& context_;
  measure::Benchmark benchmark_;
  core::Metric metric_;
  measure::Factorization<Real> problem_;
  Owned<void*, &CuSolver::destroy, cusolver> handle_;
  Owned<void*, &CuSolver::destroy_params, cusolver> params_;
  std::size_t scratch_bytes_ = 0;
  std::vector<char> host_scratch_;
  Address original_ = 0;
  Address matrix_ = 0;
  Address beside_ = 0;  // LU's pivots, or the scales of QR's reflections
  Address info_ = 0;
  Address scratch_ = 0;
};

}  // namespace

std::unique_ptr<measure::Workload> make_solver(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  return measure::in_precision<Solver>(benchmark, context, benchmark, data);
}

}  // namespace truepeak::cuda
