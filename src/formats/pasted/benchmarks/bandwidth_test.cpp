// The CUDA samples' bandwidthTest, plain or with --csv. Its device-to-device rate already counts reads plus writes.

#include <fmt/core.h>

#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

struct Direction {
  std::string_view heading;
  std::string_view csv_name;
  std::string_view test;
  core::Metric metric;
};

constexpr Direction directions[] = {
    {"host to device bandwidth", "bandwidthtest-h2d", "Host to Device", core::Metric::pcie_h2d},
    {"device to host bandwidth", "bandwidthtest-d2h", "Device to Host", core::Metric::pcie_d2h},
    {"device to device bandwidth", "bandwidthtest-d2d", "Device to Device", core::Metric::memory_copy},
};

// Its GB/s is decimal. Its MB/s was first 2^20 bytes a second. The versions that give the kind of memory a line of
// its own also take a second for 1024 ms, which leaves 1,024,000.
constexpr double early_megabyte = 1 << 20;
constexpr double later_megabyte = 1'024'000;

class BandwidthTestReader : public Reader {
 public:
  bool read(const Line& line) override {
    const std::string_view text = line.text;
    if (contains(text, "running on...")) devices_.clear();
    if (auto device = listed_device(line)) {
      if (!devices_.empty() && device->index <= devices_.back().index) devices_.clear();
      devices_.push_back(std::move(*device));
      return false;
    }
    for (const Direction& direction : directions) {
      if (contains(text, direction.csv_name)) return read_csv_row(direction, line);
      if (contains(text, direction.heading) && read_heading(direction, line)) return true;
    }
    if (contains(text, "transfer size (bytes)")) return read_units(line);
    if (direction_ == nullptr) return false;
    if (unit_ == 0 && text.ends_with(" memory transfers")) {
      host_memory_ = host_memory_in(text);
      megabyte_ = later_megabyte;
      return true;
    }
    if (contains(text, "result = ")) direction_ = nullptr;
    return direction_ != nullptr && unit_ != 0 && read_row(line);
  }

 private:
  static std::optional<core::HostMemory> host_memory_in(std::string_view text) {
    if (contains(text, "pinned")) return core::HostMemory::pinned;
    return contains(text, "page") ? std::optional(core::HostMemory::pageable) : std::nullopt;
  }

  static int device_count(std::string_view value, const Line& line) {
    const int count = core::parse_number<int>(value).value_or(0);
    if (count < 1 || count > 256) line.refuse("the number of devices", value, "is not 1 to 256");
    return count;
  }

  // "..., 1 Device(s)", and in early versions "..., 1 Device(s), Paged memory" or "... for Pageable memory".
  bool read_heading(const Direction& direction, const Line& line) {
    const std::string_view rest = after(line.text, direction.heading);
    const bool counted = contains(rest, " device(s)");
    if (!counted && !rest.empty() && !rest.ends_with(" memory")) return false;
    direction_ = &direction;
    summed_ = counted ? device_count(last_word(before(rest, " device(s)")), line) : 1;
    host_memory_ = host_memory_in(rest);
    megabyte_ = early_megabyte;
    unit_ = 0;
    return true;
  }

  bool read_units(const Line& line) {
    if (direction_ == nullptr || unit_ != 0) {
      line.refuse("the table", line.text, "has no heading that gives its direction",
                  "Paste it with the line above it, such as 'Host to Device Bandwidth'.");
    }
    if (!contains(line.text, "b/s)")) throw CutOff(line);
    unit_ = unit_of(before(line.text.substr(line.text.rfind('(') + 1), ")"), line);
    prefix_words_ = words_of(before(line.text, "transfer size")).size();
    return true;
  }

  double unit_of(std::string_view name, const Line& line) {
    if (name == "gb/s") return 1e9;
    if (name != "mb/s") line.refuse("the unit", name, "is neither MB/s nor GB/s");
    note(fmt::format("The MB/s of this version of bandwidthTest is taken as {} bytes a second.", megabyte_));
    return megabyte_;
  }

  bool read_row(const Line& line) {
    const std::vector<std::string_view> words = words_of(without_words(line.text, prefix_words_));
    if (words.empty() || !is_whole_number(words[0])) return false;
    if (words.size() == 1) throw CutOff(line);
    const bool numeric = !is_letter(words[1].front()) || is_one_of(words[1], {"nan", "inf"});
    if (!numeric || (words.size() > 2 && starts_with_digit(words[2]))) return false;
    // The rate always has a decimal.
    if (is_whole_number(words[1]) || words[1].ends_with('.')) throw CutOff(line);
    add(words[0], words[1], line);
    return true;
  }

  // "bandwidthTest-H2D-Pinned, Bandwidth = 12.4 GB/s, Time = 0.00549 s, Size = 68000000 bytes, NumDevsUsed = 1"
  bool read_csv_row(const Direction& direction, const Line& line) {
    const std::string_view row = after(line.text, direction.csv_name);
    const std::string_view count = after(row, "numdevsused = ");
    if (count.empty()) throw CutOff(line);
    const std::string_view rate = after(row, "bandwidth = ");
    direction_ = &direction;
    summed_ = device_count(count.substr(0, count.find_first_of(" ,;\"")), line);
    host_memory_ = host_memory_in(row);
    megabyte_ = later_megabyte;
    unit_ = unit_of(after(rate, " ").substr(0, 4), line);
    add(first_word(after(row, "size = ")), first_word(rate), line);
    direction_ = nullptr;
    return true;
  }

  void add(std::string_view size, std::string_view rate, const Line& line) {
    const auto bytes = core::parse_number<std::uint64_t>(size).value_or(0);
    if (bytes == 0) line.refuse("the size", size, "is not a number of bytes");
    const core::Transfer transfer{.test = std::string(direction_->test),
                                  .metric = direction_->metric,
                                  .bytes_per_second = read_bytes_per_second(rate, unit_, line) / summed_,
                                  .size = static_cast<double>(bytes),
                                  .host_memory = core::is_pcie(direction_->metric) ? host_memory_ : std::nullopt,
                                  .by_copy_engine = true,
                                  .devices_summed = summed_};
    if (transfer.bytes_per_second == 0) {
      note("Rates that bandwidthTest rounded to 0 are left out.");
    } else if (devices_.size() == static_cast<std::size_t>(summed_)) {
      for (const Identity& device : devices_) store(device, transfer);
    } else {
      store({}, transfer);
    }
  }

  std::vector<Identity> devices_;
  const Direction* direction_ = nullptr;
  std::optional<core::HostMemory> host_memory_;
  int summed_ = 1;
  double megabyte_ = early_megabyte;
  double unit_ = 0;  // in bytes a second; 0 until the table's header
  std::size_t prefix_words_ = 0;
};

}  // namespace

std::unique_ptr<Reader> bandwidth_test_reader() { return std::make_unique<BandwidthTestReader>(); }

}  // namespace truepeak::formats::paste
