// The page of two profiles.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/comparison/sections.hpp"
#include "report/page/composing.hpp"
#include "report/summary/profile_summary.hpp"

namespace truepeak::report::compared {
namespace {

using core::compare::CauseChange;
using core::compare::OperationChange;
using core::compare::ProfileChanges;
using core::compare::StepChange;

constexpr std::size_t open_changes = 10;
constexpr double least_shown = 0.002;  // as a share of the step
constexpr std::size_t most_named_ranks = 8;

std::string rank_label(const core::compare::Origin& origin) {
  return origin.rank ? fmt::format("rank {}", *origin.rank) : fmt::format("GPU {}", origin.ordinal.value_or(0));
}

std::string cause_name(const CauseChange& each) { return each.cause ? std::string(id_of(*each.cause)) : at_the_peak; }

double longer_of(const StepChange& step) { return std::max(step.before.seconds, step.after.seconds); }

// The ranks of a job wait for each other, so all their steps change alike. The news is in the one whose own work did.
const StepChange& leading_change(const ProfileChanges& changes) {
  return *std::ranges::max_element(changes.steps, {}, [](const StepChange& step) {
    const auto wait = std::ranges::find(step.causes, core::Cause::slowest_rank, &CauseChange::cause);
    const double own = step.after.seconds - step.before.seconds - (wait == step.causes.end() ? 0 : wait->added());
    return std::pair{step.change == core::compare::Change::slower, std::abs(own)};
  });
}

std::string change_sentences(const StepChange& step) {
  const std::string times = fmt::format("a step took {} and now takes {}", core::format_seconds(step.before.seconds),
                                        core::format_seconds(step.after.seconds));
  if (step.change == core::compare::Change::unchanged)
    return fmt::format("{}, which is within the usual noise of {:.0f}%.", times, 100 * step.noise);
  std::string text = step.ratio > 1 ? fmt::format("{}, which is {} as fast.", times, speedup_text(step.ratio, 1))
                                    : fmt::format("{}, which is {} longer.", times, share_text(1 / step.ratio - 1));
  const double direction = step.ratio > 1 ? -1 : 1;
  const auto main =
      std::ranges::max_element(step.causes, {}, [&](const auto& each) { return direction * each.added(); });
  if (main == step.causes.end() || direction * main->added() <= 0) return text;
  return fmt::format("{} The largest {} is {} in {}.", text, step.ratio > 1 ? "gain" : "loss",
                     core::format_seconds(std::abs(main->added())), cause_name(*main));
}

std::string gate_on_steps(const core::compare::Comparison& comparison, double tolerance) {
  const auto has = [&](core::compare::Fault kind) {
    return std::ranges::count(comparison.findings, kind, &core::compare::Finding::kind) > 0;
  };
  if (has(core::compare::Fault::regressed))
    return fmt::format("It is slower than the baseline by over {:g}%.", 100 * tolerance);
  if (has(core::compare::Fault::unmatched) || has(core::compare::Fault::missing_gpu))
    return "Some GPUs could not be compared with the baseline.";
  return fmt::format("No step is slower than the baseline by over {:g}%, allowing for noise.", 100 * tolerance);
}

std::string own_verdict_sentence(core::Verdict verdict) {
  if (verdict == core::Verdict::healthy) return "";
  return fmt::format(" By itself the later step is {}, and its profile says why.",
                     verdict == core::Verdict::unknown ? "not judged" : id_of(verdict));
}

Table steps_table(const ProfileChanges& changes) {
  Table table{{{"GPU"}, {"Before", true}, {"After", true}, {"Speed", true}, {"Largest change"}}};
  for (const StepChange& step : changes.steps) {
    const bool same = step.change == core::compare::Change::unchanged;
    table.rows.push_back({rank_label(step.after.origin),
                          core::format_seconds(step.before.seconds),
                          core::format_seconds(step.after.seconds),
                          {change_text(step.ratio), same             ? Mark::none
                                                    : step.ratio > 1 ? Mark::good
                                                                     : Mark::bad},
                          same || step.causes.empty() ? "" : cause_name(step.causes.front())});
  }
  return table;
}

Section causes_section(const StepChange& step) {
  const double whole = longer_of(step);
  const core::Scale scale = core::scale_for(core::Unit::seconds, whole);
  const auto time = [&](const std::string& number) { return fmt::format("{} {}", number, scale.name); };
  Table table{{{"Cause"}, {"Before", true}, {"After", true}, {"Change", true}}};
  const auto add_row = [&](const std::string& name, double before, double after) {
    table.rows.push_back(
        {name, time(part_text(before, whole)), time(part_text(after, whole)), time(added_text(after - before, whole))});
  };
  Bars bars{.axis = {std::string(scale.name)}, .series = {"before", "after"}};
  for (const CauseChange& each : step.causes) {
    if (std::max(std::abs(each.before), std::abs(each.after)) < least_shown * whole) continue;
    add_row(cause_name(each), each.before, each.after);
    bars.rows.push_back({cause_name(each),
                         {each.before / scale.factor, each.after / scale.factor},
                         table.rows.back().back().text,
                         fmt::format("from {} to {}", table.rows.back()[1].text, table.rows.back()[2].text)});
  }
  add_row("the whole step", step.before.seconds, step.after.seconds);
  return {"Where the time goes, without the profiler", {bars, table}};
}

// What else is different about an operation that both steps have.
std::string other_differences(const core::compare::OperationSide& before, const core::compare::OperationSide& after) {
  std::vector<std::string> sentences;
  if (before.shape != after.shape && !before.shape.empty())
    sentences.push_back(fmt::format("Its shape was {}.", before.shape));
  if (before.format != after.format && !before.format.empty() && !after.format.empty())
    sentences.push_back(fmt::format("Its format was {}, and is now {}.", before.format, after.format));
  if (before.calls != after.calls)
    sentences.push_back(fmt::format("It had {}, and now has {}.", count_of(before.calls, "call"), after.calls));
  return fmt::to_string(fmt::join(sentences, " "));
}

Table changes_table(std::span<const OperationChange> operations) {
  Table table{{{.title = "Operation", .name = true}, {"Before", true}, {"After", true}, {"Change", true}}};
  for (const OperationChange& each : operations) {
    Cell title = operation_title(each.name, each.latest().shape);
    if (each.before && each.after) title.remark = other_differences(*each.before, *each.after);
    table.rows.push_back({title, each.before ? core::format_seconds(each.before->seconds) : "new",
                          each.after ? core::format_seconds(each.after->seconds) : "gone",
                          (each.added() < 0 ? "-" : "+") + core::format_seconds(std::abs(each.added()))});
  }
  return table;
}

void add_changed_operations(const StepChange& step, Page& page) {
  const std::span all(step.operations);
  const auto matters = [&](const OperationChange& each) {
    return std::abs(each.added()) >= least_shown * longer_of(step);
  };
  const std::size_t shown = std::min(static_cast<std::size_t>(std::ranges::count_if(all, matters)), open_changes);
  Section section{"The operations that changed most", {changes_table(all.first(shown))}};
  if (shown == 0) section = {"The operations", {Paragraph{"No operation's time changed by much."}}};
  if (shown < all.size()) {
    double others = 0;
    for (const OperationChange& each : all.subspan(shown)) others += each.added();
    section.blocks.emplace_back(
        Paragraph{fmt::format("Together, the smaller changes in {} {} {}.",
                              count_of(all.size() - shown, shown == 0 ? "operation" : "more operation"),
                              others < 0 ? "save" : "add", core::format_seconds(std::abs(others)))});
  }
  page.sections.push_back(std::move(section));
  page.sections.push_back({.title = "The other operations that changed",
                           .blocks = {changes_table(all.subspan(shown))},
                           .shown = Shown::folded});
}

List notes_on_profiles(const ProfileChanges& changes) {
  List list{{fmt::format("The earlier profile is {}, and the later one is {}.", changes.before, changes.after)}};
  for (const auto& [only, side] : {std::pair{&changes.only_before, "earlier"}, {&changes.only_after, "later"}}) {
    std::vector<std::string> labels;
    for (const core::compare::Origin& origin : std::span(*only).first(std::min(only->size(), most_named_ranks)))
      labels.push_back(rank_label(origin));
    if (labels.size() < only->size()) labels.push_back(fmt::format("and {} more", only->size() - labels.size()));
    if (!labels.empty())
      list.items.push_back(fmt::format("Only the {} profile has {}.", side, fmt::join(labels, ", ")));
  }
  list.items.insert(list.items.end(), changes.notes.begin(), changes.notes.end());
  return list;
}

}  // namespace

Page page_of_profiles(const core::compare::Comparison& comparison, const ProfileChanges& changes) {
  Page page{.kind = "Comparison",
            .title = "2 profiles of " + count_of(comparison.devices, "GPU"),
            .verdict = verdict_cell(comparison.verdict)};
  const std::string gate = comparison.tolerance ? " " + gate_on_steps(comparison, *comparison.tolerance) : "";
  if (changes.steps.empty()) {
    page.headline = "The profiles have no rank in common, so nothing was compared." + gate;
  } else {
    const StepChange& step = leading_change(changes);
    const bool several = changes.steps.size() > 1;
    page.headline = fmt::format("{}Without the profiler, {}{}{}",
                                several ? "The largest change is on " + rank_label(step.after.origin) + ". " : "",
                                change_sentences(step), gate, own_verdict_sentence(step.after.verdict));
    const core::Scale scale = core::scale_for(core::Unit::seconds, longer_of(step));
    page.highlights = {highlight_of("Before", step.before.seconds, scale, "a step"),
                       highlight_of("After", step.after.seconds, scale, "a step"),
                       {"Speed", speedup_text(step.ratio, 1), "", "of what it was"}};
    if (several) page.sections.push_back({"The GPUs", {steps_table(changes)}});
    page.sections.push_back(causes_section(step));
    add_changed_operations(step, page);
  }
  page.sections.push_back({"Notes", {notes_on_profiles(changes)}});
  return page;
}

}  // namespace truepeak::report::compared
