#include <algorithm>

#include "backends/cuda/bench/walker.hpp"
#include "backends/cuda/workloads.hpp"

namespace truepeak::cuda {
namespace {

constexpr std::uint64_t pinned_bytes = std::uint64_t{256} << 20U;
constexpr std::uint64_t pageable_bytes = std::uint64_t{64} << 20U;

// One unit is one transfer. Host memory is filled and checked by way of the GPU, which is far quicker.
template <typename Filler>
class Transfer : public measure::Workload {
 public:
  // `pageable` is the host buffer; null for pinned memory.
  Transfer(Context& context, bool to_device, core::Data data, std::uint64_t bytes, void* pageable)
      : context_(context),
        to_device_(to_device),
        data_(data),
        bytes_(bytes),
        pageable_(pageable),
        patterns_(context, bytes) {}

  [[nodiscard]] measure::Description describe() const override {
    return {.params = {{"size", bytes_}, {"host_memory", pageable_ != nullptr ? "pageable" : "pinned"}},
            .work_per_unit = static_cast<double>(bytes_)};
  }

  void stage() override {
    host_ = pageable_ != nullptr ? pageable_ : context_.pinned(bytes_);
    Address tally = 0;
    context_.carve({{device_, bytes_}, {tally, Filler::tally_bytes}});
    patterns_.start_tally(tally);
    pattern_ = fresh_pattern(data_);
    const Pattern poison = fresh_pattern(core::Data::random);
    patterns_.write(device_, to_device_ ? pattern_ : poison);
    copy(false);
    patterns_.write(device_, to_device_ ? poison : pattern_);
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t transfer = 0; transfer < units; ++transfer) copy(to_device_);
  }

  void check() override {
    if (!to_device_) {
      patterns_.poison(device_);
      copy(true);
    }
    patterns_.read(device_, pattern_);
    patterns_.check_tally();
  }

  core::Details prepare(measure::Timer& timer) override {
    const std::uint64_t bytes = std::min(bytes_, pageable_bytes);
    std::vector<char> ordinary(bytes);
    Transfer pageable(context_, to_device_, data_, bytes, ordinary.data());
    pageable.stage();
    pageable.run(1);
    const measure::Timing timing = timer.once([&] { pageable.run(1); }, 0);
    pageable.check();
    return {{"pageable_rate", static_cast<double>(bytes) / timing.seconds}};
  }

 private:
  void copy(bool to_device) const {
    if (to_device) {
      driver().cuMemcpyHtoDAsync(device_, host_, bytes_, context_.stream());
    } else {
      driver().cuMemcpyDtoHAsync(host_, device_, bytes_, context_.stream());
    }
  }

  Context& context_;
  bool to_device_;
  core::Data data_;
  std::uint64_t bytes_;
  void* pageable_;
  Filler patterns_;
  Pattern pattern_{};
  void* host_ = nullptr;
  Address device_ = 0;
};

}  // namespace

std::unique_ptr<measure::Workload> make_pcie(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  if (context.gpu().integrated) throw measure::CannotRun("this GPU shares the host's memory, and has no PCIe link");
  const bool to_device = benchmark.metric == core::Metric::pcie_h2d;
  if (const auto size = benchmark.chosen.size) {
    context.require_memory(*size);
    return std::make_unique<Transfer<Walker>>(context, to_device, data, *size, nullptr);
  }
  context.require_memory(pageable_bytes);
  const std::uint64_t bytes = context.memory_budget() >= pinned_bytes ? pinned_bytes : pageable_bytes;
  return std::make_unique<Transfer<Patterns>>(context, to_device, data, bytes, nullptr);
}

}  // namespace truepeak::cuda
