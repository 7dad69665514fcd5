#include "report/terminal/parts.hpp"

#include <fmt/format.h>

#include "core/subjects/device/device_verdict.hpp"
#include "report/summary/answer.hpp"
#include "report/summary/run_summary.hpp"
#include "report/summary/watch_summary.hpp"

namespace truepeak::report {
namespace {

std::string throttling_lines(const core::Diagnosis& diagnosis) {
  std::string lines;
  for (const Fact& fact : throttling_facts(diagnosis)) lines += fmt::format("  {:<18} {}\n", fact.name, fact.text);
  return lines.empty() ? lines : "\n" + lines;
}

std::string watched_details(const core::WatchedGpu& gpu, bool one_of_several, const Style& style) {
  const core::Diagnosis& diagnosis = gpu.diagnosis;
  const core::Verdict verdict = core::verdict_of(gpu);
  const std::string name = printable(device_title(gpu.device, one_of_several));
  if (!did_work(gpu)) return wrap(fmt::format("{}, watched for {:.1f} s: {}", name, gpu.seconds, diagnosis.summary));
  const std::string answer = answer_on(gpu);
  return opening_lines(name, id_of(verdict), verdict, answer, style) + wrap(working_time(gpu)) +
         timeline_table(gpu, style.all_ledgers ? 60 : 8) + throttling_lines(diagnosis) +
         step_lines(diagnosis.ledger.steps, starting_point(diagnosis), {0.01, "%"}) +
         advice_lines(diagnosis.ledger, answer);
}

std::string overview(const core::WatchRun& run) {
  const std::string unjudged = why_unjudged(run);
  return wrap("", watch_overview(run), 0) + gpus_table(run) + (unjudged.empty() ? "" : wrap(unjudged));
}

std::string multiply_lines(std::span<const core::MultiplyCost> costs) {
  return "\n" + wrap(multiplies_lead(costs)) + table_text(multiplies_table(costs, 5), {}, "  ");
}

}  // namespace

std::string render_watch(const core::WatchRun& run, const Style& style) {
  const bool several = run.devices.size() > 1;
  std::vector<std::string> parts;
  if (several) parts.push_back(overview(run));
  for (const core::WatchedGpu* gpu : gpus_to_detail(run, style.all_ledgers))
    parts.push_back(watched_details(*gpu, several, style));
  std::string text = fmt::format("{}", fmt::join(parts, "\n"));
  if (run.command && run.command->multiplies && !run.devices.empty()) text += multiply_lines(*run.command->multiplies);
  return text + note_lines(watch_remarks(run));
}

}  // namespace truepeak::report
