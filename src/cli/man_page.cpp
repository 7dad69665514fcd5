#include "cli/man_page.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <sstream>

#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "platform/system.hpp"

namespace truepeak::cli {
namespace {

// Left alone, roff makes typographic hyphens and quotes, which a shell does not take.
std::string as_roff(std::string_view text) {
  constexpr std::pair<char, const char*> escapes[] = {
      {'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'`', "\\(ga"}, {'~', "\\(ti"}};
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    const auto* escape = std::ranges::find(escapes, letter, &std::pair<char, const char*>::first);
    escaped += escape == std::end(escapes) ? std::string(1, letter) : escape->second;
  }
  return escaped;
}

// Roff fills the lines again. These breaks only keep its source within the 80 columns that its checkers ask for.
std::string roff_sentences(const std::string& text) {
  std::istringstream words(text);
  std::string lines;
  std::string line;
  for (std::string word; words >> word; line += (line.empty() ? "" : " ") + as_roff(word)) {
    if (line.size() + as_roff(word).size() >= 78) lines += std::exchange(line, "") + "\n";
  }
  return lines + line + "\n";
}

std::string roff_footer(const std::string& footer) {
  std::istringstream lines(footer);
  std::string roff;
  bool in_block = false;
  bool in_paragraph = false;
  for (std::string line; std::getline(lines, line);) {
    const bool indented = line.starts_with("  ");
    if (indented != in_block) roff += indented ? ".RS 2\n.nf\n" : ".fi\n.RE\n";
    if (!indented && !line.empty() && !in_paragraph) roff += ".PP\n";
    if (!line.empty()) roff += indented ? as_roff(line.substr(2)) + "\n" : roff_sentences(line);
    in_block = indented;
    in_paragraph = !indented && !line.empty();
  }
  return roff + (in_block ? ".fi\n.RE\n" : "");
}

std::string roff_item(const Argument& argument) {
  std::vector<std::string> words;
  for (const std::string& flag : argument.flags) words.push_back("\\fB" + as_roff(flag) + "\\fR");
  std::string tag = fmt::format("{}", fmt::join(words, ", "));
  if (!argument.placeholder.empty()) tag += (tag.empty() ? "\\fI" : " \\fI") + as_roff(argument.placeholder) + "\\fR";
  return ".TP\n" + tag + "\n" + roff_sentences(argument.description);
}

// The headings of the help, in its order. Each command also has the program's --help, which is said once.
std::string roff_arguments(const CommandReference& command, const std::vector<Argument>& said) {
  std::vector<std::string> headings;
  for (const Argument& argument : command.arguments) headings.push_back(argument.heading);
  core::remove_repeats(headings);
  std::string roff;
  for (const std::string& heading : headings) {
    if (heading != headings.front()) roff += ".PP\n" + roff_sentences(heading + ":");
    for (const Argument& argument : command.arguments) {
      if (argument.heading == heading && std::ranges::count(said, argument.flags, &Argument::flags) == 0)
        roff += roff_item(argument);
    }
  }
  return roff;
}

std::string roff_synopsis(const CommandReference& command) {
  std::string roff = fmt::format("\\fBtruepeak {}\\fR", command.name);
  if (std::ranges::count(command.arguments, false, [](const Argument& each) { return each.flags.empty(); }) > 1)
    roff += " [\\fIFLAG\\fR...]";
  for (const Argument& argument : command.arguments) {
    if (!argument.flags.empty()) continue;
    const std::string words = fmt::format("\\fI{}\\fR{}", argument.placeholder, argument.repeatable ? "..." : "");
    roff += argument.required ? " " + words : " [" + words + "]";
  }
  return roff + "\n";
}

std::string date_of_page() {
  // 32 bits reach 2106, and cannot overflow the calendar.
  const auto fixed = core::parse_number<std::uint32_t>(platform::environment("SOURCE_DATE_EPOCH").value_or(""));
  return fmt::format("{:%Y-%m-%d}", fmt::gmtime(fixed ? std::time_t{*fixed} : std::time(nullptr)));
}

}  // namespace

std::string man_page(const Reference& reference) {
  const CommandReference& program = reference.program;
  std::string roff = fmt::format(".TH TRUEPEAK 1 {} \"truepeak {}\"\n.nh\n.ad l\n", date_of_page(), core::version);
  roff += ".SH NAME\ntruepeak \\- measure an NVIDIA GPU and explain the gap to its rated peak\n.SH SYNOPSIS\n";
  roff += "\\fBtruepeak\\fR [\\fIFLAG\\fR...]\n";
  for (const CommandReference& command : reference.commands) roff += ".br\n" + roff_synopsis(command);
  roff += ".SH DESCRIPTION\n" + roff_sentences(program.summary) + roff_arguments(program, {});
  roff += roff_footer(program.footer) + ".SH COMMANDS\n";
  for (const CommandReference& command : reference.commands) {
    roff += ".SS " + command.name + "\n" + roff_sentences(command.summary + ".");
    roff += roff_arguments(command, program.arguments) + roff_footer(command.footer);
  }
  return roff + ".SH SEE ALSO\n.BR nvidia\\-smi (1)\n.PP\n" +
         roff_sentences(
             "The manual in truepeak's docs folder has the benchmarks, the ledger, the JSON and the "
             "environment variables. Start with usage.md.");
}

}  // namespace truepeak::cli
