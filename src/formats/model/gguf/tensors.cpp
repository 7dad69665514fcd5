#include "formats/model/gguf/tensors.hpp"

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "formats/model/words.hpp"

namespace truepeak::formats::model {
namespace {

struct TensorType {
  std::uint32_t id = 0;
  const char* name = "";
  double block_values = 0;
  double block_bytes = 0;
};

// The numbers are ggml's.
constexpr TensorType tensor_types[] = {
    {0, "F32", 1, 4},         {1, "F16", 1, 2},        {2, "Q4_0", 32, 18},      {3, "Q4_1", 32, 20},
    {6, "Q5_0", 32, 22},      {7, "Q5_1", 32, 24},     {8, "Q8_0", 32, 34},      {10, "Q2_K", 256, 84},
    {11, "Q3_K", 256, 110},   {12, "Q4_K", 256, 144},  {13, "Q5_K", 256, 176},   {14, "Q6_K", 256, 210},
    {16, "IQ2_XXS", 256, 66}, {17, "IQ2_XS", 256, 74}, {18, "IQ3_XXS", 256, 98}, {19, "IQ1_S", 256, 50},
    {20, "IQ4_NL", 32, 18},   {21, "IQ3_S", 256, 110}, {22, "IQ2_S", 256, 82},   {23, "IQ4_XS", 256, 136},
    {24, "I8", 1, 1},         {25, "I16", 1, 2},       {26, "I32", 1, 4},        {27, "I64", 1, 8},
    {28, "F64", 1, 8},        {29, "IQ1_M", 256, 56},  {30, "BF16", 1, 2},       {34, "TQ1_0", 256, 54},
    {35, "TQ2_0", 256, 66},   {39, "MXFP4", 32, 17},   {40, "NVFP4", 64, 36},    {41, "Q1_0", 128, 18}};

// The numbers are llama.cpp's.
constexpr std::pair<int, const char*> file_types[] = {
    {0, "F32"},     {1, "F16"},     {2, "Q4_0"},     {3, "Q4_1"},    {7, "Q8_0"},    {8, "Q5_0"},    {9, "Q5_1"},
    {10, "Q2_K"},   {11, "Q3_K_S"}, {12, "Q3_K_M"},  {13, "Q3_K_L"}, {14, "Q4_K_S"}, {15, "Q4_K_M"}, {16, "Q5_K_S"},
    {17, "Q5_K_M"}, {18, "Q6_K"},   {19, "IQ2_XXS"}, {20, "IQ2_XS"}, {21, "Q2_K_S"}, {22, "IQ3_XS"}, {23, "IQ3_XXS"},
    {24, "IQ1_S"},  {25, "IQ4_NL"}, {26, "IQ3_S"},   {27, "IQ3_M"},  {28, "IQ2_S"},  {29, "IQ2_M"},  {30, "IQ4_XS"},
    {31, "IQ1_M"},  {32, "BF16"},   {36, "TQ1_0"},   {37, "TQ2_0"},  {38, "MXFP4"},  {39, "NVFP4"},  {40, "Q1_0"},
    {41, "Q2_0"},   {42, "FP8"}};

const TensorType* type_of(const Tensor& tensor) {
  const auto* type = std::ranges::find(tensor_types, tensor.type, &TensorType::id);
  return type == std::end(tensor_types) ? nullptr : type;
}

// Sizes tensors, also those of a type that is newer than the table above.
class TensorSizes {
 public:
  explicit TensorSizes(const GgufHeader& header) : bytes_after_(header.bytes_after.value_or(0)) {
    for (const Tensor& tensor : header.tensors) offsets_.insert(tensor.offset);
    for (const Tensor& tensor : header.tensors) {
      if (const auto bytes = up_to_next(tensor)) bytes_per_value_.emplace(tensor.type, *bytes / tensor.values);
    }
  }

  [[nodiscard]] std::optional<double> bytes_of(const Tensor& tensor) const {
    if (const TensorType* type = type_of(tensor)) return tensor.values / type->block_values * type->block_bytes;
    if (const auto bytes = up_to_next(tensor)) return bytes;
    if (const auto alike = bytes_per_value_.find(tensor.type); alike != bytes_per_value_.end())
      return tensor.values * alike->second;
    return if_plausible(bytes_after_ - static_cast<double>(tensor.offset), tensor);
  }

