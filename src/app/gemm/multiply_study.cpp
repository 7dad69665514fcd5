#include "app/gemm/multiply_study.hpp"

#include <fmt/core.h>

#include "backends/cuda/nvtx.hpp"
#include "core/evidence/statistics.hpp"

namespace truepeak::app {
namespace {

struct JobRanges {
  explicit JobRanges(const measure::MultiplyJob& job) : benchmark(job.benchmark), shape(to_string(job.shape)) {}

  cuda::NvtxRange benchmark;
  cuda::NvtxRange shape;
};

}  // namespace

MultiplyStudy::MultiplyStudy(const OpenDevice& opened, const Plan& plan, const Observer& observer)
    : target_(opened.target()),
      timer_(target_.timer()),
      plan_(plan),
      interrupted_(observer.interrupted),
      harness_(timer_, opened.sensor(), observer.interrupted),
      experimenter_(target_) {}

Contender MultiplyStudy::fastest_proposal(const measure::MultiplyJob& job) {
  const JobRanges ranges(job);
  const cuda::NvtxRange range("search");
  const auto multiply = target_.make_multiply(job);
  Contender best{job};
  for (std::size_t proposal = 0; proposal < multiply->proposals(); ++proposal) {
    multiply->choose(proposal);
    const double pace = put_into_graph(*multiply, timer_).seconds;
    const double rate = rate_of(core::median_sample(harness_.bursts(*multiply, pace).samples));
    if (rate > best.rate) best = {job, proposal, rate};
  }
  return best;
}

double MultiplyStudy::sustained_rate(const Contender& contender) {
  const JobRanges ranges(contender.job);
  const cuda::NvtxRange range("search");
  const auto multiply = target_.make_multiply(contender.job);
  multiply->choose(contender.proposal);
  const auto window = harness_.sustain(*multiply, put_into_graph(*multiply, timer_).seconds, {});
  return window ? rate_of(core::combine(window->samples)) : 0;
}

std::vector<core::Window> MultiplyStudy::cold_rounds(measure::MultiplyJob job, double seconds) {
  const JobRanges ranges(job);
  const cuda::NvtxRange range("single calls");
  job.cold = true;
  const auto multiply = target_.make_multiply(job);
  const double pace = harness_.pace(*multiply);
  const measure::Stopwatch since;
  std::vector<core::Window> rounds;
  while (rounds.empty() || (since.seconds() < seconds && !interrupted_()))
    rounds.push_back(harness_.single_calls(*multiply, pace));
  return rounds;
}

double MultiplyStudy::cold_rate(const measure::MultiplyJob& job, double seconds) {
  const auto rounds = cold_rounds(job, seconds);
  // The first third still runs at the clock that the shape before has left, which can be 10% off.
  std::vector<double> rates;
  for (const core::Window& round : std::span(rounds).subspan((rounds.size() + 1) / 3))
    rates.push_back(core::cold_figure(round).fastest);
  return core::mean_if_any(rates).value();
}

std::optional<core::Window> MultiplyStudy::cold_calls(const measure::MultiplyJob& job) try {
  constexpr double settling_seconds = 2.5;
  return cold_rounds(job, plan_.bursts_only ? 0 : settling_seconds).back();
} catch (const measure::CannotRun& error) {
  notes_.push_back(fmt::format("{}, {}, could not be timed with a cold cache: {}.", job.benchmark, to_string(job.shape),
                               error.what()));
  return std::nullopt;
}

std::vector<std::string> MultiplyStudy::notes() const {
  std::vector<std::string> all = experimenter_.notes();
  all.insert(all.end(), notes_.begin(), notes_.end());
  return all;
}

void MultiplyStudy::measure(const Contender& contender, core::Result& result) {
  const measure::Stopwatch since;
  const measure::MultiplyJob& job = contender.job;
  const JobRanges ranges(job);
  if (job.data != core::Data::random) {
    const cuda::NvtxRange range("proof");
    const auto random = target_.make_multiply({job.benchmark, job.shape, job.batch, job.layout, core::Data::random});
    random->choose(contender.proposal);
    measure::prove(*random);
  }
  const auto multiply = target_.make_multiply(job);
  multiply->choose(contender.proposal);
  if (const auto metric = multiply->describe().metric) result.metric = metric;
  core::Measured measured;
  double pace = 0;
  {
    const cuda::NvtxRange range("burst");
    pace = put_into_graph(*multiply, timer_).seconds;
    measured.burst = harness_.bursts(*multiply, pace);
  }
  if (!plan_.bursts_only) {
    const cuda::NvtxRange range("sustained");
    measured.sustained = harness_.sustain(*multiply, pace, measure::rule_from_rest(measured.burst, plan_.duration));
  }
  measured.details = details_of(experimenter_.run(job, *multiply, contender.proposal, result.metric.value()));
  measured.details["algorithm_rank"] = static_cast<double>(contender.proposal + 1);
  measured.details["study_seconds"] = since.seconds();
  result.outcome = std::move(measured);
}

}  // namespace truepeak::app
