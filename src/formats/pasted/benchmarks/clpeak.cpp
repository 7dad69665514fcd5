// clpeak, in decimal units. Each test has a row for each width of vector, and the best of them is taken:
//   Platform: NVIDIA CUDA
//     Device: Tesla T4
//       Global memory bandwidth (GBPS)
//         float   : 237.10
// Version 2 numbers the platforms and devices, and tests the same GPU through CUDA, Vulkan and OpenCL in turn.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

struct PeakTest {
  std::string_view heading;
  std::string_view name;
  std::string_view type;  // that its rows start with
  core::Metric metric;
};

constexpr PeakTest peak_tests[] = {
    {"global memory bandwidth", "Global memory bandwidth", "float", core::Metric::memory_read},
    {"single-precision compute", "Single-precision compute", "float", core::Metric::fp32},
    {"double-precision compute", "Double-precision compute", "double", core::Metric::fp64},
    {"half-precision compute", "Half-precision compute", "half", core::Metric::fp16},
};

// NVIDIA's drivers count an SM as a compute unit, and give the rated boost clock as deviceQuery does.
constexpr std::pair<std::string_view, Field> peak_properties[] = {{"compute units", Field::sms},
                                                                  {"sms", Field::sms},
                                                                  {"clock frequency", Field::max_sm_clock},
                                                                  {"vram", Field::memory}};

// Only CUDA's two are plain copies. OpenCL's buffer may itself be in the host's memory.
constexpr std::pair<std::string_view, core::Metric> pinned_copies[] = {{"h2d_pinned", core::Metric::pcie_h2d},
                                                                       {"d2h_pinned", core::Metric::pcie_d2h}};

bool is_nvidia_name(std::string_view name) {
  return std::ranges::any_of(words_of(name), [](std::string_view word) {
    return is_one_of(word, {"nvidia", "geforce", "quadro", "tesla", "titan", "rtx", "gtx", "grid"});
  });
}

class ClpeakReader : public Reader {
 public:
  bool read(const Line& line) override {
    const std::string_view text = line.text;
    if (text.ends_with("ops)") || text.ends_with("(gbps)") || text.ends_with("(us)")) return read_heading(text);
    if (text.ends_with(" backend ===")) start_platform(last_word(before(text, " backend ===")));
    const std::size_t colon = text.rfind(": ");
    if (colon == npos) return false;
    const std::string_view value = text.substr(colon + 2);
    const std::string_view label = without_log_prefix(trimmed(text.substr(0, colon)));
    if (label == "backend" || first_word(label) == "platform") start_platform(value);
    if (first_word(label) == "device" || is_one_of(label, {"cuda device", "vulkan device"}))
      start_device(label, value, line);
    if (test_ != nullptr || in_transfers_) return read_row(label, value, line);
    read_property(label, value, line);
    return false;
  }

 private:
  struct Device {
    SnapshotBuilder snapshot;
    std::array<double, std::size(peak_tests)> best{};
    std::vector<core::Transfer> host_transfers;
  };

  // What the text has said of the device whose tests follow.
  struct Heading {
    Identity identity;
    SnapshotBuilder properties;
    std::string left_out;  // the note, if it is not NVIDIA's
  };

  void start_platform(std::string_view name) {
    // A platform that comes again starts another run, whose figures must not hide this one's.
    if (platforms_.contains(std::string(name))) finish();
    platform_ = *platforms_.emplace(name).first;
    nvidia_devices_ = 0;
  }

  void start_device(std::string_view label, std::string_view name, const Line& line) {
    const auto number = core::parse_number<int>(last_word(label));
    // Other tools have such lines too, so nothing here may fail.
    if ((!number && !label.ends_with("device")) || name.size() > 100) return;
    // Other drivers, such as OpenCL on top of Vulkan, reach a small part of the board's speed.
    const bool by_nvidia = contains(platform_, "nvidia") || platform_ == "cuda";
    const bool vulkan = platform_ == "vulkan";
    heading_ = {};
    test_ = nullptr;
    in_transfers_ = false;
    if (by_nvidia || ((vulkan || platform_.empty()) && is_nvidia_name(name))) {
      // Vulkan numbers every maker's devices together.
      heading_.identity = {.index = number && *number >= 0 && !vulkan ? *number : nvidia_devices_,
                           .name = std::string(line.as_printed(name))};
      ++nvidia_devices_;
    } else {
      heading_.left_out = fmt::format("clpeak's results for {} are left out, because NVIDIA's driver did not run them.",
                                      line.as_printed(name));
    }
  }

