// nvbandwidth. Each test prints a matrix with a column for each GPU, in decimal GB/s:
//   Running host_to_device_memcpy_ce.
//   memcpy CE CPU(row) -> GPU(column) bandwidth (GB/s)
//              0         1
//    0     26.03     25.94

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/nvbandwidth_tests.hpp"
#include "formats/pasted/reader.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

class NvbandwidthReader : public Reader {
 public:
  NvbandwidthReader() : Reader(core::Format::nvbandwidth) {}

  bool read(const Line& line) override {
    const std::string_view text = line.text;
    if (auto device = listed_device(line)) {
      // The CUDA samples list devices too, with no bus id.
      if (!has_banner_ && !text.ends_with(')')) return false;
      if (device->index == 0) devices_.clear();
      if (device->index == static_cast<int>(devices_.size())) devices_.push_back(std::move(*device));
      return false;
    }
    if (contains(text, "nvbandwidth version")) has_banner_ = true;
    if (const std::string_view name = first_word(after(text, "running ")); name.ends_with('.') && contains(name, "_")) {
      test_ = name.substr(0, std::min(name.size() - 1, longest_name));
      expected_ = Part::title;
      return false;
    }
    if (contains(text, "gpu") && (contains(text, "bandwidth (gb/s)") || contains(text, "(column) (ns)")))
      return read_title(line);
    if (expected_ == Part::title) return false;
    const std::vector<std::string_view> words = words_of(without_words(text, prefix_words_));
    if (!words.empty() && words[0] == "sum") {
      expected_ = Part::title;
      test_.clear();
    }
    if (words.empty() || !is_whole_number(words[0])) return false;
    return expected_ == Part::columns ? read_columns(words, line) : read_row(words, line);
  }

 private:
  enum class Part { title, columns, rows };
  static constexpr std::size_t longest_name = 100;

  bool read_title(const Line& line) {
    std::size_t start = npos;
    for (const std::string_view opening : {"memcpy ", "multicast ", "memory latency ", "device to device latency "}) {
      start = std::min(start, line.text.find(opening));
    }
    // Its JSON has the same titles.
    if (start == npos || contains(line.text, "bandwidth_description")) return false;
    const std::string_view title = line.text.substr(start, longest_name);
    prefix_words_ = words_of(line.text.substr(0, start)).size();
    expected_ = Part::columns;
    has_banner_ = false;
    is_bandwidth_ = contains(line.text, "(gb/s)");
    transfer_ = transfer_of_matrix(test_, line.as_printed(title));
    if (test_.empty() && transfer_.metric && core::is_pcie(*transfer_.metric))
      note("A matrix of nvbandwidth has no 'Running' line, and is taken as copies of one GPU at a time.");
    return true;
  }

  [[nodiscard]] std::size_t listed_columns() const {
    return devices_.empty() ? columns_ : std::min(columns_, devices_.size());
  }

  [[nodiscard]] Identity identity_of(std::size_t column) const {
    return devices_.empty() ? Identity{.index = static_cast<int>(column)} : devices_[column];
  }

  bool read_columns(const std::vector<std::string_view>& words, const Line& line) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (core::parse_number<std::size_t>(words[i]) == i) continue;
      throw core::BadInput(line.fault("the row", line.text, "is not the matrix's numbers of GPUs"), paste_it_unchanged);
    }
    columns_ = words.size();
    // A GPU's place in the result must not depend on which cells are N/A.
    for (std::size_t column = 0; is_bandwidth_ && column < listed_columns(); ++column) gpu(identity_of(column));
    expected_ = Part::rows;
    return true;
  }

  bool read_row(const std::vector<std::string_view>& words, const Line& line) {
    if (words.size() > 1 && is_letter(words[1].front()) && !is_one_of(words[1], {"n/a", "nan", "inf"})) return false;
    if (!is_bandwidth_) return true;
    // Rates have two decimals.
    const std::string_view last = words.back();
    const bool lost_digits =
        !line.ended && last != "n/a" && last.size() - std::min(last.find_first_of(".,"), last.size()) < 3;
    if (words.size() <= columns_ || lost_digits) throw CutOff(line);
    if (words.size() > columns_ + 1) {
      throw core::BadInput(line.fault("the row", line.text, fmt::format("has more than {} rates", columns_)),
                           paste_it_unchanged);
    }
    for (std::size_t column = 0; column < columns_; ++column) {
      if (words[column + 1] == "n/a") continue;
      transfer_.bytes_per_second = read_bytes_per_second(words[column + 1], 1e9, line);
      if (column >= listed_columns()) {
        note("Columns of nvbandwidth beyond its list of devices are left out.");
      } else if (transfer_.bytes_per_second > 0) {  // old versions print 0 for a GPU with itself
        store(identity_of(column), transfer_);
      }
    }
    return true;
  }

  std::vector<Identity> devices_;
  bool has_banner_ = false;  // and no matrix since
  std::string test_;
  Part expected_ = Part::title;
  core::Transfer transfer_;
  bool is_bandwidth_ = false;
  std::size_t columns_ = 0;
  std::size_t prefix_words_ = 0;
};

}  // namespace

std::unique_ptr<Reader> nvbandwidth_reader() { return std::make_unique<NvbandwidthReader>(); }

}  // namespace truepeak::formats::paste
