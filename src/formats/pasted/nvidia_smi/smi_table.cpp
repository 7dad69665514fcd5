// nvidia-smi's default table. A GPU has two or three rows of three cells:
//   |   0  Tesla T4          On | 00000000:00:04.0 Off |                0 |
//   | N/A  40C  P0    26W / 70W |    15MiB / 15360MiB  |   0%     Default |
//   |                           |                      |         Disabled |

#include <map>

#include "core/base/text.hpp"
#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

class SmiTableReader : public Reader {
 public:
  bool read(const Line& line) override {
    if (!contains(line.text, "|")) return false;
    // The cells are counted from the right, because a log's prefix may hold a bar.
    const std::vector<std::string_view> parts = core::split(line.text, '|');
    if (parts.size() < 5) {
      if (rows_ == 1) throw CutOff(line);
      return parts.size() > 2 && read_process_row(parts[parts.size() - 2]);
    }
    const std::string_view left = trimmed(parts[parts.size() - 4]);
    const std::string_view middle = trimmed(parts[parts.size() - 3]);
    const std::string_view right = trimmed(parts[parts.size() - 2]);
    if (read_name_row(left, middle, right, line)) return true;
    if (rows_ == 1) {
      read_state_row(left, middle, right, line);
      return true;
    }
    if (contains(left, "w /") && contains(middle, "b /"))
      line.refuse("the row", left, "lacks the row above it, which says whose it is", "Paste the whole table.");
    if (rows_ != 2 || !left.empty() || !middle.empty()) return false;
    snapshot_.read(Field::mig, right, line);
    finish();
    return true;
  }

 private:
  bool read_name_row(std::string_view left, std::string_view middle, std::string_view right, const Line& line) {
    std::string_view index = first_word(left);
    if (index.ends_with('.')) index.remove_suffix(1);  // until driver 295, which has no mode after the name
    const bool has_mode = is_one_of(last_word(left), {"on", "off", "n/a", "err!", "tcc", "wddm", "mcdm"});
    const bool has_display = is_one_of(last_word(middle), {"on", "off", "n/a", "err!"});
    if (!is_whole_number(index) || !(is_bus_id(first_word(middle)) || (has_mode && has_display))) return false;
    finish();
    if (const auto number = core::parse_number<int>(index)) processes_[*number] = 0;
    snapshot_.read(Field::index, index, line);
    snapshot_.read(Field::name, trimmed(after(has_mode ? left.substr(0, left.rfind(' ')) : left, " ")), line);
    if (has_mode) snapshot_.read(Field::driver_model, last_word(left), line);
    if (is_bus_id(first_word(middle))) snapshot_.read(Field::bus_id, first_word(middle), line);
    read_ecc(right, line);
    rows_ = 1;
    return true;
  }

  // "0  N/A  N/A  607  C  python3  7528MiB", which early drivers print without the two instances.
  bool read_process_row(std::string_view row) {
    const std::vector<std::string_view> words = words_of(trimmed(row));
    const auto computes = [&](std::size_t pid) {
      return pid + 2 < words.size() && is_whole_number(words[pid]) && words[pid + 1] == "c";
    };
    if (!computes(1) && !computes(3)) return false;
    const auto listed = processes_.find(core::parse_number<int>(words.front()).value_or(-1));
    if (listed == processes_.end()) return false;
    finish();
    gpu({.index = listed->first}).facts.compute_processes = ++listed->second;
    return true;
  }

  // With ECC on, the cell counts the uncorrected errors. The earliest layout has the corrected ones before them.
  void read_ecc(std::string_view cell, const Line& line) {
    const std::string_view first = first_word(cell);
    const std::string_view second = first_word(after(cell, " "));
    snapshot_.read(Field::ecc, starts_with_digit(cell) ? "on" : first, line);
    if (!is_whole_number(first)) return;
    if (is_whole_number(second)) snapshot_.read(Field::corrected, first, line);
    snapshot_.read(Field::uncorrected, is_whole_number(second) ? second : first, line);
  }

  void read_state_row(std::string_view left, std::string_view middle, std::string_view right, const Line& line) {
    std::vector<std::string_view> words = words_of(left);
    // Old drivers print "62 C", and a limit of four digits touches its slash.
    std::erase_if(words, [](std::string_view word) { return word == "c" || word == "/"; });
    if (words.size() != 5) line.refuse("the cell", left, "is not fan, temperature, state, power and limit");
    snapshot_.read(Field::temperature, words[1], line, Unit::optional);
    snapshot_.read(Field::performance_state, words[2], line);
    snapshot_.read(Field::power, words[3], line);
    snapshot_.read(Field::enforced_limit, words[4].substr(words[4].starts_with('/') ? 1 : 0), line);
    if (middle.ends_with('b')) snapshot_.read(Field::memory, trimmed(middle.substr(middle.rfind('/') + 1)), line);
    if (contains(right, "%")) snapshot_.read(Field::busy, first_word(right), line);
    rows_ = 2;
  }

  void finish() override {
    if (rows_ == 1) note("A GPU of the table lacks its second row, with the power and the temperature.");
    flush(snapshot_);
    rows_ = 0;
  }

  SnapshotBuilder snapshot_;
  std::map<int, int> processes_;  // of each GPU since its last rows
  int rows_ = 0;                  // that this GPU has had so far
};

}  // namespace

std::unique_ptr<Reader> smi_table_reader() { return std::make_unique<SmiTableReader>(); }

}  // namespace truepeak::formats::paste
