#pragma once

// The keys and values of a config.json or of a GGUF header, checked as they are asked for.

#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace truepeak::formats::model {

inline constexpr int most_layers = 4096;
inline constexpr int largest_dimension = 1 << 24;

// The names that different families give to one setting. The first that has a value counts, and null is no value. A
// slash leads into a nested object, as in "attn_config/alibi".
using Keys = std::initializer_list<std::string_view>;

// A value of the wrong type or size throws BadInput, which names its key.
class Settings {
 public:
  // The object must outlive this. `prefix` goes before every key.
  explicit Settings(const nlohmann::json& object, std::string prefix = {});

  [[nodiscard]] bool has(Keys keys) const;
  [[nodiscard]] bool is_list(Keys keys) const;
  [[nodiscard]] std::optional<bool> flag(Keys keys) const;
  [[nodiscard]] std::optional<double> real(Keys keys) const;
  // A whole number from 0 to `most`.
  [[nodiscard]] std::optional<int> count(Keys keys, int most = largest_dimension) const;
  // A whole number from 1 to `most`.
  [[nodiscard]] int required(Keys keys, int most = largest_dimension) const;
  // The value is one number for all layers, or a list with one for each. True counts as 1.
  [[nodiscard]] std::optional<int> in_layer(Keys keys, int layer, int most = largest_dimension) const;
  // Whether the value is a list that holds this number.
  [[nodiscard]] bool lists(Keys keys, int number) const;
  // Empty unless the value is text.
  [[nodiscard]] std::string text(Keys keys) const;
  // Empty unless the value is a list with a text for this layer.
  [[nodiscard]] std::string_view text_in_layer(Keys keys, int layer) const;
  // The texts in a list.
  [[nodiscard]] std::vector<std::string> texts(Keys keys) const;
  [[nodiscard]] std::optional<Settings> section(Keys keys) const;
  // The objects in a list or in an object.
  [[nodiscard]] std::vector<Settings> sections(Keys keys) const;

  [[noreturn]] void refuse_missing(std::string_view key) const;

 private:
  struct Found {
    const nlohmann::json* value = nullptr;
    std::string key;
  };

  [[nodiscard]] Found find(Keys keys) const;

  const nlohmann::json* object_;
  std::string prefix_;
};

}  // namespace truepeak::formats::model
