#include "core/rules/expectation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/table.hpp"
#include "core/catalog/board_names.hpp"
#include "core/catalog/catalog.hpp"
#include "core/catalog/peaks.hpp"

extern "C" const char truepeak_quoted_tsv[];

namespace truepeak::core {
namespace {

// A line of some board's data sheet.
struct SheetLine {
  const Board* board;
  Metric metric;
  bool sparse = false;

  [[nodiscard]] std::optional<double> rate() const {
    return sparse ? sparse_peak(*board, metric) : peak(*board, metric);
  }
  [[nodiscard]] std::string name() const {
    if (is_memory(metric)) return "memory bandwidth";
    return fmt::format("{}{} peak", sparse ? "sparse " : "", id_of(metric));
  }
};

// What an expected figure could be: a line as it stands, or counted in another way.
struct Origin {
  SheetLine line;
  double figure;
  std::optional<Cause> miscount;
  std::string why;
  double extra_oddness = 0;
};

// How far-fetched each confusion is. People mix up the accumulators and sparsity far more often than formats.
double oddness(const Origin& origin, const SheetLine& own) {
  const SheetLine& line = origin.line;
  const Metric theirs = with_fp32_accumulation(line.metric);
  const Metric ours = with_fp32_accumulation(own.metric);
  double sum = origin.extra_oddness + (line.sparse ? 1.1 : 0) + (line.board != own.board ? 3 : 0);
  if ((theirs != line.metric) != (ours != own.metric)) sum += 1;
  if (theirs != ours) sum += format_of(theirs) == format_of(ours) ? 2.3 : 2.5;
  return sum;
}

void add_lines(std::vector<Origin>& origins, const Board& board, Metric metric) {
  for (const bool sparse : {false, true}) {
    const SheetLine line{&board, metric, sparse};
    if (const auto rate = line.rate()) origins.push_back({line, *rate});
  }
}

// A variant's figures count too: a Jetson is advertised with those of its Super mode.
void add_quoted_figures(std::vector<Origin>& origins, const SheetLine& own) {
  static const std::vector<Row> rows = read_table(truepeak_quoted_tsv);
  for (const Row& row : rows) {
    const Metric metric = from_id<Metric>(row.text("metric")).value();
    const bool same_kind = is_compute(own.metric) ? is_compute(metric) : is_memory(own.metric) && is_memory(metric);
    const Board& quoted = catalog_board(row.text("board"));
    if (!same_kind || !same_model(quoted, *own.board)) continue;
    origins.push_back({{quoted.name == own.board->name ? own.board : &quoted, is_memory(metric) ? own.metric : metric,
                        row.text("density") == "sparse"},
                       row.number("figure"),
                       // NOLINTNEXTLINE(bugprone-optional-value-conversion): a misspelt cause must throw
                       from_id<Cause>(row.text("cause")).value(),
                       "that figure " + row.text("why")});
  }
}

void add_miscounts(std::vector<Origin>& origins, const SheetLine& own) {
  const double rate = own.rate().value();
  const auto add = [&](double factor, Cause cause, const char* why, double odd) {
    origins.push_back({own, rate * factor, cause, why, odd});
  };
  if (is_compute(own.metric)) {
    add(0.5, Cause::op_counting, "that figure counts a multiply-add as one operation, not two", 3.2);
    return;
  }
  add(giga / gibibyte, Cause::units, "that figure is in GiB/s; a GB is 7% less than a GiB", 1);
  add(gibibyte / giga, Cause::units, "the data sheet's figure is in GB/s, not GiB/s", 1);
  add(8, Cause::units, "that figure is in bits, not bytes", 1);
  if (is_memory(own.metric)) return;
  const int generation = own.board->pcie->generation;
  const double coding = generation <= 2 ? 10.0 / 8 : generation <= 5 ? 130.0 / 128 : 256.0 / 242;
  add(coding, Cause::units, "that figure is the link's raw rate, before its line code", 0.5);
  for (const double both_ways : {2.0, 2 * coding})
    add(both_ways, Cause::units, "that figure adds both directions; a transfer uses one", 0.5);
}

std::vector<Origin> origins_for(const SheetLine& own) {
  std::vector<Origin> origins;
  add_lines(origins, *own.board, own.metric);
  add_quoted_figures(origins, own);
  add_miscounts(origins, own);
  for (const Metric metric : compute_metrics) {
    if (is_compute(own.metric) && metric != own.metric) add_lines(origins, *own.board, metric);
  }
  if (is_pcie(own.metric)) return origins;
  // Another board's other formats would match nearly any number by chance.
  for (const Board* other : similarly_named(*own.board)) {
    add_lines(origins, *other, own.metric);
    for (const Metric metric : {Metric::tensor_fp16_acc16, Metric::tensor_fp8_acc16}) {
      if (with_fp32_accumulation(metric) == own.metric) add_lines(origins, *other, metric);
    }
  }
  return origins;
}

// A figure of two digits was rounded; one of more should match closely, the more so for another board.
bool matches(const Origin& origin, const SheetLine& own, double expected) {
  const double digits = expected / std::pow(10, std::floor(std::log10(expected)) - 1);
  const bool round = std::abs(digits - std::round(digits)) < 1e-6;
  const bool own_board = origin.line.board == own.board;
  double tolerance = round ? (own_board ? 0.025 : 0.012) : (own_board ? 0.015 : 0.005);
  // Just below the peak lie other people's measurements, which would match something by chance.
  if (const double share = origin.figure / own.rate().value();
      share > 0.6 && share < 0.999 && (!own_board || origin.miscount)) {
    tolerance = origin.line.sparse && !own_board ? 0 : 0.004;
  }
  return std::abs(expected / origin.figure - 1) <= tolerance;
}

class Walk {
 public:
  explicit Walk(double start) : rate_(start) {}

