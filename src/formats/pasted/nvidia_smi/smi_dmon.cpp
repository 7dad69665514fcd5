// nvidia-smi dmon. Its header names the columns, which differ with -s and -o, and comes again every screenful.

#include <fmt/core.h>

#include <algorithm>

#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/nvidia_smi/column_names.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

constexpr std::pair<std::string_view, Field> dmon_columns[] = {
    {"gpu", Field::index},
    {"pwr", Field::power},
    {"gtemp", Field::temperature},
    {"temp", Field::temperature},
    {"mtemp", Field::memory_temperature},
    {"sm", Field::busy},
    {"mclk", Field::memory_clock},
    {"pclk", Field::sm_clock},
    {"pviol", Field::power_violation},
    {"tviol", Field::thermal_violation},
    {"sbecc", Field::corrected},
    {"dbecc", Field::uncorrected},
    {"pci", Field::replays},
};

class SmiDmonReader : public Reader {
 public:
  bool read(const Line& line) override {
    if (contains(line.text, "gpu")) {
      // pmon's rows look like these.
      if (contains(line.text, "gpu pid type")) columns_.clear();
      return read_header(line);
    }
    return !columns_.empty() && read_row(line);
  }

 private:
  // --format csv puts commas between the same words.
  const std::vector<std::string_view>& cells_of(std::string_view text) {
    if (text.find(',') != npos) {
      spaced_ = text;
      std::ranges::replace(spaced_, ',', ' ');
      text = spaced_;
    }
    split_words(text, cells_);
    return cells_;
  }

  bool read_header(const Line& line) {
    std::vector<std::string_view> names = cells_of(line.text);
    // Markdown takes the '#' for a heading, so it may be gone.
    std::erase(names, "#");
    const auto first = std::ranges::find_if(names, [](std::string_view name) {
      return is_one_of(name, {"gpu", "#gpu"});
    });
    if (names.end() - first < 3) return false;
    // Every group of -s starts with one of these pairs.
    if (!is_one_of(
            fmt::format("{} {}", first[1], first[2]),
            {"pwr gtemp", "pwr temp", "sm mem", "mclk pclk", "pviol tviol", "fb bar1", "sbecc dbecc", "rxpci txpci"})) {
      return false;
    }
    lead_ = static_cast<std::size_t>(first - names.begin());
    // A long log repeats its header thousands of times.
    if (line.text != header_ || columns_.empty()) {
      header_ = line.text;
      columns_ = {Field::index};
      for (auto name = first + 1; name != names.end(); ++name) {
        columns_.push_back(names_.field_of(*name));
        if (auto sentence = names_.note_if_damaged(*name)) note(*std::move(sentence));
      }
    }
    previous_ = {};
    return true;
  }

  bool read_row(const Line& line) {
    const std::vector<std::string_view>& cells = cells_of(line.text);
    const auto is_value = [](std::string_view cell) { return cell == "-" || is_whole_number(without_minus(cell)); };
    // The default table has rows of numbers too.
    if (cells.size() <= lead_ || cells.back() == "|") return false;
    const std::size_t given = cells.size() - lead_;
    const auto first = cells.begin() + static_cast<std::ptrdiff_t>(lead_);
    const bool fits =
        given == columns_.size() && is_whole_number(*first) && std::any_of(first + 1, cells.end(), is_value);
    // So have gpu-burn, between its brackets, and the arrays in the log of llama.cpp.
    if (!fits && (static_cast<std::size_t>(std::count_if(first, cells.end(), is_value)) * 2 <= given ||
                  contains(line.text, "/s)") || contains(line.text, "= [")))
      return false;
    if (given < columns_.size() || lost_digits(cells.back(), line)) throw CutOff(line);
    if (given > columns_.size())
      line.refuse("the row", line.text, fmt::format("has {} values for {} columns", given, columns_.size()));
    SnapshotBuilder snapshot;
    for (std::size_t i = 0; i < given; ++i) {
      if (const auto field = columns_[i]) snapshot.read(*field, cells[lead_ + i], line, Unit::optional);
    }
    if (!line.ended && previous_.row == 0 && columns_.back()) note(ends_in_a_value);
    store(snapshot);
    previous_ = {.row = trimmed_width(line), .last_cell = cells.back().size()};
    return true;
  }

  static std::size_t trimmed_width(const Line& line) { return line.raw.find_last_not_of(' ') + 1; }

  // Rows have one width, unless their spaces were collapsed.
  [[nodiscard]] bool lost_digits(std::string_view last_cell, const Line& line) const {
    return !line.ended && columns_.back() && last_cell.size() < previous_.last_cell &&
           trimmed_width(line) != previous_.row;
  }

  struct Widths {
    std::size_t row = 0;
    std::size_t last_cell = 0;
  };

  ColumnNames names_{dmon_columns};
  std::string header_;
  std::vector<std::optional<Field>> columns_;
  std::size_t lead_ = 0;  // the words before the GPU's index: a log's prefix, a date, a time
  Widths previous_;
  std::string spaced_;
  std::vector<std::string_view> cells_;
};

}  // namespace

std::unique_ptr<Reader> smi_dmon_reader() { return std::make_unique<SmiDmonReader>(); }

}  // namespace truepeak::formats::paste
