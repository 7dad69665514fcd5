#include "query/language/gpus.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/catalog/board_names.hpp"
#include "core/subjects/language/setup.hpp"

namespace truepeak::query {

std::vector<core::Board> with_other_memory(const core::Board& board, std::vector<core::Board> variants) {
  // People name any other difference, such as the D of an export model.
  std::erase_if(variants, [&](const core::Board& variant) {
    return variant.memory_gb == board.memory_gb || variant.name.find("GB") == std::string::npos;
  });
  return variants;
}

std::string memory_assumed(const core::Board& board) {
  return fmt::format("The {} was taken to have {:g} GB.", board.name, board.memory_gb.value_or(0));
}

std::vector<core::Board> all_gpus(std::vector<core::Board> named, std::optional<int> gpus) {
  for (const core::Board& board : named) {
    for (const core::Metric metric : {core::Metric::memory_read, core::Metric::fp32}) require_facts(board, metric);
  }
  const auto count = static_cast<std::size_t>(gpus.value_or(0));
  if (named.size() > 1 && gpus && count != named.size())
    throw core::BadInput(fmt::format("--gpu names {} boards, but --gpus says {}", named.size(), count),
                         "leave out --gpus");
  if (std::max(named.size(), count) > most_gpus_of_a_model) {
    throw core::BadInput(fmt::format("one copy of a model can run on at most {} GPUs", most_gpus_of_a_model),
                         "give the GPUs and the rate of one copy");
  }
  const auto shares_memory = [](const core::Board& board) { return board.segment == core::Segment::embedded; };
  if (const auto built_in = std::ranges::find_if(named, shares_memory);
      built_in != named.end() && !std::ranges::all_of(named, shares_memory))
    throw core::BadInput(
        fmt::format("the {} is built into its computer, and cannot share a model with a card", built_in->name),
        "give one kind of board");
  named.resize(std::max(named.size(), count), core::Board(named.front()));
  return named;
}

std::vector<core::Board> boards_for(const Question& question, const LanguageFlags& flags, const core::Board& first,
                                    Notes& notes) {
  std::vector<core::Board> boards{first};
  for (const std::string& name : question.further_gpus) boards.push_back(possible_boards(name, {}, {}).front());
  const auto& shown = flags.settings.gpus;
  if (boards.size() > 1 || flags.gpus) return all_gpus(boards, flags.gpus);
  for (std::size_t i = 1; i < shown.size(); ++i) {
    const bool alike = shown[i] == shown.front() || question.gpu;
    const bool known = !core::boards_named(shown[i]).empty();
    boards.push_back(alike || !known ? first : possible_boards(shown[i], {}, {}).front());
    if (!alike && !known)
      notes.push_back(fmt::format("The catalog lacks the {}, so it was taken for another {}.", shown[i], first.name));
  }
  return boards;
}

void allow_for_other_boards(const Question& question, const core::GpuState& state, const core::LanguageEvidence& e,
                            core::Account& account, Notes& notes) {
  const core::Board& first = e.boards.front();
  for (const core::Board& other : e.boards) {
    if (other.name != first.name)
      notes.push_back(
          fmt::format("The ledger counts the {} too, but quotes the figures of the {}.", other.name, first.name));
  }
  const auto fits_on = [&](const std::vector<core::Board>& boards) {
    return fits_whole(e.work, core::language::rates_of(boards, e.gpu.ecc));
  };
  for (const core::Board& variant : with_other_memory(first, variants_of(first, question.gpu, question.facts, state))) {
    const bool fits_there = fits_on(std::vector(e.boards.size(), variant));
    if (fits_there == fits_on(e.boards)) continue;
    const std::string why = fmt::format("{} If yours is the {}, the model {}; give that name to --gpu.",
                                        memory_assumed(first), variant.name, fits_there ? "fits" : "does not fit");
    account.concerns.push_back({core::Verdict::healthy, why});
    if (!fits_there) account.doubts.insert(account.doubts.begin(), {why});
  }
}

}  // namespace truepeak::query
