#include <fmt/format.h>

#include "core/base/shell.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "report/page/composing.hpp"
#include "report/summary/answer.hpp"
#include "report/summary/watch_summary.hpp"

namespace truepeak::report {
namespace {

std::vector<Highlight> activity_highlights(const core::Interval& working) {
  std::vector<Highlight> highlights;
  const auto add = [&](const char* label, std::optional<double> value, double factor, const char* unit) {
    if (value) highlights.push_back({label, fmt::format("{:.0f}", *value * factor), unit});
  };
  add("Busy", working.running(), 100, "%");
  add("Tensor cores", working[core::Signal::tensor], 100, "%");
  add("Memory", working[working.has_activity() ? core::Signal::dram : core::Signal::memory_busy], 100, "%");
  add("Clock", working.clock(), 1, "MHz");
  add("Power", working[core::Signal::power_w], 1, "W");
  return highlights;
}

}  // namespace

DevicePart watch_part(const core::WatchedGpu& gpu) {
  const core::Diagnosis& diagnosis = gpu.diagnosis;
  DevicePart part{fmt::format("Watched for {:.1f} s. {}", gpu.seconds, diagnosis.summary)};
  if (did_work(gpu)) {
    part.headline = fmt::format("{} {} {}", answer_to(verdict_of(gpu)), diagnosis.summary, working_time(gpu));
    part.highlights = activity_highlights(diagnosis.working);
    Section ledger = ledger_section("Where the time goes", diagnosis.ledger,
                                    {std::string(starting_point(diagnosis)), diagnosis.ledger.steps, "reached",
                                     core::scale_for(core::Unit::share, 1)});
    ledger.verdict = {};
    ledger.blocks.emplace_back(throttling_facts(diagnosis));
    part.sections.push_back(std::move(ledger));
  }
  part.sections.push_back({"Timeline", timeline_plots(gpu)});
  return part;
}

Section command_section(const core::WatchedCommand& command) {
  std::vector<std::string> words;
  for (const std::string& word : command.words) words.push_back(core::as_shell_word(word));
  Section section{"The command", {CommandLine{fmt::format("{}", fmt::join(words, " "))}}};
  if (command.shortened)
    section.blocks.emplace_back(Paragraph{"Only its names are shown, because the rest may hold secrets."});
  if (command.status != 0)
    section.blocks.emplace_back(Paragraph{fmt::format("It ended with status {}.", command.status)});
  if (!command.multiplies) return section;
  section.blocks.insert(section.blocks.end(),
                        {Paragraph{multiplies_lead(*command.multiplies)}, multiplies_table(*command.multiplies, 20)});
  return section;
}

}  // namespace truepeak::report
