#include "formats/pasted/nvidia_smi/column_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// A spreadsheet's owner may have moved the unit out of its brackets.
std::string_view without_unit(std::string_view heading) {
  heading = trimmed(heading.substr(0, heading.find_first_of("[(")));
  const bool has_unit =
      contains(heading, " ") && is_one_of(core::lower_case(last_word(heading)), {"mhz", "w", "mib", "c", "%"});
  return has_unit ? heading.substr(0, heading.rfind(' ')) : heading;
}

// Whether `seen` is `name` with a slip in one place, or with up to half of it cut off one end.
bool is_damaged_form(std::string_view seen, std::string_view name) {
  const bool long_name = name.size() > 6;
  if (long_name && 2 * seen.size() >= name.size() && (name.starts_with(seen) || name.ends_with(seen))) return true;
  while (!seen.empty() && name.starts_with(seen.front())) {
    seen.remove_prefix(1);
    name.remove_prefix(1);
  }
  while (!seen.empty() && name.ends_with(seen.back())) {
    seen.remove_suffix(1);
    name.remove_suffix(1);
  }
  const bool swapped = seen.size() == 2 && std::ranges::is_permutation(seen, name);
  return swapped || std::max(seen.size(), name.size()) <= (long_name ? 2U : 1U);
}

}  // namespace

ColumnNames::ColumnNames(std::span<const std::pair<std::string_view, Field>> columns) {
  for (const auto& [name, field] : columns) add(name, field);
}

void ColumnNames::add(std::string_view name, std::optional<Field> field) {
  columns_[core::letters_and_digits(name)] = {std::string(name), field};
}

const ColumnNames::Column* ColumnNames::find(std::string_view heading) const {
  const auto found = columns_.find(core::letters_and_digits(without_unit(heading)));
  return found == columns_.end() ? nullptr : &found->second;
}

std::optional<Field> ColumnNames::field_of(std::string_view heading) const {
  const Column* column = find(heading);
  return column != nullptr ? column->field : std::nullopt;
}

std::optional<std::string> ColumnNames::note_if_damaged(std::string_view heading) const {
  constexpr std::size_t longest_shown = 80;
  if (find(heading) != nullptr) return std::nullopt;
  const std::string_view name = without_unit(heading);
  const std::string seen = core::letters_and_digits(name);
  const std::string first = core::letters_and_digits(first_word(name));
  const std::string last = core::letters_and_digits(last_word(name));
  for (const auto& [letters, column] : columns_) {
    // A reason is often shortened to the part after its dot.
    const bool is_own_part =
        contains(column.name, "reasons.") && seen == core::letters_and_digits(after(column.name, "."));
    if (!column.field || (letters != first && letters != last && !is_own_part && !is_damaged_form(seen, letters)))
      continue;
    return fmt::format("The column '{}' is left out. If it is {}, give it that name.", heading.substr(0, longest_shown),
                       column.name);
  }
  return std::nullopt;
}

}  // namespace truepeak::formats::paste
