#include "core/catalog/language/name_match.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/catalog/language/name_terms.hpp"

namespace truepeak::core {
namespace {

using enum NameTerm::Kind;

constexpr std::size_t most_models_offered = 4;

// A model's name or one of its aliases. Its first term is its family.
struct KnownName {
  const ModelRow* row;
  NameTerms terms;
};

const std::vector<KnownName>& known_model_names() {
  static const auto names = [] {
    std::vector<KnownName> all;
    for (const ModelRow& row : model_rows()) {
      all.push_back({&row, name_terms(row.model.name)});
      for (const std::string& alias : row.aliases) all.push_back({&row, name_terms(alias)});
    }
    return all;
  }();
  return names;
}

bool has_term(const NameTerms& terms, const NameTerm& term) { return std::ranges::find(terms, term) != terms.end(); }

bool has_kind(const NameTerms& terms, NameTerm::Kind kind) {
  return std::ranges::find(terms, kind, &NameTerm::kind) != terms.end();
}

// Whether two typed terms are `known` with another separator in it, as in "code llama", "3_1" and "1_5b".
bool are_halves_of(const NameTerm& known, const NameTerm& first, const NameTerm& second) {
  if (known.kind == word) return known.text == first.text + second.text;
  return known.text == first.text + "." + second.text;
}

// Whether a typed version is `known` without its point, as in "qwen25".
bool is_without_point(const NameTerm& known, const NameTerm& typed) {
  std::string digits = known.text;
  std::erase(digits, '.');
  return known.kind == version && typed.kind == version && digits == typed.text;
}

// The typed terms, joined and parted as in a known name.
NameTerms cut_like(const NameTerms& known, const NameTerms& typed) {
  NameTerms cut;
  for (std::size_t i = 0; i < typed.size(); ++i) {
    const auto joined = std::ranges::find_if(known, [&](const NameTerm& term) {
      return i + 1 < typed.size() && are_halves_of(term, typed[i], typed[i + 1]);
    });
    const auto parted = std::ranges::adjacent_find(known, [&](const NameTerm& first, const NameTerm& second) {
      return first.kind == word && first.text + second.text == typed[i].text;
    });
    const auto pointed =
        std::ranges::find_if(known, [&](const NameTerm& term) { return is_without_point(term, typed[i]); });
    if (joined != known.end()) {
      cut.push_back(*joined);
      ++i;
    } else if (parted != known.end()) {
      cut.insert(cut.end(), parted, parted + 2);
    } else {
      cut.push_back(pointed != known.end() ? *pointed : typed[i]);
    }
  }
  return cut;
}

// A date, a context or a revision tells models apart only where the catalog names a model by one. A revision needs a
// size beside it, since a family's next one may be a new model.
bool may_be_added(const NameTerm& term, const NameTerms& known, const NameTerms& typed) {
  if (term.kind == revision && !has_kind(typed, size)) return false;
  if (term.kind == date || term.kind == context || term.kind == revision) return !has_kind(known, term.kind);
  return says_nothing_of_shape(term);
}

bool is_part_of(const NameTerms& known, const NameTerms& typed) {
  return has_term(typed, known.front()) && std::ranges::all_of(typed, [&](const NameTerm& term) {
           // Twice the same number is another version, as in "3_3".
           if (term.kind == version && std::ranges::count(typed, term) > 1) return false;
           return has_term(known, term) || may_be_added(term, known, typed);
         });
}

// The kinds of terms that were left out. People rarely give the experts' share, which follows from the size.
std::set<NameTerm::Kind> kinds_left_out(const NameTerms& known, const NameTerms& typed) {
  std::set<NameTerm::Kind> kinds;
  for (const NameTerm& term : known) {
    if (term.kind != experts && !has_term(typed, term)) kinds.insert(term.kind == revision ? version : term.kind);
  }
  return kinds;
}

std::ptrdiff_t terms_in_common(const NameTerms& known, const NameTerms& typed) {
  return std::ranges::count_if(known, [&](const NameTerm& term) { return has_term(typed, term); });
}

// The catalog lacks many models, so that only one has a name like this does not show that it was meant.
bool says_enough(const NameTerms& known, const NameTerms& typed, bool ollama_tag) {
  const auto left_out = kinds_left_out(known, typed);
  if (left_out.size() > 1) return false;
  if (left_out.contains(word)) return has_kind(typed, size) && terms_in_common(known, typed) > 2;
  if (left_out.contains(version)) return !ollama_tag && terms_in_common(known, typed) > 1;
  // A family's release of another date may have another size.
  return !has_kind(typed, date) || terms_in_common(known, typed) > 1;
}

void add_model_once(std::vector<const ModelRow*>& rows, const ModelRow* row) {
  if (std::ranges::find(rows, row) == rows.end()) rows.push_back(row);
}

// The original of several models of one shape. Null if they differ.
const ModelRow* model_standing_for(const std::vector<const ModelRow*>& rows) {
  const auto is_alike = [&](const ModelRow* row) { return same_shape(row->model, rows.front()->model); };
  if (rows.empty() || !std::ranges::all_of(rows, is_alike)) return nullptr;
  return *std::ranges::min_element(rows, {}, &ModelRow::borrows_shape);
}

}  // namespace

NameMatch match_model_name(std::string_view name, bool ollama_tag) {
  const NameTerms as_typed = name_terms(name);
  NameMatch match;
  std::map<std::ptrdiff_t, std::vector<const ModelRow*>> complete_by_length;
  std::vector<const ModelRow*> likely;
  for (const auto& [row, known] : known_model_names()) {
    const NameTerms typed = cut_like(known, as_typed);
    if (!is_part_of(known, typed)) continue;
    add_model_once(match.meant, row);
    if (kinds_left_out(known, typed).empty()) add_model_once(complete_by_length[terms_in_common(known, typed)], row);
    if (says_enough(known, typed, ollama_tag)) add_model_once(likely, row);
  }
  match.complete = !complete_by_length.empty();
  if (match.complete) {
    match.row = model_standing_for(complete_by_length.rbegin()->second);
  } else if (model_standing_for(match.meant)) {
    match.row = model_standing_for(likely);
  }
  return match;
}

std::vector<const ModelRow*> models_named_like(std::string_view name) {
  const NameTerms as_typed = name_terms(name);
  const auto parameters = parameters_in(as_typed, size);
  // Of those that have as much in common, the nearest in size or else the plainest.
  std::multimap<std::pair<std::ptrdiff_t, double>, const ModelRow*> ranked;
  for (const auto& [row, known] : known_model_names()) {
    const NameTerms typed = cut_like(known, as_typed);
    const double distance =
        parameters ? std::abs(row->model.parameters - *parameters) : static_cast<double>(known.size());
    if (has_term(typed, known.front())) ranked.emplace(std::pair(-terms_in_common(known, typed), distance), row);
  }
  std::vector<const ModelRow*> nearest;
  for (const auto& [rank, row] : ranked) {
    if (nearest.size() < most_models_offered && rank.first == ranked.begin()->first.first) add_model_once(nearest, row);
  }
  return nearest;
}

}  // namespace truepeak::core
