#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

#include "core/base/table.hpp"
#include "core/catalog/board_names.hpp"
#include "core/catalog/catalog.hpp"
#include "core/catalog/peaks.hpp"
#include "core/rules/rules.hpp"

extern "C" const char truepeak_quoted_tsv[];

namespace truepeak::core::rules {
namespace {

// How far-fetched each confusion is. People mix up the accumulators and sparsity far more often than formats.
namespace odd {
constexpr double link_counting = 0.5;
constexpr double units = 1;
constexpr double accumulator = 1;
constexpr double sparsity = 1.1;
constexpr double tensor_cores_or_not = 2.3;
constexpr double format = 2.5;
constexpr double board = 3;
constexpr double multiply_add = 3.2;
}  // namespace odd

// How closely a figure must match. One of two digits was rounded; one of more should match closely, the more so for
// another board.
struct Tolerance {
  double rounded;
  double exact;
};
constexpr Tolerance on_own_board{0.025, 0.015};
constexpr Tolerance on_other_boards{0.012, 0.005};
// Between these shares of the peak lie other people's measurements, which would match something by chance.
constexpr double measurements_above = 0.6;
constexpr double measurements_below = 0.999;
constexpr double among_measurements = 0.004;
// An expected figure this close to the peak needs no step.
constexpr double same_as_the_peak = 0.005;

// Of PCIe's generations from the first on.
constexpr std::array raw_over_usable_rate{10.0 / 8, 10.0 / 8, 130.0 / 128, 130.0 / 128, 130.0 / 128, 256.0 / 242};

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

double oddness(const Origin& origin, const SheetLine& own) {
  const SheetLine& line = origin.line;
  const Metric theirs = with_fp32_accumulation(line.metric);
  const Metric ours = with_fp32_accumulation(own.metric);
  double sum = origin.extra_oddness + (line.sparse != own.sparse ? odd::sparsity : 0) +
               (line.board != own.board ? odd::board : 0);
  if ((theirs != line.metric) != (ours != own.metric)) sum += odd::accumulator;
  if (theirs != ours) sum += format_of(theirs) == format_of(ours) ? odd::tensor_cores_or_not : odd::format;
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
  const auto add = [&](double factor, Cause cause, const char* why, double how_odd) {
    origins.push_back({own, rate * factor, cause, why, how_odd});
  };
  if (is_compute(own.metric)) {
    add(1.0 / 2, Cause::op_counting, "that figure counts a multiply-add as one operation, not two", odd::multiply_add);
    return;
  }
  add(giga / gibibyte, Cause::units, "that figure is in GiB/s; a GB is 7% less than a GiB", odd::units);
  add(gibibyte / giga, Cause::units, "the data sheet's figure is in GB/s, not GiB/s", odd::units);
  add(CHAR_BIT, Cause::units, "that figure is in bits, not bytes", odd::units);
  if (is_memory(own.metric)) return;
  const double coding = raw_over_usable_rate.at(static_cast<std::size_t>(own.board->pcie.value().generation - 1));
  add(coding, Cause::units, "that figure is the link's raw rate, before its encoding overhead", odd::link_counting);
  for (const double both_ways : {2.0, 2 * coding})
    add(both_ways, Cause::units, "that figure adds both directions; a transfer uses one", odd::link_counting);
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

bool matches(const Origin& origin, const SheetLine& own, double expected) {
  const double digits = expected / std::pow(10, std::floor(std::log10(expected)) - 1);
  const bool round = std::abs(digits - std::round(digits)) < 1e-6;
  const bool own_board = origin.line.board == own.board;
  const Tolerance usual = own_board ? on_own_board : on_other_boards;
  double tolerance = round ? usual.rounded : usual.exact;
  const double share = origin.figure / own.rate().value();
  if (share > measurements_above && share < measurements_below && (!own_board || origin.miscount))
    tolerance = origin.line.sparse && !own_board ? 0 : among_measurements;
  return std::abs(expected / origin.figure - 1) <= tolerance;
}

std::string accumulation_advice(Metric metric) {
  if (metric == Metric::tensor_fp8)
    return "cuBLASLt accumulates FP8 in FP32 and offers no other way, so that figure is out of its reach.";
  if (metric == Metric::tensor_fp16)
    return "FP16 accumulation (`CUBLAS_COMPUTE_16F`) has the higher peak, and is less exact.";
  return {};
}

std::vector<Finding> walk_from(const Origin& origin, const SheetLine& own, double expected) {
  std::vector<Finding> steps;
  SheetLine at = origin.line;
  double rate = expected;
  if (origin.miscount) {
    rate = at.rate().value();
    steps.push_back({*origin.miscount, rate / expected, Basis::specification, origin.why});
  }
  const auto go = [&](Cause cause, SheetLine to, const std::string& evidence, const std::string& advice = {}) {
    // A step between two lines of the same rate would say nothing.
    if (std::exchange(at, to).rate() == to.rate()) return;
    const double from = std::exchange(rate, to.rate().value());
    steps.push_back(
        {.cause = cause, .kept = rate / from, .basis = Basis::specification, .evidence = evidence, .advice = advice});
  };
  if (at.board != own.board) {
    const SheetLine twin{own.board, at.metric, at.sparse};
    go(Cause::wrong_board, twin.rate() ? twin : own,
       fmt::format("that is the {} of the {}, another board", at.name(), at.board->name));
  }
  if (at.sparse && !own.sparse) {
    go(Cause::sparsity, {own.board, at.metric}, "that figure is for 2:4 sparse matrices; yours are dense");
  }
  const Metric plain = with_fp32_accumulation(at.metric);
  if (plain != at.metric && at.metric != own.metric) {
    go(Cause::accumulate, {own.board, plain, at.sparse},
       "that figure needs FP16 accumulation; with FP32 accumulation this board runs at half the rate",
       plain == own.metric ? accumulation_advice(plain) : "");
  }
  if (with_fp32_accumulation(own.metric) == at.metric) {
    go(Cause::accumulate, {own.board, own.metric, at.sparse},
       "that figure is for FP32 accumulation; FP16 accumulation is faster");
  } else {
    const auto name_of = [&](Metric metric) { return own.sparse ? format_of(metric) : id_of(metric); };
    const bool eight_bit = element_bytes(at.metric).input == 1;
    go(Cause::precision, {own.board, own.metric, at.sparse},
       fmt::format("that figure is for {}, not {}",
                   eight_bit ? fmt::format("8-bit {}", name_of(at.metric)) : std::string(name_of(at.metric)),
                   name_of(own.metric)));
  }
  go(Cause::sparsity, own, "that figure is for dense matrices; yours are 2:4 sparse");
  return steps;
}

}  // namespace

std::vector<Finding> steps_to_peak(const Board& board, Metric metric, double expected) {
  const SheetLine own{&board, dense_twin(metric), is_sparse(metric)};
  const double own_peak = own.rate().value();
  auto origins = origins_for(own);
  std::erase_if(origins, [&](const Origin& origin) { return !matches(origin, own, expected); });
  const auto likeliest = std::ranges::min_element(
      origins, {}, [&](const Origin& origin) { return oddness(origin, own) + std::abs(expected / origin.figure - 1); });
  if (likeliest != origins.end()) {
    auto steps = walk_from(*likeliest, own, expected);
    if (!steps.empty() || std::abs(expected / own_peak - 1) < same_as_the_peak) return steps;
  }
  return {{Cause::reference, own_peak / expected, Basis::specification,
           likeliest != origins.end()
               ? "that figure is this peak, rounded"
               : "that figure matches no rating, so it may be someone's measurement; this is the peak"}};
}

}  // namespace truepeak::core::rules
