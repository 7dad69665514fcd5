#include "formats/model/model_file.hpp"
#include "fuzz/targets.hpp"
#include "support/sane_model.hpp"

namespace truepeak::fuzz {

void model_config(const std::string& bytes) {
  unless_refused([&] {
    require(is_plain_ascii(formats::read_modelopt_config(bytes).value_or("")), "a quantization is plain text");
  });
  require(is_sane(formats::read_model_config(bytes)), "the model is sane");
}

}  // namespace truepeak::fuzz
