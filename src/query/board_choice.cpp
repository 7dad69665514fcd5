#include "query/board_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/catalog/board_names.hpp"
#include "core/catalog/catalog.hpp"
#include "core/catalog/namesakes.hpp"
#include "core/catalog/peaks.hpp"

namespace truepeak::query {
namespace {

constexpr const char* describing_flags = "--sms, --boost-clock, --capability, --bus-bits and --memory-rate";

using Rows = std::vector<const core::Board*>;

// Only a tool that also counts the SMs, as deviceQuery does, gives the rated clock as the maximum.
std::optional<double> rated_clock_in(const core::GpuState& state) {
  for (const core::PastedGpu* gpu : state.sources) {
    if (gpu->facts.sms && gpu->samples.front().max_sm_clock_mhz) return gpu->samples.front().max_sm_clock_mhz;
  }
  return std::nullopt;
}

core::Clues clues_in(const core::GpuState& state) {
  const core::PastedFacts& shown = state.facts;
  if (shown.mig.value_or(false)) return {};  // the sizes may be a slice's
  return {.sms = shown.sms,
          .memory_bytes = shown.memory_bytes,
          .l2_bytes = shown.l2_bytes,
          .rated_clock_mhz = rated_clock_in(state),
          .rated_memory_clock_mhz = shown.max_memory_clock_mhz,
          .running_memory_clock_mhz = state.conditions.memory_clock_mhz,
          .bus_bits = shown.bus_bits,
          .rated_power_limit_w = shown.default_power_limit_w ? shown.default_power_limit_w : shown.max_power_limit_w,
          .power_limit_w = state.conditions.power_limit_w};
}

core::Board described_board(const std::string& name, const BoardFacts& facts, std::optional<double> running_mhz,
                            const core::GpuState& state) {
  const core::PastedFacts& shown = state.facts;
  const double stated_mhz = rated_clock_in(state).value_or(0);
  const double clock_mhz =
      facts.boost_mhz.value_or(stated_mhz == 0 && facts.sms ? running_mhz.value_or(0) : stated_mhz);
  const core::GpuFacts gpu{.capability = facts.capability.value_or(shown.capability.value_or("")),
                           .sms = facts.sms.value_or(shown.sms.value_or(0)),
                           .memory_bytes = static_cast<std::uint64_t>(shown.memory_bytes.value_or(0)),
                           .l2_bytes = static_cast<std::uint64_t>(shown.l2_bytes.value_or(0)),
                           .clock_mhz = clock_mhz,
                           .memory_clock_mhz = shown.max_memory_clock_mhz.value_or(0),
                           .bus_bits = static_cast<int>(shown.bus_bits.value_or(0)),
                           .integrated = shown.integrated.value_or(false)};
  core::Device device{.name = name, .gpu = gpu};
  device.settings.default_power_limit_w = shown.default_power_limit_w;
  device.settings.max_link = core::link_of(shown.max_pcie_gen, shown.max_pcie_width);
  core::Board board = core::identify(device);
  if (board.sms == 0) board.rates.dense.clear();
  return board;
}

void override_facts(core::Board& board, const BoardFacts& facts) {
  board.sms = facts.sms.value_or(board.sms);
  if (facts.boost_mhz) {
    board.boost_mhz = *facts.boost_mhz;
    board.tensor_boost_mhz.reset();
  }
  if (facts.bus_bits) board.bus_bits = facts.bus_bits;
  if (facts.gbps_per_pin) board.gbps_per_pin = facts.gbps_per_pin;
}

Rows also_in(const Rows& others, Rows rows) {
  std::erase_if(rows, [&](const core::Board* board) { return std::ranges::count(others, board) == 0; });
  return rows;
}

// The rows that may be meant, variants included, and what the files show of them.
struct Shortlist {
  Rows rows;
  core::Clues clues;
};

// The files choose among the variants that a typed name covers, unless they are about another board.
Shortlist shortlist(const std::optional<std::string>& name, const core::GpuState& state) {
  const core::Clues clues = clues_in(state);
  const auto driver_name = core::full_name(state.name);
  const Rows namesakes = driver_name ? core::boards_with_driver_name(*driver_name) : Rows{};
  const auto fitting = [&](const Rows& rows) { return core::likeliest(core::of_this_size(rows, clues), clues); };
  if (!name) return {fitting(namesakes), clues};

  const Rows named = core::boards_named(*name);
  Rows covered = named;
  for (const core::Board* board : named) {
    std::ranges::copy_if(core::variants_covered_by(*name, *board), std::back_inserter(covered),
                         [&](const core::Board* variant) { return std::ranges::count(covered, variant) == 0; });
  }
  const Rows shown = fitting(driver_name ? also_in(namesakes, covered) : covered);
  return shown.empty() ? Shortlist{covered, {}} : Shortlist{shown, clues};
}

// A guest's files may be asked about under the name of the board behind it.
std::optional<core::Board> guest_board(const std::optional<std::string>& name, const core::GpuState& state) {
  if (auto typed = core::board_of_profile(name.value_or(""))) return typed;
  auto shown = core::board_of_profile(state.name.value_or(""));
  if (!shown) return std::nullopt;
  const auto is_behind_it = [&guest = *shown](const core::Board* board) {
    return guest.name == board->name || guest.name.starts_with(board->name + " MIG ");
  };
  if (name && std::ranges::none_of(core::boards_named(*name), is_behind_it)) return std::nullopt;
  shown->sms = state.facts.sms.value_or(shown->sms);
  return core::as_shown(*shown, {.l2_bytes = state.facts.l2_bytes});
}

std::vector<core::Board> catalog_boards(const std::optional<std::string>& name, const core::GpuState& state) {
  if (auto guest = guest_board(name, state)) return {*guest};
  const auto [rows, clues] = shortlist(name, state);
  // Those that were named, or else the plainest.
  const Rows named = name ? also_in(rows, core::boards_named(*name)) : Rows{};
  std::vector<core::Board> boards;
  for (const core::Board* row : named.empty() ? core::without_variants(rows) : named)
    boards.push_back(core::as_shown(*row, clues));
  return boards;
}

bool is_faster(const core::Board& variant, const core::Board& board) {
  return variant.memory_gb > board.memory_gb ||
         std::ranges::any_of(std::array{core::Metric::memory_read, core::Metric::fp32}, [&](core::Metric metric) {
           return core::peak(variant, metric) > core::peak(board, metric);
         });
}

std::vector<std::string> names_of(const std::vector<core::Board>& boards) {
  std::vector<std::string> names(boards.size());
  std::ranges::transform(boards, names.begin(), &core::Board::name);
  return names;
}

}  // namespace

std::vector<core::Board> possible_boards(const std::optional<std::string>& name, const BoardFacts& facts,
                                         std::optional<double> running_mhz, const core::GpuState& state) {
  if (facts.capability &&
      std::ranges::count(core::rate_classes(), *facts.capability, &core::RateClass::capability) == 0) {
    throw core::BadInput(fmt::format("no rates are known for compute capability '{}'", *facts.capability),
                         "give a major and a minor number, such as 8.6");
  }
  auto boards = catalog_boards(name, state);
  const auto conflicts = [&](const core::Board& board) {
    return facts.capability.value_or(board.rates.capability) != board.rates.capability;
  };
  if (facts.capability && !boards.empty() && std::ranges::all_of(boards, conflicts)) {
    throw core::BadInput(fmt::format("the {} has compute capability {}, not {}", boards.front().name,
                                     boards.front().rates.capability, *facts.capability),
                         "leave out --capability, or give the board another name");
  }
  std::erase_if(boards, conflicts);
  if (name && boards.empty() && !facts.any() && !state.facts.sms) {
    const core::BadInput unknown = core::unknown_board(*name);
    throw core::BadInput(unknown.what(),
                         fmt::format("{} Or describe it with {}",
                                     unknown.help() + (unknown.help().ends_with('?') ? "" : "."), describing_flags));
  }
  if (boards.empty())
    boards.push_back(described_board(name.value_or(state.name.value_or(facts.any() ? "described board" : "")), facts,
                                     running_mhz, state));
  for (core::Board& board : boards) override_facts(board, facts);
  return boards;
}

std::vector<core::Board> variants_of(const core::Board& board, const std::optional<std::string>& name,
                                     const BoardFacts& facts, const core::GpuState& state) {
  if (board.virtual_gpu) return {};
  const auto [rows, clues] = shortlist(name, state);
  std::vector<core::Board> variants;
  for (const core::Board* row : rows) {
    core::Board variant = core::as_shown(*row, clues);
    override_facts(variant, facts);
    if (core::same_model(variant, board) && variant.name != board.name) variants.push_back(std::move(variant));
  }
  return variants;
}

std::vector<core::Board> faster_variants(const core::Board& board, const std::optional<std::string>& name,
                                         const BoardFacts& facts, const core::GpuState& state) {
  std::vector<core::Board> variants = variants_of(board, name, facts, state);
  std::erase_if(variants, [&](const core::Board& variant) { return !is_faster(variant, board); });
  return variants;
}

void require_facts(const core::Board& board, core::Metric metric) {
  if (core::peak(board, metric) || board.confidence != core::Confidence::reported) return;
  if (is_compute(metric) && !board.rates.dense.empty() && board.boost_mhz > 0) return;
  const char* flags = is_compute(metric)  ? "--sms, --boost-clock and --capability"
                      : is_memory(metric) ? "--bus-bits and --memory-rate"
                                          : "--link";
  throw core::BadInput(
      board.name.empty()
          ? "nothing says which board this is"
          : fmt::format("too little is known of '{}' to work out its {} peak", board.name, id_of(metric)),
      fmt::format("{}describe it with {}", board.sms > 0 || board.bus_bits ? "" : "name it with --gpu, or ", flags));
}

core::BadInput differing_boards(const std::string& name, const std::vector<core::Board>& boards) {
  return core::BadInput(fmt::format("'{}' names {} boards, whose answers differ", name, boards.size()),
                        fmt::format("give --gpu one of '{}'", fmt::join(names_of(boards), "', '")));
}

std::string same_answer_note(const std::string& name, const std::vector<core::Board>& boards) {
  return fmt::format(
      "'{}' may be any of: {}. The peak and the verdict are the same for each, and the figures shown are for the "
      "first.",
      name, fmt::join(names_of(boards), ", "));
}

}  // namespace truepeak::query
