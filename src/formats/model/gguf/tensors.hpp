#pragma once

// What a GGUF file's table of tensors adds up to.

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "core/catalog/language/language_model.hpp"
#include "formats/model/gguf/header.hpp"

namespace truepeak::formats::model {

// Of the tensors that generating text runs.
struct TensorSums {
  double parameters = 0;
  double expert_parameters = 0;
  std::optional<core::WeightBytes> bytes;     // nothing if a tensor's size cannot be told
  std::optional<std::string> commonest_type;  // by parameters
  bool covers_the_layers = false;
  bool weights_cut_off = false;
};

const Tensor* find_tensor(const GgufHeader& header, std::string_view name);

std::set<unsigned> layers_with_router(const GgufHeader& header);

// Layers from `layers` on predict further tokens, and are left out.
TensorSums sum_tensors(const GgufHeader& header, int layers);

// For a general.file_type, such as "Q4_K_M".
std::optional<std::string> file_type_name(int file_type);

}  // namespace truepeak::formats::model
