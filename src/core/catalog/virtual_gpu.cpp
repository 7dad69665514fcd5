#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "core/catalog/board_names.hpp"
#include "core/catalog/catalog.hpp"

extern "C" const char truepeak_vgpus_tsv[];

namespace truepeak::core {
namespace {

// Most boards with MIG have seven slices of SMs, and eight of memory.
constexpr int usual_sm_slices = 7;
constexpr int usual_memory_slices = 8;
// The profiles numbered 0 have this much.
constexpr double smallest_profile_gb = 0.5;

// A name is MODEL-GB or MODEL-SLICES-GB, and then the letter of its licence.
struct VgpuProfile {
  std::string_view model;
  std::optional<int> slices;
  int memory_gb = 0;
};

// Takes "-3" off the end of "A100-3".
std::optional<int> take_last_number(std::string_view& text) {
  const std::size_t dash = text.rfind('-');
  if (dash == std::string_view::npos) return std::nullopt;
  const auto number = parse_number<int>(text.substr(dash + 1));
  if (number) text = text.substr(0, dash);
  return number;
}

std::optional<VgpuProfile> parse_profile(std::string_view text) {
  text = text.substr(0, text.find(" mig "));  // CUDA adds the slice's own name
  for (const std::string_view brand : {"nvidia ", "grid "}) {
    if (text.starts_with(brand)) text.remove_prefix(brand.size());
  }
  constexpr std::string_view licences[] = {"a", "b", "b4", "c", "cme", "q"};
  const auto* licence = std::ranges::find_if(licences, [&](std::string_view each) { return text.ends_with(each); });
  if (licence == std::end(licences)) return std::nullopt;
  text.remove_suffix(licence->size());
  const auto memory_gb = take_last_number(text);
  if (!memory_gb) return std::nullopt;
  const auto slices = take_last_number(text);
  return VgpuProfile{text, slices, *memory_gb};
}

// By the number of slices. Where the table has none, the SMs are shared out evenly, in the pairs that they come in.
std::map<int, int> sms_of_slices(const Row& row, const Board& board) {
  std::map<int, int> sms;
  for (const std::string& entry : row.list("slice_sms")) {
    const auto parts = split(entry, ':');
    sms[parse_number<int>(parts.at(0)).value()] = parse_number<int>(parts.at(1)).value();
  }
  if (!sms.empty() || !board.memory_type.starts_with("HBM")) return sms;
  for (const int slices : {1, 2, 3, 4, usual_sm_slices}) sms[slices] = board.sms * slices / usual_sm_slices / 2 * 2;
  return sms;
}

std::optional<Board> cut_to_slice(Board board, const VgpuProfile& profile, const std::map<int, int>& sms) {
  const int slices = profile.slices.value();
  if (!sms.contains(slices)) return std::nullopt;
  const int most = sms.rbegin()->first;
  const double memory_slices = most == usual_sm_slices ? usual_memory_slices : most;
  // Several guests may share one slice's memory, and each then has all its bandwidth.
  const double share =
      std::max<double>(slices, std::round(memory_slices * profile.memory_gb / board.memory_gb.value())) / memory_slices;
  board.name += fmt::format(" MIG {}g.{}gb", slices, profile.memory_gb);
  board.sms = sms.at(slices);
  board.bus_bits = share * board.bus_bits.value();
  board.l2_mb = share * board.l2_mb.value();
  board.confidence = Confidence::recalled;
  board.mig_slice = true;
  return board;
}

}  // namespace

std::optional<Board> board_of_profile(std::string_view name) {
  const std::string text = lower_case(name);
  const auto profile = parse_profile(text);
  if (!profile) return std::nullopt;
  static const std::vector<Row> rows = read_table(truepeak_vgpus_tsv);
  const auto row =
      std::ranges::find(rows, profile->model, [](const Row& each) { return lower_case(each.text("model")); });
  if (row == rows.end()) return std::nullopt;

  const Board& physical = catalog_board(row->text("board"));
  if (profile->memory_gb > physical.memory_gb.value()) return std::nullopt;
  auto board = profile->slices ? cut_to_slice(physical, *profile, sms_of_slices(*row, physical)) : physical;
  if (!board) return std::nullopt;
  board->memory_gb = std::max<double>(profile->memory_gb, smallest_profile_gb);
  board->source += "; profile: " + row->text("source");
  board->virtual_gpu = true;
  return board;
}

}  // namespace truepeak::core
