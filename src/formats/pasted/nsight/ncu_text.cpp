// Nsight Compute's text page. Under a launch's heading come sections of rows, with advice in prose between them:
//     Section: GPU Speed Of Light Throughput
//     ----------------------- ----------- ------------
//     Duration                         ms         2.19
// Pastes lose their columns, so a row is known by its label, its unit and its number.

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>
#include <span>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/nsight/ncu_metrics.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// Where the last ", device " stands that has a number after it, for the label "device".
std::size_t find_numbered(std::string_view text, std::string_view label) {
  const std::string mark = fmt::format(", {} ", label);
  for (std::size_t at = text.rfind(mark); at != npos; at = at == 0 ? npos : text.rfind(mark, at - 1)) {
    if (starts_with_digit(text.substr(at + mark.size()))) return at;
  }
  return npos;
}

std::string_view number_after(std::string_view text, std::string_view label) {
  const std::size_t at = find_numbered(text, label);
  if (at == npos) return {};
  const std::string_view rest = after(text.substr(at), label).substr(1);
  return rest.substr(0, rest.find_first_not_of("0123456789."));
}

// Whether the start of the kernel's name must be on an earlier line.
bool lacks_start(std::string_view name) {
  const auto closes_more = [&](char opening, char closing) {
    return std::ranges::count(name, closing) > std::ranges::count(name, opening);
  };
  return name.empty() || name.starts_with('(') || name.starts_with('<') || name.starts_with("x(") ||
         closes_more('(', ')') || closes_more('<', '>');
}

// Of "64, 64, 1".
std::optional<double> product_of(std::string_view sides) {
  const std::vector<std::string_view> parts = core::split(sides, ',');
  double product = parts.size() == 3 ? 1 : 0;
  for (const std::string_view part : parts) product *= core::parse_number<unsigned>(trimmed(part)).value_or(0);
  return product > 0 ? std::optional(product) : std::nullopt;
}

// The name is followed by the grid and the block, or in old versions by the time.
core::KernelProfile kernel_named(std::string_view title) {
  core::KernelProfile kernel;
  const std::size_t times = title.rfind(")x(");
  const std::size_t grid = times == npos ? npos : title.rfind('(', times);
  const std::size_t comma = title.rfind(", ");
  if (grid != npos) {
    kernel.blocks = product_of(title.substr(grid + 1, times - grid - 1));
    kernel.block_threads = product_of(before(title.substr(times + 3), ")"));
    title = title.substr(0, grid);
  } else if (comma != npos && starts_with_digit(title.substr(comma + 2)) && is_digit(title.back())) {
    title = title.substr(0, comma);
  }
  kernel.name = trimmed(title);
  return kernel;
}

// The line that names a launch on Nsight Compute's text page, which terminals and people wrap:
//   add(int, float *) (64, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 8.6
//   add(int, float*), 2020-Oct-28 10:36:31, Context 1, Stream 7
// It is known only by what follows it, so this keeps the last few lines that meant nothing else.
class NcuHeading {
 public:
  // The raw text keeps the stars of pointers, which are no emphasis here.
  void add(const Line& line) {
    lines_.emplace_back(line.raw);
    if (lines_.size() > most_lines) lines_.pop_front();
  }

  // The launch that those lines name, if any, and forgets them. Each starts with so many words of a log's.
  std::optional<Launch> take(std::size_t prefix_words, const Line& line) {
    std::string printed;
    std::vector<std::size_t> starts;
    for (std::string& kept : lines_) {
      std::ranges::replace(kept, '\t', ' ');
      starts.push_back(printed.size());
      printed += fmt::format("{} ", fmt::join(words_of(without_words(kept, prefix_words)), " "));
    }
    lines_.clear();
    const std::string text = core::lower_case(printed);
    // A summary over launches counts its invocations, and may have no context.
    std::size_t end = find_numbered(text, "context");
    if (end == npos) end = find_numbered(text, "invocations");
    // People cut the heading after the grid and the block.
    if (const std::size_t times = text.rfind(")x("); end == npos && times != npos) end = text.find(") ", times);
    if (end == npos) return std::nullopt;
    if (text[end] == ')') ++end;

    std::erase_if(starts, [&](std::size_t start) { return start > end; });
    const auto title = [&] { return std::string_view(printed).substr(starts.back(), end - starts.back()); };
    while (starts.size() > 1 && lacks_start(title())) starts.pop_back();
    Launch launch{.kernel = kernel_named(title())};
    launch.snapshot.read(Field::index, number_after(text, "device"), line);
    launch.snapshot.read(Field::capability, number_after(text, "cc"), line);
    return launch;
  }