 private:
  static std::optional<double> if_plausible(double bytes, const Tensor& tensor) {
    // No type takes less than a bit for a value, or more than eight bytes.
    const bool plausible = bytes > 0 && bytes >= tensor.values / 8 && bytes <= tensor.values * 8;
    return plausible ? std::optional(bytes) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> up_to_next(const Tensor& tensor) const {
    const auto next = offsets_.upper_bound(tensor.offset);
    return next == offsets_.end() ? std::nullopt : if_plausible(static_cast<double>(*next - tensor.offset), tensor);
  }

  double bytes_after_;
  std::set<std::uint64_t> offsets_;
  std::map<std::uint32_t, double> bytes_per_value_;
};

std::optional<unsigned> layer_of(std::string_view name) {
  const auto parts = core::split(name, '.');
  return parts.size() > 2 && parts[0] == "blk" ? core::parse_number<unsigned>(parts[1]) : std::nullopt;
}

// Ollama keeps the parts for images and sound in the same file.
bool generates_text(std::string_view name) {
  constexpr std::string_view other_parts[] = {"v.", "a.", "mm.", "mtp.", "nextn."};
  return std::ranges::none_of(other_parts, [&](std::string_view start) { return name.starts_with(start); }) &&
         !contains(name, ".nextn.");
}

// Early files have a tensor for each expert, as in blk.0.ffn_up.7.weight.
bool is_expert(std::string_view name) {
  const auto parts = core::split(name, '.');
  return parts.size() > 3 && (parts[2].ends_with("_exps") ||
                              (parts[2].starts_with("ffn_") && core::parse_number<unsigned>(parts[3]).has_value()));
}

// A token reads one row of such a table, so its values would mislead among the parameters.
bool is_side_table(std::string_view name) {
  return name == "position_embd.weight" || name == "per_layer_token_embd.weight";
}

double& part_for(core::WeightBytes& bytes, std::string_view name, bool tied) {
  if (name == "token_embd.weight") return tied ? bytes.head : bytes.embedding;
  if (name == "output.weight") return bytes.head;
  if (is_side_table(name)) return bytes.embedding;
  return is_expert(name) ? bytes.experts : bytes.dense;
}

}  // namespace

const Tensor* find_tensor(const GgufHeader& header, std::string_view name) {
  const auto found = std::ranges::find(header.tensors, name, &Tensor::name);
  return found == header.tensors.end() ? nullptr : &*found;
}

std::set<unsigned> layers_with_router(const GgufHeader& header) {
  std::set<unsigned> layers;
  for (const Tensor& tensor : header.tensors) {
    const auto layer = layer_of(tensor.name);
    if (layer && tensor.name.ends_with(".ffn_gate_inp.weight")) layers.insert(*layer);
  }
  return layers;
}

TensorSums sum_tensors(const GgufHeader& header, int layers) {
  const TensorSizes sizes(header);
  const bool tied = find_tensor(header, "output.weight") == nullptr;
  TensorSums sums{.bytes = core::WeightBytes{}};
  std::set<unsigned> layers_seen;
  std::map<std::string, double> values_by_type;
  for (const Tensor& tensor : header.tensors) {
    const auto size = sizes.bytes_of(tensor);
    if (header.bytes_after && static_cast<double>(tensor.offset) + size.value_or(0) > *header.bytes_after)
      sums.weights_cut_off = true;
    const auto layer = layer_of(tensor.name);
    if (!generates_text(tensor.name) || layer >= static_cast<unsigned>(layers)) continue;
    if (layer) layers_seen.insert(*layer);
    if (!is_side_table(tensor.name)) sums.parameters += tensor.values;
    if (is_expert(tensor.name)) sums.expert_parameters += tensor.values;
    const TensorType* type = type_of(tensor);
    values_by_type[type ? type->name : ""] += tensor.values;
    if (!size) {
      sums.bytes.reset();
    } else if (sums.bytes) {
      part_for(*sums.bytes, tensor.name, tied) += *size;
    }
  }
  // Pruning leaves a few layers of some models without any tensor.
  sums.covers_the_layers =
      layers_seen.contains(static_cast<unsigned>(layers - 1)) && 2 * std::ssize(layers_seen) > layers;
  const auto commonest = std::ranges::max_element(values_by_type, {}, [](const auto& entry) { return entry.second; });
  if (commonest != values_by_type.end() && !commonest->first.empty()) sums.commonest_type = commonest->first;
  return sums;
}

std::optional<std::string> file_type_name(int file_type) {
  for (const auto& [id, name] : file_types) {
    if (id == file_type) return name;
  }
  return std::nullopt;
}

}  // namespace truepeak::formats::model
