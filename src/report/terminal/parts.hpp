#pragma once

// The parts that the terminal's outputs are made of.

#include <span>
#include <string>

#include "core/records/any_run.hpp"
#include "report/layout/charts.hpp"

namespace truepeak::report {

// "SUBJECT: VERDICT.", and then the sentences of an answer.
std::string opening_lines(std::string_view subject, std::string_view word, core::Verdict verdict,
                          std::string_view answer, const Style& style);

// `start` names the figure that the first step starts from. Empty without a step.
std::string step_lines(std::span<const core::Step> steps, std::string_view start, core::Scale scale);

// The advice that is not in `said`, and the candidates, after an empty line.
std::string advice_lines(const core::Ledger& ledger, std::string_view said = {});

// One measured result in full: its figures, its steps, and the advice that is not in `said`.
std::string render_ledger(const core::Result& result, const core::Device& device, std::string_view said,
                          const Style& style);

// A row for each limit, with our own kernel and the vendor's library side by side.
std::string render_table(const core::DeviceRun& run, const Style& style);

// In plain ASCII, as wide as a line. A marker is shown by the first letter of its label.
std::string draw(const Plot& plot);

// One device's sweep: the chart, the cliffs, and the points that have no figure. It has a result.
std::string render_sweep(const core::DeviceRun& run, const core::Sweep& sweep, std::string_view device_title,
                         const Style& style);

// The working part in up to `rows` rows, between one for the time before and one for the time after.
std::string timeline_table(const core::WatchedGpu& gpu, std::size_t rows);

// One row for each GPU.
std::string gpus_table(const core::WatchRun& run);

std::string render_watch(const core::WatchRun& run, const Style& style);

}  // namespace truepeak::report
