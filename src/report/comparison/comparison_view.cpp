// A comparison's page, without its charts, for a terminal.

#include <fmt/format.h>

#include "report/comparison/comparison_report.hpp"

namespace truepeak::report {
namespace {

constexpr std::size_t most_terminal_rows = 40;

std::string rows_text(const Table& table, const Style& style) {
  const Table shown = abridged(table, style.all_ledgers ? table.rows.size() : most_terminal_rows);
  std::string text = table_text(shown, style, "  ");
  if (text.find("* ") != std::string::npos) text += "  * marks a figure that differs by more than noise, or failed.\n";
  if (shown.rows.size() < table.rows.size())
    text += fmt::format("  ...and {} more, which --verbose lists.\n", table.rows.size() - shown.rows.size());
  return text;
}

std::string block_text(const Block& block, const Style& style) {
  if (const auto* paragraph = std::get_if<Paragraph>(&block)) return wrap("  ", paragraph->text, 2);
  if (const auto* table = std::get_if<Table>(&block)) return "\n" + rows_text(*table, style);
  std::string text;
  if (const auto* list = std::get_if<List>(&block)) {
    for (const std::string& item : list->items) text += wrap("  ", item, 5);
  }
  return text;
}

}  // namespace

std::string render(const core::compare::Comparison& comparison, const Style& style) {
  const Page page = page_of(comparison);
  std::string text = fmt::format("{}: {}.\n", page.title, paint(id_of(comparison.verdict), comparison.verdict, style)) +
                     wrap("", page.headline, 0);
  for (const Section& section : page.sections) {
    if (section.shown != Shown::everywhere && !style.all_ledgers) continue;
    std::string body;
    for (const Block& block : section.blocks) body += block_text(block, style);
    if (!body.empty()) text += "\n" + wrap(section.title) + body.substr(body.starts_with('\n') ? 1 : 0);
  }
  return text;
}

}  // namespace truepeak::report
