#include "formats/pasted/language/record_sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// Without the empty ones that separators at the ends of the line leave.
std::vector<std::string> cells_apart(std::string_view raw, char separator) {
  std::vector<std::string> cells;
  for (const std::string_view cell : core::split(trimmed(raw), separator)) cells.push_back(plain_value(cell));
  if (!cells.empty() && cells.back().empty()) cells.pop_back();
  if (!cells.empty() && cells.front().empty()) cells.erase(cells.begin());
  return cells;
}

bool is_unit_of_size(std::string_view word) { return is_one_of(core::lower_case(word), {"gib", "mib", "gb", "mb"}); }

// Whether a word goes on with the cell before it: "4.58 GiB", "8.03 B", "pp 512", "tg128 @ d4096", "S_PP t/s".
bool continues_cell(std::string_view cell, std::string_view word) {
  const std::string last = core::lower_case(last_word(cell));
  const std::string next = core::lower_case(word);
  if (starts_with_digit(last)) return is_unit_of_size(next) || is_one_of(next, {"b", "m", "@"});
  if (!contains(cell, " ") && is_one_of(last, {"t_pp", "s_pp", "t_tg", "s_tg", "t", "s"}))
    return next == "t/s" || next == "s";
  return last == "@" || next == "@" || (is_one_of(last, {"pp", "tg"}) && starts_with_digit(next));
}

std::vector<std::string> phrases_of(std::string_view printed) {
  std::vector<std::string> phrases;
  for (const std::string_view word : words_of(printed)) {
    if (phrases.empty() || !continues_cell(phrases.back(), word)) {
      phrases.emplace_back(word);
    } else {
      phrases.back().append(" ").append(word);
    }
  }
  return phrases;
}

void join_cells(std::vector<std::string>& cells, std::size_t first, std::size_t count, std::string_view glue) {
  const auto begin = cells.begin() + static_cast<std::ptrdiff_t>(first);
  const auto end = begin + static_cast<std::ptrdiff_t>(count);
  *begin = fmt::format("{}", fmt::join(begin, end, glue));
  cells.erase(begin + 1, end);
}

}  // namespace

PrintedTable::PrintedTable(const Line& heading) : closed_(heading.text.ends_with('|')) {
  columns_ = contains(heading.text, "|") ? cells_apart(heading.text, '|') : phrases_of(heading.text);
  for (std::string& column : columns_) column = core::lower_case(column);
  if (columns_.size() > most_entries) columns_.clear();
}

bool PrintedTable::has(std::string_view column) const { return std::ranges::find(columns_, column) != columns_.end(); }

std::vector<std::string> PrintedTable::cells(const Line& line) const {
  const bool piped = contains(line.text, " | ") || line.text.starts_with('|');
  return piped ? cells_between_pipes(line.raw) : cells_between_spaces(line.printed);
}

std::vector<std::string> PrintedTable::cells_between_pipes(std::string_view raw) const {
  const std::size_t end = closed_ ? raw.rfind('|') + 1 : raw.size();
  std::vector<std::string> cells = cells_apart(raw.substr(0, end), '|');
  // A selection easily misses the last pipe, and the figure before it is whole if it has its decimals.
  const std::string rest = plain_value(raw.substr(end));
  if (cells.size() + 1 == size() && starts_with_digit(rest) && !lacks_decimals(first_word(rest))) cells.push_back(rest);
  if (cells.size() <= size()) return cells;
  // The patterns that place tensors have pipes of their own, and a log's line may lack its line break before a row.
  const auto patterns = static_cast<std::size_t>(std::ranges::find(columns_, "ot") - columns_.begin());
  if (patterns < size()) {
    join_cells(cells, patterns, cells.size() - size() + 1, "|");
  } else if (cells.size() == size() + 1 && !trimmed(raw).starts_with('|')) {
    cells.erase(cells.begin());
  }
  return cells;
}

// Only the model's type has any number of words, and its size ends it. The last cell has a rate and its deviation.
std::vector<std::string> PrintedTable::cells_between_spaces(std::string_view printed) const {
  std::vector<std::string> cells = phrases_of(printed);
  const auto model = static_cast<std::size_t>(std::ranges::find(columns_, "model") - columns_.begin());
  const auto is_size = [](const std::string& cell) { return is_unit_of_size(last_word(cell)); };
  const auto size_at = static_cast<std::size_t>(std::ranges::find_if(cells, is_size) - cells.begin());
  if (model < size() && model < size_at && size_at < cells.size()) join_cells(cells, model, size_at - model, " ");
  if (has("t/s") && cells.size() > size()) join_cells(cells, size() - 1, cells.size() - size() + 1, " ");
  return cells;
}

Record PrintedTable::record(const std::vector<std::string>& cells, const Line& line) const {
  if (cells.size() < size()) throw CutOff(line);
  if (cells.size() > size()) {
    line.refuse("the row", line.text, fmt::format("has {} cells for {} columns", cells.size(), size()),
                "Paste each table with its own headings.");
  }
  Record record;
  for (std::size_t i = 0; i < size(); ++i) record.emplace_back(columns_[i], cells[i], line.number);
  return record;
}

bool JsonRecords::read(const Line& line, bool opens, const Visit& visit) {
  if (!opens && open_.empty()) return false;
  for (Entry& member : json_members(line)) {
    if (entry_of(open_, member.key) != nullptr) flush(visit);
    require_at_most(open_.size() + 1, most_entries, "values in one object");
    open_.push_back(std::move(member));
  }
  const std::string_view text = line.text.substr(0, line.text.find_last_not_of(",] ") + 1);
  if (text.ends_with('}')) flush(visit);
  return text.ends_with('}') || contains(text, "\":") || contains(text, "\" :") || is_json_filler(line);
}

void JsonRecords::flush(const Visit& visit) {
  if (!open_.empty()) visit(std::exchange(open_, {}));
}

Record sql_record(const Line& line) {
  const std::vector<std::string_view> keys = core::split(before(after(after(line.text, "insert into"), "("), ")"), ',');
  if (keys.empty()) line.refuse("the statement", line.text, "names no columns");
  require_at_most(keys.size(), most_entries, "values in one object");
  std::string_view rest = after(line.raw, "('");
  Record record;
  for (const std::string_view key : keys) {
    const std::size_t end = std::min(rest.find("',"), rest.find("')"));
    if (end == npos) throw CutOff(line);
    record.emplace_back(trimmed(key), rest.substr(0, end), line.number);
    rest = after(rest.substr(end + 1), "'");
  }
  if (!rest.empty()) line.refuse("the statement", line.text, "has more values than columns");
  return record;
}

}  // namespace truepeak::formats::paste
