#include <fmt/core.h>

#include "core/base/text.hpp"
#include "report/page/composing.hpp"
#include "report/summary/answer.hpp"
#include "report/summary/profile_summary.hpp"

namespace truepeak::report {
namespace {

constexpr std::size_t open_operations = 15;

Highlight time_highlight(std::string label, double seconds, std::string remark) {
  return highlight_of(std::move(label), seconds, core::scale_for(core::Unit::seconds, seconds), std::move(remark));
}

std::vector<Highlight> step_highlights(const core::ProfiledStep& step) {
  std::vector<Highlight> all{
      time_highlight("Step", step.seconds, step.source == core::StepSource::timed ? "measured" : "as traced")};
  if (was_slowed(step)) all.push_back(time_highlight("Without the profiler", step.unprofiled_seconds, "estimated"));
  if (step.mfu) all.push_back({"MFU", share_text(*step.mfu), "", "of the peak"});
  const auto add = [&](const char* label, const core::StepEstimate& estimate) {
    all.push_back(time_highlight(label, estimate.step_seconds,
                                 speedup_text(step.unprofiled_seconds, estimate.step_seconds) + " as fast"));
  };
  if (!step.fixes.empty()) add(step.fixes.size() == 1 ? "With the fix" : "With the first fix", step.fixes.front());
  if (step.all_fixes) add("Fixes together", *step.all_fixes);
  return all;
}

Section fixes_section(const core::ProfiledStep& step) {
  Section section{"What to try", {fixes_table(step)}};
  for (std::size_t index = 0; index < step.fixes.size(); ++index) {
    const core::Fix& fix = step.fixes[index];
    section.blocks.emplace_back(Paragraph{fix_sentences(fix), fmt::format("{}. {}", index + 1, fix.title)});
    const auto lines = core::split(fix.code, '\n');
    if (!lines.empty()) section.blocks.emplace_back(Code{{lines.begin(), lines.end()}});
  }
  return section;
}

Section time_section(const core::ProfiledStep& step) {
  const core::Ledger ledger = with_further_advice(step);
  Section section = ledger_section("Where the time goes", ledger,
                                   {.start = at_the_peak,
                                    .steps = ledger.steps,
                                    .end = ledger_end(step),
                                    .scale = core::scale_for(core::Unit::seconds, step.seconds),
                                    .adds_time = true});
  section.blocks.insert(section.blocks.begin(), Paragraph{fmt::format("{} The work at the peak is its {}.",
                                                                      source_sentence(step), peak_remark(step))});
  section.verdict = {};
  return section;
}

void add_operations(const core::ProfiledStep& step, Page& page) {
  if (step.operations.empty()) return;
  Table others = operations_table(step, true);
  const Table longest = abridged(others, open_operations);
  others.rows.erase(others.rows.begin(), others.rows.begin() + std::ssize(longest.rows));
  page.sections.push_back({"The longest operations", {Paragraph{attainable_key}, longest}});
  page.sections.push_back({.title = "The other operations", .blocks = {others}, .shown = Shown::folded});
}

Facts trace_facts(const core::ProfiledDevice& device) {
  Facts facts{{"GPU", device.name}};
  if (device.board && device.board != device.name) facts.push_back({"Board", *device.board});
  if (device.rank)
    facts.push_back({"Rank", fmt::format("{}{}", *device.rank,
                                         device.world_size ? fmt::format(" of {}", *device.world_size) : "")});
  facts.push_back(
      {"Profiler", std::array{"PyTorch", "Nsight Systems", "truepeak"}.at(static_cast<std::size_t>(device.format))});
  facts.push_back(
      {"Whole trace", fmt::format("{}, which keep the GPU busy for {}", count_of(device.trace.kernels, "kernel"),
                                  core::format_seconds(device.trace.busy_seconds))});
  return facts;
}

}  // namespace

Page page_of(const core::Profile& profile) {
  const core::ProfiledDevice& device = leading_device(profile);
  const core::ProfiledStep& step = device.step;
  const bool several = profile.devices.size() > 1;
  Page page{.kind = "Profile",
            .title = several ? device.name + ", " + label_among(profile, device) : device.name,
            .verdict = verdict_cell(step.ledger.verdict),
            .headline = without_trailing_spaces(
                fmt::format("{} {} {}", as_sentence(step_clause(step)), answer_on(step.ledger), terms_of(step))),
            .highlights = step_highlights(step),
            .system = trace_facts(device)};
  for (const core::ProfiledDevice& each : profile.devices) page.files.push_back(each.file);
  core::remove_repeats(page.files);

  page.sections.push_back(fixes_section(step));
  if (several) page.sections.push_back({"The GPUs", {Paragraph{why_it_leads(profile)}, devices_table(profile)}});
  page.sections.push_back(time_section(step));
  page.sections.push_back({"One step, from start to end", {step_timeline(step)}});
  page.sections.push_back({"The operations against the GPU's limits", {step_roofline(step), step_traffic(step)}});
  add_operations(step, page);
  page.sections.push_back({"The same step on other boards", {boards_table(step)}});
  page.sections.push_back({"What could not be judged", {List{unjudged_sentences(step)}}});
  page.sections.push_back({"Notes", {List{profile.notes}}});
  return page;
}

}  // namespace truepeak::report