 private:
  static constexpr std::size_t most_lines = 16;

  std::deque<std::string> lines_;
};

struct MetricRow {
  std::string_view label;
  std::string_view unit;
  std::vector<std::string_view> numbers;  // several where spaces part the thousands, and in a summary
};

bool is_printed_number(std::string_view word) {
  return starts_with_digit(without_minus(word)) && is_digit(word.back()) &&
         word.find_first_not_of("0123456789.,'-") == npos;
}

std::optional<MetricRow> metric_row(std::string_view text) {
  constexpr int most_label_words = 3;
  std::size_t end = text.find(' ');
  for (int words = 1; words <= most_label_words && end != npos; ++words, end = text.find(' ', end + 1)) {
    if (!NcuMetrics::is_wanted(text.substr(0, end))) continue;
    MetricRow row{.label = text.substr(0, end), .numbers = words_of(text.substr(end))};
    if (NcuMetrics::is_unit(row.numbers.front())) {
      row.unit = row.numbers.front();
      row.numbers.erase(row.numbers.begin());
    }
    // People point at a value with words after it, but without a unit such a line is the advice's prose.
    const auto remark = std::ranges::find_if_not(row.numbers, is_printed_number);
    if (remark == row.numbers.begin() || (row.unit.empty() && remark != row.numbers.end())) continue;
    row.numbers.erase(remark, row.numbers.end());
    return row;
  }
  return std::nullopt;
}

class NcuTextReader : public Reader {
 public:
  bool read(const Line& line) override {
    const std::string_view text = line.text;
    if (const std::size_t at = text.find("section: "); at != npos) {
      start_table(text.substr(0, at), line);
      start_launch_if_repeated(text.substr(at));
      in_sections_ = true;
      // Other files have sections too.
      return launch_ || contains(text, "gpu speed of light");
    }
    if (text.ends_with("------") && text.find_first_of("+<") == npos) {
      start_table(before(text, "--"), line);
    } else if (text.ends_with(" minimum maximum average")) {
      summary_ = true;
    } else if (read_row(line)) {
      return true;
    } else {
      heading_.add(line);
    }
    return false;
  }

 private:
  void start_table(std::string_view prefix, const Line& line) {
    prefix_words_ = words_of(prefix).size();
    auto launch = heading_.take(prefix_words_, line);
    if (!launch) return;
    finish();
    launch_ = std::move(launch);
  }

  // Where the headings are left out, a section or a row that comes again is the only sign of the next launch.
  void start_launch_if_repeated(std::string_view name) {
    if (seen_.contains(name)) finish();
    seen_.emplace(name);
  }

  bool read_row(const Line& line) {
    // This spares a long log of nvidia-smi -q the look-ups below.
    if (contains(without_words(line.text, prefix_words_), " : ")) return false;
    auto row = metric_row(without_words(line.text, prefix_words_));
    if (!row) row = metric_row(without_log_prefix(line.text));
    if (!row || (row->unit.empty() && !launch_ && !in_sections_)) return false;
    if (!in_sections_) {
      start_table(line.text.substr(0, static_cast<std::size_t>(row->label.data() - line.text.data())), line);
      start_launch_if_repeated(row->label);
    }
    Launch& launch = launch_ ? *launch_ : launch_.emplace(Launch{.kernel = {.name = "unnamed"}});
    std::span<const std::string_view> value = row->numbers;
    if (summary_ && value.size() % 3 == 0) {
      value = value.last(value.size() / 3);
      note("Nsight Compute's summary is read as one launch of each kernel, with the average values.");
    }
    metrics_.read(row->label, row->unit, fmt::format("{}", fmt::join(value, " ")), line, launch);
    if (!line.ended) note(ends_in_a_value);
    return true;
  }

  void finish() override {
    if (launch_) {
      launch_->kernel.id = std::to_string(launches_);
      check_launch_count(++launches_);
      store(launch_->snapshot, launch_->profile());
    }
    launch_.reset();
    seen_.clear();
    in_sections_ = summary_ = false;
  }

  NcuHeading heading_;
  NcuMetrics metrics_;
  std::optional<Launch> launch_;
  std::set<std::string, std::less<>> seen_;  // this launch's sections, or its rows if it has none
  bool in_sections_ = false;
  bool summary_ = false;
  std::size_t prefix_words_ = 0;
  std::size_t launches_ = 0;
};

}  // namespace

std::unique_ptr<Reader> ncu_text_reader() { return std::make_unique<NcuTextReader>(); }

}  // namespace truepeak::formats::paste