  void step(Cause cause, double to, std::string evidence, std::string advice = {}) {
    steps_.push_back({.cause = cause,
                      .kept = to / rate_,
                      .basis = Basis::specification,
                      .evidence = std::move(evidence),
                      .advice = std::move(advice)});
    rate_ = to;
  }
  // A step between two lines of the same rate would say nothing.
  void step(Cause cause, const SheetLine& from, const SheetLine& to, std::string evidence, std::string advice = {}) {
    if (from.rate() != to.rate()) step(cause, to.rate().value(), std::move(evidence), std::move(advice));
  }
  [[nodiscard]] const std::vector<Finding>& steps() const { return steps_; }

 private:
  double rate_;
  std::vector<Finding> steps_;
};

std::string accumulation_advice(Metric metric) {
  if (metric == Metric::tensor_fp8)
    return "cuBLASLt accumulates FP8 in FP32 and offers no other way, so that figure is out of its reach.";
  if (metric == Metric::tensor_fp16)
    return "FP16 accumulation (`CUBLAS_COMPUTE_16F`) has the higher peak, and is less exact.";
  return {};
}

std::vector<Finding> walk_from(const Origin& origin, const SheetLine& own, double expected) {
  Walk walk(expected);
  SheetLine at = origin.line;
  const auto go = [&](Cause cause, SheetLine to, std::string evidence, std::string advice = {}) {
    walk.step(cause, at, to, std::move(evidence), std::move(advice));
    at = to;
  };
  if (origin.miscount) walk.step(*origin.miscount, at.rate().value(), origin.why);
  if (at.board != own.board) {
    const SheetLine twin{own.board, at.metric, at.sparse};
    go(Cause::wrong_board, twin.rate() ? twin : own,
       fmt::format("that is the {} of the {}, another board", at.name(), at.board->name));
  }
  if (at.sparse) {
    go(Cause::sparsity, {own.board, at.metric}, "that figure is for 2:4 sparse matrices; yours are dense");
  }
  const Metric plain = with_fp32_accumulation(at.metric);
  if (plain != at.metric && at.metric != own.metric) {
    go(Cause::accumulate, {own.board, plain},
       "that figure needs FP16 accumulation; with FP32 accumulation this board runs at half the rate",
       plain == own.metric ? accumulation_advice(plain) : "");
  }
  if (with_fp32_accumulation(own.metric) == at.metric) {
    go(Cause::accumulate, own, "that figure is for FP32 accumulation; FP16 accumulation is faster");
  } else {
    const bool eight_bit = element_bytes(at.metric).input == 1;
    go(Cause::precision, own,
       fmt::format("that figure is for {}, not {}",
                   eight_bit ? fmt::format("8-bit {}", id_of(at.metric)) : std::string(id_of(at.metric)),
                   id_of(own.metric)));
  }
  return walk.steps();
}

}  // namespace

std::vector<Finding> steps_to_peak(const Board& board, Metric metric, double expected) {
  const SheetLine own{&board, metric};
  const double own_peak = own.rate().value();
  auto origins = origins_for(own);
  std::erase_if(origins, [&](const Origin& origin) { return !matches(origin, own, expected); });
  const auto likeliest = std::ranges::min_element(
      origins, {}, [&](const Origin& origin) { return oddness(origin, own) + std::abs(expected / origin.figure - 1); });
  if (likeliest != origins.end()) {
    auto steps = walk_from(*likeliest, own, expected);
    if (!steps.empty() || std::abs(expected / own_peak - 1) < 0.005) return steps;
  }
  Walk walk(expected);
  walk.step(Cause::reference, own_peak,
            likeliest != origins.end()
                ? "that figure is this peak, rounded"
                : "that figure matches no rating, so it may be someone's measurement; this is the peak");
  return walk.steps();
}

}  // namespace truepeak::core
