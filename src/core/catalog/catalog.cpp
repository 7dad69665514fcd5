#include "core/catalog/catalog.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/base/table.hpp"

extern "C" const char truepeak_rates_tsv[];
extern "C" const char truepeak_boards_tsv[];

namespace truepeak::core {
namespace {

RateClass read_rate_class(const Row& row) {
  RateClass rates{.name = row.text("rate_class"),
                  .capability = row.text("cc"),
                  .block_scaled_fp8 = row.maybe_number("block_scaled.fp8"),
                  .restricted = !row.text("restricted").empty(),
                  .source = row.text("source")};
  const auto sparse_factor = row.maybe_number("sparse_factor");
  for (const Metric metric : compute_metrics) {
    const auto rate = row.maybe_number(id_of(metric));
    if (!rate) continue;
    rates.dense[metric] = *rate;
    if (sparse_factor && has_tensor_rating(metric)) rates.sparse[metric] = *rate * *sparse_factor;
  }
  if (const auto rate = row.maybe_number("sparse.fp4")) rates.sparse[Metric::tensor_fp4] = *rate;
  for (const auto& id : row.list("unconfirmed")) rates.unconfirmed.insert(from_id<Metric>(id).value());
  return rates;
}

Board read_board(const Row& row) {
  const auto rates = std::ranges::find(rate_classes(), row.text("rate_class"), &RateClass::name);
  if (rates == rate_classes().end()) throw std::logic_error("catalog: no rate class " + row.text("rate_class"));
  return {.name = row.text("name"),
          .driver_names = row.list("driver_names"),
          .variant_of = row.text("variant_of"),
          .segment = from_id<Segment>(row.text("segment")).value(),
          .rates = *rates,
          .sms = static_cast<int>(row.number("sms")),
          .base_mhz = row.maybe_number("base_mhz"),
          .boost_mhz = row.number("boost_mhz"),
          .tensor_boost_mhz = row.maybe_number("tensor_boost_mhz"),
          .memory_type = row.text("memory_type"),
          .bus_bits = row.number("bus_bits"),
          .gbps_per_pin = row.number("memory_gbps_per_pin"),
          .memory_gb = row.number("memory_gb"),
          .l2_mb = row.maybe_number("l2_mb"),
          .pcie = parse_link(row.text("pcie")),
          .tdp_w = row.maybe_number("tdp_w"),
          .confidence = from_id<Confidence>(row.text("confidence")).value(),
          .source = row.text("source")};
}

template <typename Entry>
std::vector<Entry> read_all(std::string_view table, Entry (*read)(const Row&)) {
  std::vector<Entry> entries;
  for (const Row& row : read_table(table)) entries.push_back(read(row));
  return entries;
}

}  // namespace

const std::vector<RateClass>& rate_classes() {
  static const auto all = read_all(truepeak_rates_tsv, read_rate_class);
  return all;
}

const std::vector<Board>& boards() {
  static const auto all = read_all(truepeak_boards_tsv, read_board);
  return all;
}

std::vector<const Board*> boards_where(const std::function<bool(const Board&)>& matches) {
  std::vector<const Board*> found;
  for (const Board& board : boards()) {
    if (matches(board)) found.push_back(&board);
  }
  return found;
}

const Board& catalog_board(std::string_view name) {
  const auto found = std::ranges::find(boards(), name, &Board::name);
  if (found == boards().end()) throw std::logic_error("catalog: no board " + std::string(name));
  return *found;
}

const Board& plain_model_of(const Board& board) {
  const Board* plain = &board;
  while (!plain->variant_of.empty()) plain = &catalog_board(plain->variant_of);
  return *plain;
}

bool same_model(const Board& a, const Board& b) { return plain_model_of(a).name == plain_model_of(b).name; }

std::vector<const Board*> without_variants(std::vector<const Board*> found) {
  const std::vector<const Board*> all = found;
  std::erase_if(found, [&](const Board* board) {
    return !board->variant_of.empty() && std::ranges::any_of(all, [&](const Board* other) {
      return other->segment == board->segment && (other->variant_of.empty() || other->name == board->variant_of);
    });
  });
  return found;
}

}  // namespace truepeak::core
