// nvbandwidth. Each test prints a matrix with a column for each GPU, in decimal GB/s:
//   Running host_to_device_memcpy_ce.
//   memcpy CE CPU(row) -> GPU(column) bandwidth (GB/s)
//              0         1
//    0     26.03     25.94

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

constexpr std::pair<std::string_view, core::Metric> plain_copies[] = {
    {"host_to_device_memcpy_ce", core::Metric::pcie_h2d}, {"host_to_device_memcpy_sm", core::Metric::pcie_h2d},
    {"device_to_host_memcpy_ce", core::Metric::pcie_d2h}, {"device_to_host_memcpy_sm", core::Metric::pcie_d2h},
    {"device_local_copy", core::Metric::memory_copy},
};

std::optional<core::Metric> metric_of_title(std::string_view title) {
  if (contains(title, "local gpu")) return core::Metric::memory_copy;
  if (contains(title, "cpu(row) -> ")) return core::Metric::pcie_h2d;
  return contains(title, "cpu(row) <- ") ? std::optional(core::Metric::pcie_d2h) : std::nullopt;
}

// All but the rate. `test` is in lower case, and is empty where only the matrix's title is known.
core::Transfer transfer_of_matrix(std::string_view test, std::string_view printed_title) {
  const std::string title = core::lower_case(printed_title);
  core::Transfer transfer{.test = std::string(test.empty() ? printed_title : test),
                          .metric = test.empty() ? metric_of_title(title) : look_up(plain_copies, test),
                          .by_copy_engine = !contains(title, " sm ")};
  if (contains(title, "cpu(row)")) transfer.host_memory = core::HostMemory::pinned;
  // Its local copy is the buffer's size over the time.
  transfer.counted_once = transfer.metric == core::Metric::memory_copy;
  // A test in both directions has a matrix for each, and one for their total.
  const std::string_view part = first_word(after(title, "gpu(column) "));
  if (!test.empty() && contains(title, "<->") && part != "bandwidth") transfer.test += fmt::format(" {}", part);
  return transfer;
}

// What the text and the JSON share.
class MatrixReader : public Reader {
 protected:
  static constexpr std::size_t longest_name = 100;

  void read_cell(std::size_t column, std::string_view rate, core::Transfer transfer, const Line& line) {
    std::optional<Identity> device;
    if (devices_.empty()) device = Identity{.index = static_cast<int>(column)};
    if (column < devices_.size()) device = devices_[column];
    // A GPU's place in the result must not depend on which cells are N/A.
    if (device) gpu(*device);
    if (rate == "n/a") return;
    transfer.bytes_per_second = read_bytes_per_second(rate, 1e9, line);
    if (!device) return note("Columns of nvbandwidth beyond its list of devices are left out.");
    // Old versions print 0 for a GPU with itself.
    if (transfer.bytes_per_second > 0) store(*device, std::move(transfer));
  }

  std::vector<Identity> devices_;
  std::size_t prefix_words_ = 0;  // a log's
};

class NvbandwidthReader : public MatrixReader {
 public:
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

  bool read_columns(const std::vector<std::string_view>& words, const Line& line) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (core::parse_number<std::size_t>(words[i]) == i) continue;
      line.refuse("the row", line.text, "should give the numbers of GPUs, counting from 0");
    }
    columns_ = words.size();
    expected_ = Part::rows;
    return true;
  }

  bool read_row(const std::vector<std::string_view>& words, const Line& line) {
    if (words.size() > 1 && is_letter(words[1].front()) && !is_one_of(words[1], {"n/a", "nan", "inf"})) return false;
    if (!is_bandwidth_) return true;
    const bool lost_digits = !line.ended && words.back() != "n/a" && lacks_decimals(words.back());
    if (words.size() <= columns_ || lost_digits) throw CutOff(line);
    if (words.size() > columns_ + 1) line.refuse("the row", line.text, fmt::format("has more than {} rates", columns_));
    for (std::size_t column = 0; column < columns_; ++column) read_cell(column, words[column + 1], transfer_, line);
    return true;
  }

  bool has_banner_ = false;  // and no matrix since
  std::string test_;
  Part expected_ = Part::title;
  core::Transfer transfer_;
  bool is_bandwidth_ = false;
  std::size_t columns_ = 0;
};

// nvbandwidth --json. The object is gathered from among the other lines, and then given to the JSON library:
//   {"nvbandwidth": {"GPU Device list": ["0: NVIDIA L40S (00000000:01:00): (host)"], "testcases": [
//     {"bandwidth_description": "memcpy CE ...", "bandwidth_matrix": [["25.1"]], "name": "host_to_device_memcpy_ce"}]}}
class NvbandwidthJsonReader : public MatrixReader {
 public:
  bool read(const Line& line) override {
    constexpr std::string_view key = "\"nvbandwidth\"";
    const std::string_view rest = trimmed(after(line.text, key));
    if (rest.starts_with(':')) {
      finish();
      const std::string_view lead = before(line.text, key);
      prefix_words_ = contains(lead, "{") ? log_prefix_words(lead) : words_of(lead).size();
      object_ = {.first_line = line.number};
      gather(line.as_printed(rest.substr(1)));
      return true;
    }
    if (object_.first_line == 0) return false;
    const std::string_view text = without_words(line.printed, prefix_words_);
    // Every line of the tool's starts with one of these.
    if (text.find_first_of("\"{}[]") != 0) return false;
    gather(text);
    return true;
  }

