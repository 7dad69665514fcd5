#include "core/catalog/language/models.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "core/catalog/language/model_rows.hpp"
#include "core/catalog/language/name_match.hpp"
#include "core/catalog/language/name_terms.hpp"
#include "core/catalog/language/written_name.hpp"

namespace truepeak::core {
namespace {

// No path is longer, and reading a name takes time that grows faster than its length.
constexpr std::size_t longest_model_name = 4096;
constexpr std::size_t most_models_listed = 12;
constexpr std::string_view default_tag = ":latest";

// The terms of an Ollama tag that choose a model. A tag that has none means the family's default.
NameTerms terms_of_tag(std::string_view tag) {
  NameTerms terms = name_terms(tag);
  std::erase_if(terms, [](const NameTerm& term) { return term.text == "latest" || says_nothing_of_shape(term); });
  return terms;
}

const ModelRow* row_with_ollama_tag(std::string_view tag) {
  const NameTerms wanted = terms_of_tag(tag);
  const auto family = [](std::string_view text) { return text.substr(0, text.find(':')); };
  for (const ModelRow& row : model_rows()) {
    for (const std::string& listed : row.ollama_tags) {
      if (family(listed) == family(tag) && terms_of_tag(listed) == wanted) return &row;
    }
  }
  return nullptr;
}

std::string without_default_tag(std::string name) {
  if (name.ends_with(default_tag)) name.resize(name.size() - default_tag.size());
  return name;
}

DescribedModel described_by(const ModelRow& row, const WrittenName& written) {
  DescribedModel described{
      .model = row.model, .quantization = written.quantization, .gguf = written.gguf, .ollama_tag = written.ollama_tag};
  if (!described.quantization) {
    // What the maker published holds for a GGUF file only where llama.cpp keeps it.
    if (written.ollama_tag) {
      described.quantization = row.ollama_quantization;
    } else if (!written.gguf || row.published_as == row.ollama_quantization) {
      described.quantization = row.published_as;
    }
  }
  for (const NameTerm& term : name_terms(written.bare)) {
    described.model.longest_context = std::max(described.model.longest_context, tokens_of_context(term));
  }
  return described;
}

std::vector<std::string> names_of_rows(const std::vector<const ModelRow*>& rows) {
  std::vector<std::string> names;
  for (const ModelRow* row : rows) names.push_back(row->model.name);
  return names;
}

std::vector<std::string> nearest_model_names(std::string_view bare) {
  if (const auto alike = models_named_like(bare); !alike.empty()) return names_of_rows(alike);
  std::vector<std::string> names;
  for (const LanguageModel& model : language_models()) names.push_back(model.name);
  std::string hyphenated(bare);
  std::ranges::replace(hyphenated, ' ', '-');
  return nearest_names(hyphenated, names);
}

}  // namespace

std::optional<DescribedModel> model_named(std::string_view name) {
  if (name.size() > longest_model_name) return std::nullopt;
  WrittenName written = read_written_name(name);
  const NameMatch match = match_model_name(without_default_tag(written.bare), written.ollama_tag);
  const ModelRow* tagged = row_with_ollama_tag(written.bare);

  // Without a tag, a model's own name comes before Ollama's default for a family of that name.
  const bool names_family = written.could_be_ollama_family && !written.quantization && !written.gguf;
  const bool by_tag = tagged != nullptr && (written.ollama_tag || (names_family && match.row == nullptr));
  const ModelRow* row = by_tag ? tagged : match.row;
  if (!row) return std::nullopt;
  if (by_tag) written.ollama_tag = written.gguf = true;

  DescribedModel described = described_by(*row, written);
  if (row != match.row || !match.complete) {
    add_sentence(described.note, fmt::format("'{}' is taken to mean {}.", name, row->model.name));
  } else if (tagged != nullptr && tagged != row && written.could_be_ollama_family && name == lower_case(name)) {
    add_sentence(described.note, fmt::format("In Ollama this name means {}. For that one, write {}{}.",
                                             tagged->model.name, written.bare, default_tag));
  }
  add_sentence(described.note, row->note);
  return described;
}

DescribedModel find_model(std::string_view name) {
  if (auto found = model_named(name)) return *std::move(found);
  constexpr std::string_view other_ways =
      "--model also takes a model's config.json or GGUF file, or describe it with --parameters, and with "
      "--active-parameters, --layers, --hidden, --heads and --kv-heads where you know them";
  const std::string bare = without_default_tag(read_written_name(name.substr(0, longest_model_name)).bare);

  if (auto meant = names_of_rows(match_model_name(bare, false).meant); meant.size() > 1) {
    const std::size_t others = meant.size() - std::min(meant.size(), most_models_listed);
    meant.resize(meant.size() - others);
    throw BadInput(fmt::format("'{}' could mean several models", name),
                   fmt::format("name one of {}{}; {}", fmt::join(meant, ", "),
                               others > 0 ? fmt::format(" and {} more", others) : "", other_ways));
  }
  const auto nearest = nearest_model_names(bare);
  const std::string offer = nearest.empty() ? "" : fmt::format("did you mean '{}'? ", fmt::join(nearest, "' or '"));
  throw BadInput(fmt::format("unknown model '{}'", name), offer + std::string(other_ways));
}

}  // namespace truepeak::core
