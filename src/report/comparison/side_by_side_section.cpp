#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/evidence/statistics.hpp"
#include "report/comparison/sections.hpp"

namespace truepeak::report::compared {
namespace {

using core::compare::Across;
using core::compare::Change;
using core::compare::Outcome;
using core::compare::Row;
using core::compare::SideBySide;
using Figure = core::compare::Cell;

constexpr std::size_t most_columns_shown = 8;
constexpr std::size_t most_rows_in_order = 40;

bool has_change(const Row& row, Change change) { return std::ranges::count(row.cells, change, &Figure::change) > 0; }

bool lost_a_result(const Row& row) {
  return std::ranges::any_of(row.cells, [](const Figure& each) {
    return each.status == Outcome::failed || each.status == Outcome::unavailable;
  });
}

bool is_shared(const Row& row) {
  return std::ranges::count_if(row.cells, [](const Figure& each) { return each.status != Outcome::absent; }) > 1;
}

std::size_t shared_rows(const SideBySide& table) {
  return static_cast<std::size_t>(std::ranges::count_if(table.rows, is_shared));
}

bool needs_a_look(const Row& row) {
  return has_change(row, Change::slower) || has_change(row, Change::faster) || lost_a_result(row);
}

Mark mark_of(const Figure& figure, Across across) {
  if (figure.status == Outcome::failed) return Mark::bad;
  if (across == Across::boards) return Mark::none;
  return figure.change == Change::slower ? Mark::warning : figure.change == Change::faster ? Mark::good : Mark::none;
}

std::string times_text(std::optional<double> ratio) {
  if (!ratio) return "";
  return *ratio > 0.1 && *ratio < 1 ? fmt::format("{:.2f}x", *ratio) : core::format_number(*ratio) + "x";
}

std::string steps_text(const Figure& figure) {
  std::vector<std::string> parts;
  for (const core::compare::Movement& step : figure.steps) {
    parts.push_back(fmt::format("{} {}: {}{}.", id_of(step.cause), change_text(step.ratio), step.evidence,
                                step.was ? fmt::format(" (in the first column: {})", *step.was) : ""));
  }
  return fmt::to_string(fmt::join(parts, " "));
}

// Many columns tend to share a cause, so the one that moved most stands for them.
std::string why_text(const Row& row) {
  const auto moved_most = std::ranges::max_element(row.cells, {}, [](const Figure& each) {
    return each.steps.empty() ? 0 : std::max(each.steps.front().ratio, 1 / each.steps.front().ratio);
  });
  if (moved_most->steps.empty() || row.cells.size() == 2) return steps_text(row.cells.back());
  return fmt::format("In column {}, {}", moved_most - row.cells.begin() + 1, steps_text(*moved_most));
}

std::vector<Column> columns_of(const SideBySide& table) {
  std::vector<Column> columns{{"Result"}, {"Unit"}};
  const std::size_t count = table.columns.size();
  if (count > most_columns_shown) {
    columns.insert(columns.end(), {{"1", true}, {"Lowest", true}, {"Highest", true}});
  } else {
    for (std::size_t column = 1; column <= count; ++column) {
      columns.push_back({std::to_string(column), true});
      if (column > 1 && table.across == Across::boards)
        columns.insert(columns.end(), {{"Speed", true}, {"Rated", true}});
    }
  }
  if (table.across != Across::boards) {
    columns.push_back({count == 2 ? "Change" : "Largest change", true});
    columns.push_back({"Noise", true});
  }
  columns.push_back({.title = table.across == Across::boards ? "Why it is not as rated" : "Why", .prose = true});
  return columns;
}

void add_largest_change(const Row& row, std::vector<Cell>& cells) {
  const Figure& farthest = *std::ranges::max_element(
      row.cells, {}, [](const Figure& each) { return each.ratio ? std::max(*each.ratio, 1 / *each.ratio) : 0; });
  cells.emplace_back(farthest.ratio ? change_text(*farthest.ratio) : "");
  cells.emplace_back(farthest.noise ? fmt::format("{:.1f}%", 100 * *farthest.noise) : "");
}

std::vector<Cell> cells_of(const Row& row, Across across) {
  std::vector<double> values;
  for (const Figure& figure : row.cells) {
    if (figure.value && !figure.window) values.push_back(*figure.value);
  }
  const core::Scale scale = row.result.scale(values.empty() ? 1 : values.front());
  const auto number = [&](double value) { return core::format_number(value / scale.factor); };
  const auto cell_of = [&](const Figure& figure) {
    return Cell(figure.value                       ? (figure.window ? "burst " : "") + number(*figure.value)
                : figure.status == Outcome::failed ? "failed"
                                                   : "-",
                mark_of(figure, across));
  };
  std::vector<Cell> cells{title_of(row.result), std::string(scale.name)};
  if (row.cells.size() > most_columns_shown) {
    cells.insert(cells.end(), {cell_of(row.cells.front()), values.empty() ? "" : number(std::ranges::min(values)),
                               values.empty() ? "" : number(std::ranges::max(values))});
  } else {
    for (const Figure& figure : row.cells) {
      cells.push_back(cell_of(figure));
      if (&figure != row.cells.data() && across == Across::boards)
        cells.insert(cells.end(), {times_text(figure.ratio), times_text(figure.predicted_ratio)});
    }
  }
  if (across != Across::boards) add_largest_change(row, cells);
  cells.emplace_back(why_text(row));
  return cells;
}

Table table_of(const SideBySide& table, bool only_changes) {
  std::vector<const Row*> rows;
  for (const Row& row : table.rows) {
    if (is_shared(row) && (!only_changes || needs_a_look(row))) rows.push_back(&row);
  }
  if (rows.size() > most_rows_in_order)
    std::stable_partition(rows.begin(), rows.end(), [](const Row* row) { return needs_a_look(*row); });
  Table shown{columns_of(table)};
  for (const Row* row : rows) shown.rows.push_back(cells_of(*row, table.across));
  return shown;
}

Bars ratio_bars(const SideBySide& table) {
  const bool rated = table.across == Across::boards;
  Bars bars{
      .axis = {"Speed of 2 over speed of 1", Spacing::logarithmic},
      .series = rated ? std::vector<std::string>{"by the specifications", "measured"} : std::vector<std::string>{""}};
  for (const Row& row : table.rows) {
    const Figure& figure = row.cells.back();
    if (!figure.ratio) continue;
    BarRow& bar = bars.rows.emplace_back(BarRow{.label = title_of(row.result),
                                                .values = {figure.ratio},
                                                .text = rated ? times_text(figure.ratio) : change_text(*figure.ratio),
                                                .mark = mark_of(figure, table.across)});
    if (rated) bar.values.insert(bar.values.begin(), figure.predicted_ratio);
    bar.tip = fmt::format("{}: {}. {}", bar.label, bar.text, steps_text(figure));
  }
  return bars;
}

List legend_of(const SideBySide& table) {
  List legend;
  for (const core::compare::Origin& column : table.columns) {
    legend.items.push_back(
        fmt::format("{}: {}{}, {}{}", legend.items.size() + 1,
                    table.across == Across::boards ? column.board.value_or("") + ", " : "", column.file.value_or(""),
                    table.across == Across::runs ? "" : place_of(column) + ", ", column.time.value_or("")));
  }
  return legend;
}

// Of the last column, in the results of one kind.
std::optional<std::string> speed_in(const SideBySide& table, bool (*is_of_kind)(core::Metric), const char* kind) {
  std::vector<double> measured;
  std::vector<double> rated;
  for (const Row& row : table.rows) {
    const Figure& figure = row.cells.back();
    if (!row.result.metric || !is_of_kind(*row.result.metric) || !figure.ratio || !figure.predicted_ratio) continue;
    measured.push_back(*figure.ratio);
    rated.push_back(*figure.predicted_ratio);
  }
  if (measured.empty()) return std::nullopt;
  return fmt::format("{} in {} (rated {})", times_text(core::median(measured)), kind, times_text(core::median(rated)));
}

std::string summary_of_boards(const SideBySide& table) {
  std::vector<std::string> parts;
  for (const auto& part :
       {speed_in(table, core::is_compute, "arithmetic"), speed_in(table, core::is_memory, "memory")}) {
    if (part) parts.push_back(*part);
  }
  if (parts.empty() || table.columns.size() > 2)
    return "Each speed is relative to column 1, both as measured and as rated.";
  return fmt::format("Typically, {} gives {} of the speed of {}.", table.columns.back().board.value_or("2"),
                     fmt::join(parts, " and "), table.columns.front().board.value_or("1"));
}

}  // namespace

std::string summary_of(const SideBySide& table) {
  const auto count_rows = [&](auto test) { return static_cast<std::size_t>(std::ranges::count_if(table.rows, test)); };
  const std::size_t in_common = shared_rows(table);
  if (in_common == 0) {
    std::set<std::string_view> ids;
    for (const Row& row : table.rows) ids.insert(row.result.id);
    return fmt::format("These have no result in common{}.",
                       ids.size() < table.rows.size() ? ": their data, shapes or other parameters differ" : "");
  }
  if (table.across == Across::boards) return summary_of_boards(table);
  const bool one_device = table.across == Across::runs;
  if (!table.changed) {
    return fmt::format("{}: {}{} {} the same, allowing for noise.", one_device ? "Unchanged" : "Alike",
                       in_common == 1 ? "the result" : fmt::format("all {} results", in_common),
                       in_common < table.rows.size() ? " in common" : "", in_common == 1 ? "is" : "are");
  }
  std::vector<std::string> parts;
  for (const auto& [count, word] :
       {std::pair{count_rows([](const Row& row) { return has_change(row, Change::slower); }), "slower"},
        {count_rows([](const Row& row) { return has_change(row, Change::faster); }), "faster"},
        {count_rows(lost_a_result), "failed or unavailable"}}) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, word));
  }
  return fmt::format("{}: of {}, {}.", one_device ? "Changed" : "Different", count_of(in_common, "result"),
                     fmt::join(parts, ", "));
}