  // These labels are common in prose, so only a plain value under a device counts.
  void read_property(std::string_view label, std::string_view value, const Line& line) {
    if (heading_.identity.name.empty()) return;
    const auto field = look_up(peak_properties, label);
    const bool plain = is_whole_number(first_word(value)) && is_one_of(after(value, " "), {"", "mhz", "mb"});
    if (field && plain) heading_.properties.read(*field, first_word(value), line, Unit::optional);
    const auto arch = label == "arch" ? core::parse_number<int>(after(value, "sm_")) : std::nullopt;
    if (arch) heading_.properties.set(Field::capability, *arch / 10.0, line);
  }

  bool read_heading(std::string_view text) {
    const auto* const found =
        std::ranges::find_if(peak_tests, [&](const PeakTest& test) { return contains(text, test.heading); });
    const bool in_giga = text.ends_with("(gbps)") || text.ends_with("(gflops)");
    test_ = in_giga && found != std::end(peak_tests) ? found : nullptr;
    in_transfers_ = in_giga && contains(text, "transfer bandwidth");
    return test_ != nullptr || in_transfers_;
  }

  bool read_row(std::string_view label, std::string_view value, const Line& line) {
    const bool ours = in_transfers_
                          ? label.starts_with("enqueue") || label.starts_with("h2d") || label.starts_with("d2h")
                          : label.starts_with(test_->type) && !contains(label, " ");
    if (!ours) return false;
    const std::string_view figure = first_word(value);
    // A mapping that moves nothing takes no time, and a test that was skipped says why.
    if (figure.starts_with('[') || is_one_of(figure, {"inf", "unsupported"})) return true;
    if (!line.ended && figure == value && lacks_decimals(figure)) throw CutOff(line);
    const std::optional<double> giga = decimal(figure);
    if (!giga || *giga < 0 || *giga > most_giga) line.refuse("the figure", figure, "is not a possible rate");
    if (!heading_.left_out.empty()) {
      note(heading_.left_out);
    } else if (*giga > 0) {
      add(label, *giga * 1e9, line);
    }
    return true;
  }

  void add(std::string_view label, double rate, const Line& line) {
    count_record();
    Device& device = current_device();
    if (!in_transfers_) {
      double& best = device.best.at(static_cast<std::size_t>(test_ - std::begin(peak_tests)));
      best = std::max(best, rate);
      return;
    }
    core::Transfer transfer{.test = std::string(line.as_printed(label.substr(0, 100))),
                            .metric = look_up(pinned_copies, label),
                            .bytes_per_second = rate,
                            .by_copy_engine = true};
    if (transfer.metric) transfer.host_memory = core::HostMemory::pinned;
    device.host_transfers.push_back(std::move(transfer));
  }

  Device& current_device() {
    const auto known = std::ranges::find_if(devices_, [this](const Device& each) {
      return each.snapshot.identity().index == heading_.identity.index &&
             each.snapshot.identity().name == heading_.identity.name;
    });
    if (known != devices_.end()) return *known;
    check_gpu_count(devices_.size() + 1);
    heading_.properties.identify(heading_.identity);
    return devices_.emplace_back(Device{.snapshot = heading_.properties});
  }

  void finish() override {
    for (Device& device : devices_) {
      core::PastedGpu& owner = store(device.snapshot);
      for (std::size_t i = 0; i < std::size(peak_tests); ++i) {
        const PeakTest& test = peak_tests[i];
        if (device.best[i] == 0) continue;
        if (core::is_compute(test.metric)) {
          owner.rates.push_back(
              {.test = std::string(test.name), .metric = test.metric, .operations_per_second = {device.best[i]}});
        } else {
          owner.transfers.push_back(
              {.test = std::string(test.name), .metric = test.metric, .bytes_per_second = device.best[i]});
        }
      }
      std::ranges::move(device.host_transfers, std::back_inserter(owner.transfers));
    }
    devices_.clear();
    platforms_.clear();
  }

  static constexpr double most_giga = 1e12;

  std::set<std::string> platforms_;  // and back ends, of this run
  std::string platform_;
  int nvidia_devices_ = 0;  // of this platform so far
  Heading heading_;
  const PeakTest* test_ = nullptr;
  bool in_transfers_ = false;
  std::vector<Device> devices_;
};

}  // namespace

std::unique_ptr<Reader> clpeak_reader() { return std::make_unique<ClpeakReader>(); }

}  // namespace truepeak::formats::paste
