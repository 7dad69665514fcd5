#include "formats/model/words.hpp"

#include <algorithm>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"

namespace truepeak::formats::model {

std::string plain_text(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string plain;
  for (const char letter : text) {
    if (plain.size() == longest) break;
    const bool is_blank = letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
    if (is_blank) {
      if (!plain.empty() && !plain.ends_with(' ')) plain += ' ';
    } else if (letter > ' ' && letter <= '~') {
      plain += letter;
    } else if (!plain.ends_with('?')) {
      plain += '?';
    }
  }
  if (plain.ends_with(' ')) plain.pop_back();
  return plain;
}

std::string model_name_in(std::string path) {
  constexpr std::size_t commit_length = 40;
  std::ranges::replace(path, '\\', '/');
  std::string_view name;
  for (const std::string_view part : core::split(path, '/')) {
    if (part.starts_with("models--")) return plain_text(part.substr(part.rfind("--") + 2));  // in the Hub's cache
    if (!part.empty() && !part.starts_with('.') && part != "config.json") name = part;
  }
  const bool is_commit =
      name.size() == commit_length && name.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
  return is_commit ? "" : plain_text(name);
}

void refuse_failed_download(std::string_view start) {
  constexpr std::size_t telling_bytes = 64;
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) throw core::BadInput("it is empty", "download it again");
  const std::string text = core::lower_case(start.substr(first, telling_bytes));
  if (text.starts_with("version https://git-lfs"))
    throw core::BadInput("it is a Git LFS pointer, and not the file itself", "run `git lfs pull` in its folder");
  if (text.starts_with("<!doctype") || text.starts_with("<html"))
    throw core::BadInput("it is an HTML page, and not the file itself",
                         "download the raw file, whose address on Hugging Face has /resolve/ in place of /blob/");
}

}  // namespace truepeak::formats::model
