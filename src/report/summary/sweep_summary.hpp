#pragma once

// What every format says of a sweep.

#include "core/subjects/sweep/swept.hpp"
#include "report/layout/charts.hpp"

namespace truepeak::report {

// "memory.read over size".
std::string sweep_subject(const core::DeviceRun& run, const core::Swept& swept);
std::string sweep_tally(const core::DeviceRun& run, const core::Swept& swept);
// Sentences on the points that were shared, failed or were skipped.
std::vector<std::string> sweep_remarks(const core::DeviceRun& run, const core::Swept& swept);

// What the curve shows, in a sentence.
std::string sweep_answer(const core::Swept& swept);

const char* axis_title(const core::Swept& swept);

// The name of the cliff with this index.
constexpr char cliff_letter(std::size_t index) { return static_cast<char>('A' + static_cast<int>(index % 26)); }

class SweepSummary {
 public:
  // The sweep has a point, and outlives this.
  explicit SweepSummary(const core::Swept& swept);

  [[nodiscard]] const std::vector<core::Spot>& spots() const { return spots_; }
  [[nodiscard]] core::Scale scale() const { return scale_; }
  [[nodiscard]] std::string figure(double value) const { return core::format_in(scale_, value); }
  [[nodiscard]] core::Spot best() const;

  [[nodiscard]] std::string finding(const core::Cliff& cliff) const;
  // May be empty.
  [[nodiscard]] std::string details(const core::Cliff& cliff, bool all_teeth) const;
  [[nodiscard]] std::string extremes() const;
  [[nodiscard]] const char* peak_name() const;
  [[nodiscard]] Plot plot() const;
  [[nodiscard]] Table roofs() const;
  // So many of them, evenly spread from the first to the last.
  [[nodiscard]] Table points(std::size_t count) const;

 private:
  [[nodiscard]] std::string change_text(const core::Cliff& cliff) const;
  [[nodiscard]] std::string what_happens(const core::Cliff& cliff) const;

  const core::Swept& swept_;
  std::vector<core::Spot> spots_;
  core::Scale scale_{};
};

}  // namespace truepeak::report
