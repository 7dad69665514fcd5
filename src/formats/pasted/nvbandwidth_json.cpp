// nvbandwidth --json. The object is gathered from among the other lines, and then given to the JSON library:
//   {"nvbandwidth": {"GPU Device list": ["0: NVIDIA L40S (00000000:01:00): (host)"], "testcases": [
//     {"bandwidth_description": "memcpy CE ...", "bandwidth_matrix": [["25.1"]], "name": "host_to_device_memcpy_ce"}]}}

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/nvbandwidth_tests.hpp"
#include "formats/pasted/reader.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

class NvbandwidthJsonReader : public Reader {
 public:
  NvbandwidthJsonReader() : Reader(core::Format::nvbandwidth_json) {}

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
  static constexpr std::size_t longest_name = 100;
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

  void read_row(const nlohmann::json& row, core::Transfer transfer) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (!devices_.empty() && column >= devices_.size())
        return note("Columns of nvbandwidth beyond its list of devices are left out.");
      const Identity identity = devices_.empty() ? Identity{.index = static_cast<int>(column)} : devices_[column];
      // A GPU's place in the result must not depend on which cells are N/A.
      gpu(identity);
      const nlohmann::json& cell = row.at(column);
      const std::string rate = cell.is_string() ? core::lower_case(cell.get<std::string>()) : cell.dump();
      if (rate == "n/a") continue;
      transfer.bytes_per_second = read_bytes_per_second(rate, 1e9, {.number = object_.first_line});
      if (transfer.bytes_per_second > 0) store(identity, transfer);
    }
  }

  Object object_;
  std::size_t prefix_words_ = 0;
  std::vector<Identity> devices_;
};

}  // namespace

std::unique_ptr<Reader> nvbandwidth_json_reader() { return std::make_unique<NvbandwidthJsonReader>(); }

}  // namespace truepeak::formats::paste
