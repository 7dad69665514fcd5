#include "backends/cuda/suite/call_workload.hpp"
#include "backends/cuda/toolkit_library.hpp"
#include "backends/cuda/workloads.hpp"
#include "measure/problems/sparse_product.hpp"

namespace truepeak::cuda {
namespace {

struct CuSparse {
  static constexpr int index_32_bits = 2;

  platform::SharedLibrary library = open_toolkit_library("cusparse");
  std::string version = version_by(library, "cusparseGetProperty");
  Call<void**> create{library, "cusparseCreate"};
  Call<void*> destroy{library, "cusparseDestroy"};
  Call<void*, CUstream> set_stream{library, "cusparseSetStream"};
  // Rows, columns and nonzeros; the three arrays; the types of the two of indices, their base, and the values' type.
  Call<void**, std::int64_t, std::int64_t, std::int64_t, Address, Address, Address, int, int, int, cudaDataType>
      create_csr{library, "cusparseCreateCsr"};
  Call<void*> destroy_matrix{library, "cusparseDestroySpMat"};
  Call<void**, std::int64_t, Address, cudaDataType> create_vector{library, "cusparseCreateDnVec"};
  Call<void*> destroy_vector{library, "cusparseDestroyDnVec"};

  // The handle, the transposition, alpha, A, x, beta, y, the arithmetic, the algorithm and the scratch space.
  template <typename Scratch>
  using Spmv = Call<void*, int, const void*, void*, void*, const void*, void*, cudaDataType, int, Scratch>;
  Spmv<std::size_t*> scratch_size{library, "cusparseSpMV_bufferSize"};
  Spmv<Address> spmv{library, "cusparseSpMV"};
  // From CUDA 12.4 on.
  std::optional<Spmv<Address>> preprocess = library.find<void()>("cusparseSpMV_preprocess") != nullptr
                                                ? std::optional(Spmv<Address>(library, "cusparseSpMV_preprocess"))
                                                : std::nullopt;
};

constexpr auto cusparse = load_once<CuSparse>;

// So small that its time is that of the launches.
std::shared_ptr<const core::SparseMatrix> minimal_matrix() {
  core::SparseMatrix diagonal{.rows = 32, .columns = 32};
  for (std::int32_t row = 0; row < diagonal.rows; ++row) {
    diagonal.column_of.push_back(row);
    diagonal.row_starts.push_back(row + 1);
  }
  return std::make_shared<const core::SparseMatrix>(std::move(diagonal));
}

template <typename Real>
class Spmv : public CallWorkload {
 public:
  Spmv(Context& context, const measure::Case& chosen, core::Data data) : CallWorkload(context), problem_(chosen, data) {
    context.note_library("cusparse", cusparse().version);
  }

  [[nodiscard]] measure::Description describe() const override {
    return {problem_.params(), problem_.footprint().amount() * calls_in_a_unit()};
  }

  core::Details prepare(measure::Timer& timer) override {
    problem_.fill();
    Spmv minimal(context(), {.matrix = minimal_matrix()}, core::Data::random);
    core::Footprint timed{.minimal_seconds = minimal.fill_graph(timer)};
    minimal.check();
    timed.transfer_seconds = transfer_seconds(context(), timer, input_bytes(), y_bytes());
    fill_graph(timer);
    core::Details details = problem_.details();
    details.merge(details_of(timed));
    return details;
  }

  void check() override { problem_.check(context().template fetch<Real>(at_.y, y_bytes() / sizeof(Real))); }

 private:
  [[nodiscard]] std::uint64_t y_bytes() const {
    return static_cast<std::uint64_t>(problem_.matrix().rows) * sizeof(Real);
  }
  [[nodiscard]] std::uint64_t input_bytes() const {
    const core::SparseMatrix& a = problem_.matrix();
    return 4 * (a.row_starts.size() + a.column_of.size()) + problem_.values().size_bytes() + problem_.x().size_bytes();
  }

  template <typename Scratch>
  void with_operands(const CuSparse::Spmv<Scratch>& function, Scratch scratch) const {
    const Real one = 1;
    const Real zero = 0;
    function(handle_.get(), 0, &one, a_.get(), x_.get(), &zero, y_.get(), library_type<Real>, 0, scratch);
  }

  void describe_operands() {
    const core::SparseMatrix& a = problem_.matrix();
    context().require_memory(input_bytes() + y_bytes() + scratch_bytes_);
    context().carve({{at_.row_starts, 4 * a.row_starts.size()},
                     {at_.columns, 4 * a.column_of.size()},
                     {at_.values, problem_.values().size_bytes()},
                     {at_.x, problem_.x().size_bytes()},
                     {at_.y, y_bytes()},
                     {at_.scratch, scratch_bytes_ + 1}});
    create(a_, cusparse().create_csr, a.rows, a.columns, std::ssize(a.column_of), at_.row_starts, at_.columns,
           at_.values, CuSparse::index_32_bits, CuSparse::index_32_bits, 0, library_type<Real>);
    create(x_, cusparse().create_vector, a.columns, at_.x, library_type<Real>);
    create(y_, cusparse().create_vector, a.rows, at_.y, library_type<Real>);
  }

  void lay_out() override {
    problem_.fill();
    if (!handle_) {
      create(handle_, cusparse().create);
      cusparse().set_stream(handle_.get(), context().stream());
      describe_operands();
      with_operands(cusparse().scratch_size, &scratch_bytes_);
    }
    describe_operands();
    context().template upload<std::int32_t>(at_.row_starts, problem_.matrix().row_starts);
    context().template upload<std::int32_t>(at_.columns, problem_.matrix().column_of);
    context().upload(at_.values, problem_.values());
    context().upload(at_.x, problem_.x());
    if (const auto& preprocess = cusparse().preprocess) with_operands(*preprocess, at_.scratch);
  }

  void call() override { with_operands(cusparse().spmv, at_.scratch); }

  // Huge, but a number: the library may multiply y by a beta of 0.
  void poison() override { context().set_bytes(at_.y, 0x7F, y_bytes()); }

  measure::SparseProduct<Real> problem_;
  Owned<void*, &CuSparse::destroy, cusparse> handle_;
  Owned<void*, &CuSparse::destroy_matrix, cusparse> a_;
  Owned<void*, &CuSparse::destroy_vector, cusparse> x_;
  Owned<void*, &CuSparse::destroy_vector, cusparse> y_;
  std::size_t scratch_bytes_ = 0;
  struct {
    Address row_starts, columns, values, x, y, scratch;
  } at_{};
};

}  // namespace

std::unique_ptr<measure::Workload> make_spmv(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  return measure::in_precision<Spmv>(benchmark, context, benchmark.chosen, data);
}

}  // namespace truepeak::cuda
