#include <sstream>

#include "formats/model/model_file.hpp"
#include "fuzz/targets.hpp"
#include "support/sane_model.hpp"

namespace truepeak::fuzz {

void gguf_header(const std::string& bytes) {
  std::istringstream file(bytes);
  require(is_sane(formats::read_gguf(file)), "the model is sane");
}

}  // namespace truepeak::fuzz
