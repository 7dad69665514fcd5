#include "report/terminal/watch_view.hpp"

#include <fmt/format.h>

#include "core/subjects/device/device_verdict.hpp"
#include "report/summary/ledger_view.hpp"
#include "report/summary/run_summary.hpp"
#include "report/summary/watch_summary.hpp"
#include "report/terminal/timeline_view.hpp"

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
  std::string text = fmt::format("{}: {}. {}\n", name, paint(id_of(verdict), verdict, style), working_time(gpu));
  text +=
      wrap("", diagnosis.summary, 0) + timeline_table(gpu, style.all_ledgers ? 60 : 8) + throttling_lines(diagnosis);
  text += step_lines(diagnosis.ledger.steps, starting_point(diagnosis), {0.01, "%"});
  if (!diagnosis.ledger.candidates.empty() || !diagnosis.ledger.advice.empty()) text += "\n";
  text += candidate_lines(diagnosis.ledger);
  for (const std::string& advice : diagnosis.ledger.advice) text += wrap("  ", advice, 4);
  return text;
}

std::string overview(const core::WatchRun& run) {
  const std::string unjudged = why_unjudged(run);
  return wrap("", watch_overview(run), 0) + gpus_table(run) + (unjudged.empty() ? "" : wrap(unjudged));
}

std::string multiply_lines(std::span<const core::MultiplyCost> costs) {
  std::string text = "\n" + multiplies_lead(costs) + "\n";
  for (const auto& [shape, format, calls, time, lost, cause] : multiply_rows(costs, 5)) {
    text += without_trailing_spaces(
                fmt::format("  {:<24} {:<8}{:>8}{:>9}{:>9}  {}", shape, format, calls, time, lost, cause)) +
            "\n";
  }
  return text;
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