void add_side_by_side(const SideBySide& table, bool among_many, Page& page) {
  const core::compare::Origin& first = table.columns.front();
  const std::string board = first.board.value_or("");
  const std::string title =
      table.across == Across::boards ? count_of(table.columns.size(), "board") + " side by side"
      : table.across == Across::runs
          ? fmt::format("{}, {}: {}", board, place_of(first), count_of(table.columns.size(), "run"))
          : fmt::format("{}: {}", board, count_of(table.columns.size(), "device"));
  Section section{title};
  if (const std::string summary = summary_of(table); !page.headline.ends_with(summary))
    section.blocks.emplace_back(Paragraph{summary});
  if (!among_many || table.changed) {
    section.blocks.emplace_back(legend_of(table));
    if (!table.notes.empty()) section.blocks.emplace_back(Paragraph{fmt::to_string(fmt::join(table.notes, " "))});
    if (table.columns.size() == 2 && table.changed) section.blocks.emplace_back(ratio_bars(table));
    section.blocks.emplace_back(table_of(table, among_many));
    if (const std::size_t alone = table.rows.size() - shared_rows(table); alone > 0)
      section.blocks.emplace_back(
          Paragraph{fmt::format("Left out: {} that only one of them has.", count_of(alone, "result"))});
  }
  page.sections.push_back(std::move(section));
  if (among_many)
    page.sections.push_back({title + ", in full", {legend_of(table), table_of(table, false)}, {}, Shown::folded});
}

}  // namespace truepeak::report::compared