 private:
  static constexpr std::size_t deepest = 32;
  static constexpr std::size_t largest = std::size_t{16} << 20;
  static constexpr const char* give_it_unchanged = "Give the JSON as nvbandwidth wrote it.";

  struct Object {
    std::size_t first_line = 0;  // 0 while there is none
    std::string text;
    std::size_t depth = 0;
    std::size_t end_of_last_test = 0;
  };

  [[noreturn]] void refuse(std::string_view problem) const {
    throw core::BadInput(fmt::format("line {}: nvbandwidth's JSON {}", object_.first_line, problem), give_it_unchanged);
  }

  // Follows the brackets only to find where the object, and each test in it, ends.
  void gather(std::string_view text) {
    if (object_.text.size() + text.size() > largest) refuse(fmt::format("is larger than {} MiB", largest >> 20));
    bool in_string = false;
    for (const char letter : text) {
      object_.text += letter;
      if (letter == '"') in_string = !in_string;
      if (in_string) continue;
      if ((letter == '{' || letter == '[') && ++object_.depth > deepest)
        refuse(fmt::format("is nested more than {} deep", deepest));
      if (letter != '}' && letter != ']') continue;
      if (object_.depth <= 1) return read_object();
      if (--object_.depth == 2 && letter == '}') object_.end_of_last_test = object_.text.size();
    }
  }

  void finish() override {
    if (object_.first_line == 0) return;
    note(fmt::format("The JSON of nvbandwidth from line {} stops short, and only its whole tests are read.",
                     object_.first_line));
    object_.text = object_.end_of_last_test == 0 ? "{}" : object_.text.substr(0, object_.end_of_last_test) + "]}";
    read_object();
  }

  void read_object() try {
    const auto root = nlohmann::json::parse(object_.text);
    devices_.clear();
    for (const auto& member : root.items()) {
      if (core::lower_case(member.key()) != "gpu device list") continue;
      for (const auto& entry : member.value()) list_device(entry.get<std::string>());
    }
    if (root.contains("error"))
      note(fmt::format("nvbandwidth reports an error: {:.200}", root["error"].get<std::string>()));
    for (const auto& test : root.value("testcases", nlohmann::json::array())) {
      if (test.contains("bandwidth_matrix")) read_test(test);
    }
    object_ = {};
  } catch (const nlohmann::json::exception&) {
    refuse("is damaged");
  }

  // The text's line for a device, less its first word, and since version 0.8 with the host's name after it.
  void list_device(const std::string& entry) {
    const std::string printed = fmt::format("device {}", before(entry, ": ("));
    const std::string text = core::lower_case(printed);
    auto device = listed_device({.printed = printed, .text = text});
    if (!device || device->index != static_cast<int>(devices_.size())) refuse("has a damaged list of devices");
    devices_.push_back(*std::move(device));
  }

  void read_test(const nlohmann::json& test) {
    const std::string name = core::lower_case(test.at("name").get<std::string>()).substr(0, longest_name);
    const std::string title = core::lower_case(test.at("bandwidth_description").get<std::string>());
    if (!contains(title, "bandwidth (gb/s)")) return;
    const nlohmann::json& rows = test.at("bandwidth_matrix");
    // A test in both directions appends its three matrices to one another, and keeps only the last one's title.
    const bool in_thirds = contains(title, "<-> gpu(column) total ");
    if (in_thirds && rows.size() % 3 != 0) refuse(fmt::format("lacks rows of {}", name));
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::size_t third = 3 * row / rows.size();
      const std::string own_title =
          in_thirds && third < 2
              ? fmt::format("{} {}{}", before(title, " total "), contains(name, "write") ? "write" : "read", third + 1)
              : title;
      read_row(rows.at(row), transfer_of_matrix(name, own_title));
    }
  }

  void read_row(const nlohmann::json& row, const core::Transfer& transfer) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const nlohmann::json& cell = row.at(column);
      const std::string rate = cell.is_string() ? core::lower_case(cell.get<std::string>()) : cell.dump();
      read_cell(column, rate, transfer, {.number = object_.first_line});
    }
  }

  Object object_;
};

}  // namespace

std::unique_ptr<Reader> nvbandwidth_reader() { return std::make_unique<NvbandwidthReader>(); }
std::unique_ptr<Reader> nvbandwidth_json_reader() { return std::make_unique<NvbandwidthJsonReader>(); }

}  // namespace truepeak::formats::paste
