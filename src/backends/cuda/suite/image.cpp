#include <fmt/core.h>

#include "backends/cuda/suite/call_workload.hpp"
#include "backends/cuda/toolkit_library.hpp"
#include "backends/cuda/workloads.hpp"
#include "measure/problems/picture.hpp"

namespace truepeak::cuda {
namespace {

using measure::ImageOperation;
using measure::Picture;

// NPP is a library for each family of functions, and they take these by value.
struct Npp {
  struct Pair {
    int x;
    int y;
  };
  struct Rectangle {
    Pair corner;
    Pair size;
  };
  struct StreamFacts {
    CUstream stream;
    int device;
    int sms;
    int threads_an_sm;
    int threads_a_block;
    std::size_t shared_bytes_a_block;
    int capability_major;
    int capability_minor;
    unsigned stream_flags;
    int reserved;
  };
  static constexpr int repeat_the_border = 2;
  static constexpr int super_sampling = 8;

  platform::SharedLibrary common = open_toolkit_library("nppc");
  // Images are an address and the bytes of a row.
  Call<Address, int, Pair, Pair, Address, int, Pair, Address, Pair, Pair, int, StreamFacts> convolve{
      open_toolkit_library("nppif"), "nppiFilterBorder_32f_C1R_Ctx"};
  Call<Address, int, Pair, Rectangle, Address, int, Pair, Rectangle, int, StreamFacts> resize{
      open_toolkit_library("nppig"), "nppiResize_8u_C4R_Ctx"};
  Call<Address, int, Address, int, Pair, StreamFacts> to_ycbcr{open_toolkit_library("nppicc"),
                                                               "nppiRGBToYCbCr_8u_C3R_Ctx"};
  platform::SharedLibrary statistics = open_toolkit_library("nppist");
  Call<Pair, int, std::size_t*, StreamFacts> histogram_scratch{statistics, "nppiHistogramEvenGetBufferSize_8u_C1R_Ctx"};
  Call<Address, int, Pair, Address, int, int, int, Address, StreamFacts> histogram{statistics,
                                                                                   "nppiHistogramEven_8u_C1R_Ctx"};

  [[nodiscard]] std::string version() const {
    const int* parts = measure::required<const int*()>(common, "nppGetLibVersion")();
    return fmt::format("{}.{}.{}", parts[0], parts[1], parts[2]);
  }
};

constexpr auto npp = load_once<Npp>;

Npp::StreamFacts npp_facts_of(const Context& context) {
  const auto fact = [&](CUdevice_attribute attribute) { return attribute_of(context.gpu().ordinal, attribute); };
  return {.stream = context.stream(),
          .device = context.gpu().ordinal,
          .sms = context.gpu().sms,
          .threads_an_sm = fact(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
          .threads_a_block = fact(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          .shared_bytes_a_block = static_cast<std::size_t>(fact(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)),
          .capability_major = fact(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
          .capability_minor = fact(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          .stream_flags = CU_STREAM_NON_BLOCKING};
}

// One unit is one call. NPP does not promise that its calls can be captured in a graph, and these are long enough
// for the host to stay ahead.
class Image : public measure::Workload {
 public:
  Image(Context& context, const measure::Benchmark& benchmark, core::Data data)
      : context_(context),
        problem_(benchmark, usual_input_bytes(context), data),
        size_{problem_.side(), problem_.side()} {
    context.note_library("npp", npp().version());
    facts_ = npp_facts_of(context);
  }

  [[nodiscard]] measure::Description describe() const override {
    return {problem_.params(), problem_.footprint().pixels.value()};
  }

  core::Details prepare(measure::Timer& timer) override {
    core::Footprint footprint = problem_.footprint();
    footprint.transfer_seconds = transfer_seconds(context_, timer, problem_.input_bytes(), problem_.output_bytes());
    return details_of(footprint);
  }

  void stage() override {
    // Older versions write an int, whose bytes come first.
    std::size_t scratch_bytes = 0;
    if (problem_.operation() == ImageOperation::histogram)
      npp().histogram_scratch(size_, levels, &scratch_bytes, facts_);
    context_.carve({{input_, problem_.input_bytes()},
                    {output_, problem_.output_bytes()},
                    {filter_, problem_.filter().size() * sizeof(float)},
                    {scratch_, scratch_bytes + 1}});
    context_.upload<std::uint8_t>(input_, problem_.input());
    context_.upload<float>(filter_, problem_.filter());
    context_.set_bytes(output_, 0xFF, problem_.output_bytes());
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) call();
  }

  void check() override {
    const auto row_bytes = static_cast<std::uint64_t>(problem_.output_row_bytes());
    problem_.check([&](int row) {
      return context_.download<std::uint8_t>(output_ + static_cast<std::uint64_t>(row) * row_bytes, row_bytes);
    });
  }

 private:
  static constexpr int levels = Picture::bins + 1;

  void call() const {
    const int in_row = problem_.row_bytes();
    const int out_row = problem_.output_row_bytes();
    const Npp::Pair out_size{problem_.output_rows(), problem_.output_rows()};
    constexpr int taps = Picture::filter_side;
    switch (problem_.operation()) {
      case ImageOperation::convolve:
        npp().convolve(input_, in_row, size_, {}, output_, out_row, size_, filter_, {taps, taps}, {taps / 2, taps / 2},
                       Npp::repeat_the_border, facts_);
        break;
      case ImageOperation::resize:
        npp().resize(input_, in_row, size_, {{}, size_}, output_, out_row, out_size, {{}, out_size},
                     Npp::super_sampling, facts_);
        break;
      case ImageOperation::colour: npp().to_ycbcr(input_, in_row, output_, out_row, size_, facts_); break;
      case ImageOperation::histogram:
        npp().histogram(input_, in_row, size_, output_, levels, 0, Picture::bins, scratch_, facts_);
        break;
    }
  }

  Context& context_;
  Picture problem_;
  Npp::Pair size_;
  Npp::StreamFacts facts_{};
  Address input_ = 0;
  Address output_ = 0;
  Address filter_ = 0;
  Address scratch_ = 0;
};

}  // namespace

std::unique_ptr<measure::Workload> make_image(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  return std::make_unique<Image>(context, benchmark, data);
}

}  // namespace truepeak::cuda
