#pragma once

// Parts a model's name from what a path, a repository or a tag puts around it.

#include <optional>
#include <string>
#include <string_view>

namespace truepeak::core {

struct WrittenName {
  std::string bare;                         // in lower case, and with the colon of an Ollama tag
  std::optional<std::string> quantization;  // its id
  bool gguf = false;
  bool ollama_tag = false;
  bool could_be_ollama_family = false;  // one word, with no folder and no tag
};

WrittenName read_written_name(std::string_view name);

}  // namespace truepeak::core
