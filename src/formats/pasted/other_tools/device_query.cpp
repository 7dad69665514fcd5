// The CUDA samples' deviceQuery and deviceQueryDrv, whose labels have changed several times.

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// Labels are matched by their ends, in this order.
constexpr std::pair<std::string_view, Field> device_labels[] = {
    {"cuda capability major/minor version number", Field::capability},
    {"minor revision number", Field::capability},
    {"total amount of global memory", Field::memory},
    {"number of multiprocessors", Field::sms},
    {"multiprocessors x cores/mp = cores", Field::sms},
    {"cuda cores/mp", Field::sms},
    {"memory clock rate", Field::memory_clock},
    {"clock rate", Field::max_sm_clock},
    {"gpu clock speed", Field::max_sm_clock},
    {"memory bus width", Field::bus},
    {"l2 cache size", Field::l2},
    {"integrated gpu sharing host memory", Field::integrated},
    {"device has ecc support", Field::ecc},
    {"device has ecc support enabled", Field::ecc},
};

class DeviceQueryReader : public Reader {
 public:
  bool read(const Line& line) override {
    // Other tools list their devices in the same way, so this one counts only once its values follow.
    if (auto device = listed_device(line)) {
      finish();
      device_ = std::move(*device);
      return false;
    }
    const std::size_t colon = line.text.rfind(':');
    if (colon == npos) return false;
    const std::string_view label = trimmed(line.text.substr(0, colon));
    const std::string_view value = trimmed(line.text.substr(colon + 1));
    if (label.ends_with("major revision number")) major_ = first_word(value);
    for (const auto& [ending, field] : device_labels) {
      if (!label.ends_with(ending)) continue;
      // Prose has clock rates too.
      const bool distinctive = field == Field::capability || field == Field::memory || field == Field::sms;
      const bool starts_snapshot = snapshot_.empty() || snapshot_.has_seen(field);
      if (starts_snapshot && !distinctive && !is_own_label(label)) return false;
      if (snapshot_.has_seen(field)) finish();
      read_value(field, label, value, line);
      return true;
    }
    return false;
  }

 private:
  static bool is_own_label(std::string_view label) {
    return is_one_of(without_log_prefix(label),
                     {"gpu max clock rate", "gpu clock rate", "memory clock rate", "memory bus width"});
  }

  void read_value(Field field, std::string_view label, std::string_view value, const Line& line) {
    const std::optional<double> number = decimal(first_word(value));
    const std::string_view unit = first_word(after(value, " "));
    if (label.ends_with("cuda cores/mp")) {
      // "(132) Multiprocessors, (128) CUDA Cores/MP"
      const std::string_view count = before(label, ") multiprocessors");
      snapshot_.read(field, trimmed(count.substr(count.rfind('(') + 1)), line);
    } else if (label.ends_with("minor revision number")) {
      if (!major_.empty()) snapshot_.read(field, fmt::format("{}.{}", major_, value), line);
    } else if (field == Field::capability && after(value, ".").empty()) {
      throw CutOff(line);
    } else if (number && field == Field::memory && unit == "bytes") {
      snapshot_.set(field, *number / (1 << 20), line);
    } else if (number && field == Field::max_sm_clock && unit == "ghz") {
      snapshot_.set(field, std::round(*number * 1000), line);
    } else {
      snapshot_.read(field, value, line);
    }
    // The memory's clock here is its rating.
    if (field == Field::memory_clock) snapshot_.read(Field::max_memory_clock, value, line);
  }

  void finish() override {
    snapshot_.identify(std::exchange(device_, {}));
    flush(snapshot_);
  }

  Identity device_;
  SnapshotBuilder snapshot_;
  std::string major_;
};

}  // namespace

std::unique_ptr<Reader> device_query_reader() { return std::make_unique<DeviceQueryReader>(); }

}  // namespace truepeak::formats::paste
