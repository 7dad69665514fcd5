#include "core/catalog/language/written_name.hpp"

#include <algorithm>
#include <vector>

#include "core/base/text.hpp"
#include "core/catalog/language/name_terms.hpp"
#include "core/catalog/language/quantization.hpp"

namespace truepeak::core {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

// The longest spellings, such as "UD-Q4_K_XL-4.85bpw", have so many pieces between separators.
constexpr std::size_t most_pieces_of_a_quantization = 7;

void drop_ending(std::string& text, std::string_view ending) {
  if (text.ends_with(ending)) text.resize(text.size() - ending.size());
}

void trim_separators(std::string& text) {
  text.erase(text.find_last_not_of(name_separators) + 1);
  text.erase(0, text.find_first_not_of(name_separators));
}

// Such as "-00001-of-00003".
void drop_shard_number(std::string& stem) {
  constexpr std::string_view of = "-of-";
  const std::size_t at = stem.rfind(of);
  if (at == std::string::npos || at == 0) return;
  if (stem.find_first_not_of(decimal_digits, at + of.size()) != std::string::npos) return;
  stem.erase(stem.find_last_not_of(decimal_digits, at - 1) + 1);
}

// Removes each quantization, longest spelling first, and gives the last, since a file's name ends with what was done
// to it last.
std::optional<Quantization> take_quantization(std::string& text, bool gguf) {
  std::optional<Quantization> last;
  std::size_t start = text.find_first_not_of(name_separators);
  while (start != std::string::npos) {
    std::size_t end = start;
    std::size_t length = 0;
    for (std::size_t piece = 0; piece < most_pieces_of_a_quantization && end < text.size(); ++piece) {
      end = std::min(text.find_first_of(name_separators, text.find_first_not_of(name_separators, end)), text.size());
      if (auto found = quantization_named(std::string_view(text).substr(start, end - start), gguf)) {
        last = std::move(found);
        length = end - start;
      }
    }
    text.erase(start, length);
    start = text.find_first_not_of(name_separators, text.find_first_of(name_separators, start));
  }
  return last;
}

// Whether a part of a path leaves the naming to its folder, as "model.gguf" and a revision's hash do.
bool names_no_model(std::string_view part) {
  constexpr std::size_t digits_in_a_hash = 40;
  if (part.size() == digits_in_a_hash && part.find_first_not_of("0123456789abcdef") == std::string_view::npos) {
    return true;
  }
  return part == "snapshots" || std::ranges::all_of(name_terms(part), says_nothing_of_shape);
}

}  // namespace

WrittenName read_written_name(std::string_view name) {
  std::string path = lower_case(name);
  std::ranges::replace(path, '\\', '/');
  trim_separators(path);
  std::vector<std::string_view> parts = split(path, '/');

  WrittenName written;
  const bool from_hub = path.starts_with("hf.co/") || path.starts_with("huggingface.co/");
  const bool tagged = !parts.empty() && contains(parts.back(), ":");
  // Ollama runs "hf.co/...", and llama.cpp takes a repository with a quantization after a colon.
  written.ollama_tag = path.starts_with("hf.co/") || (tagged && (from_hub || !contains(path, "gguf")));
  written.gguf = written.ollama_tag || tagged;
  written.could_be_ollama_family = path.find_first_of("/: ") == std::string::npos;

  for (; !parts.empty() && names_no_model(written.bare); parts.pop_back()) {
    written.bare = parts.back();
    written.gguf = written.gguf || contains(written.bare, "gguf");
    for (const std::string_view ending : {".gguf", ".safetensors", ".bin"}) drop_ending(written.bare, ending);
    drop_shard_number(written.bare);
    // Hugging Face's cache names a folder "models--owner--repository".
    if (written.bare.starts_with("models--")) written.bare.erase(0, written.bare.rfind("--"));
    const auto quantization = take_quantization(written.bare, written.gguf);
    if (quantization && !written.quantization) {
      written.quantization = quantization->id;
      written.gguf = written.gguf || !quantization->in_safetensors;
    }
    trim_separators(written.bare);
  }
  // Models that were trained for their quantization are published for llama.cpp in this one.
  if (written.gguf && !written.quantization && contains(written.bare, "-qat")) written.quantization = "Q4_0";
  return written;
}

}  // namespace truepeak::core
