#include "report/page/privacy.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "core/base/text.hpp"

namespace truepeak::report {
namespace {

// A shorter name may be a part of any word, so it is hidden only where it stands alone.
constexpr std::size_t distinctive_length = 8;

// Hiding a small number or a common word would only garble the report.
bool identifies_nothing(std::string_view name) {
  constexpr auto words = std::to_array<std::string_view>({"", "a100", "b200", "cpu", "cuda", "gpu", "h100", "h200",
                                                          "host", "linux", "memory", "nvidia", "power", "tensor"});
  return std::ranges::find(words, name) != words.end() || core::parse_number<std::uint16_t>(name).has_value();
}

bool is_hex(char letter) { return std::isxdigit(static_cast<unsigned char>(letter)) != 0; }

// CUDA also takes the start of a GPU's UUID.
std::size_t uuid_length(std::string_view text) {
  for (const std::string_view form : {"gpu-xxxxxxxx", "mig-xxxxxxxx", "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"}) {
    const auto fits = [](char wanted, char letter) { return wanted == 'x' ? is_hex(letter) : wanted == letter; };
    if (std::ranges::equal(form, text.substr(0, form.size()), fits))
      return std::min(text.size(), text.find_first_not_of("0123456789abcdef-", form.size()));
  }
  return 0;
}

}  // namespace

Redactor::Redactor(std::span<const Page> pages) {
  std::set<std::size_t> lengths;
  const auto hide = [&](const std::string& name) {
    if (identifies_nothing(name)) return;
    secrets_.push_back(name);
    lengths.insert(name.size());
  };
  for (const Page& page : pages) {
    for (const std::string& file : page.files) hide(core::lower_case(file));
    for (const Fact& identifier : page.identifiers) {
      const std::string whole = core::lower_case(identifier.text);
      hide(whole);
      // A host also goes by its name without the domain.
      hide(whole.substr(0, whole.find('.')));
    }
  }
  std::ranges::sort(secrets_);
  lengths_.assign(lengths.rbegin(), lengths.rend());
}

std::size_t Redactor::secret_length(std::string_view text, std::size_t at) const {
  const auto is_in_word = [&](std::size_t place) {
    return place < text.size() && std::isalnum(static_cast<unsigned char>(text[place])) != 0;
  };
  for (const std::size_t length : lengths_) {
    const bool alone = (at == 0 || !is_in_word(at - 1)) && !is_in_word(at + length);
    if ((alone || length >= distinctive_length) && at + length <= text.size() &&
        std::binary_search(secrets_.begin(), secrets_.end(), text.substr(at, length)))
      return length;
  }
  return 0;
}

std::string Redactor::operator()(std::string_view text) const {
  const std::string lower = core::lower_case(text);
  std::string kept;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t hidden = std::max(uuid_length(std::string_view(lower).substr(at)), secret_length(lower, at));
    kept += hidden > 0 ? "(hidden)" : text.substr(at, 1);
    at += std::max<std::size_t>(hidden, 1);
  }
  return kept;
}

}  // namespace truepeak::report
