#include "formats/model/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "formats/model/words.hpp"

namespace truepeak::formats::model {
namespace {

[[noreturn]] void refuse_value(const std::string& key, const nlohmann::json& value, std::string_view wanted) {
  const std::string shown = value.is_string()       ? "text"
                            : value.is_structured() ? (value.is_array() ? "a list" : "an object")
                                                    : value.dump();
  throw core::BadInput(fmt::format("its {} is {}, but must be {}", plain_text(key), shown, wanted));
}

int whole_number(const std::string& key, const nlohmann::json& value, int least, int most) {
  const double number = value.is_number() ? value.get<double>() : -1;
  if (!(number >= least && number <= most) || number != std::floor(number))
    refuse_value(key, value, fmt::format("a whole number from {} to {}", least, most));
  return static_cast<int>(number);
}

}  // namespace

Settings::Settings(const nlohmann::json& object, std::string prefix) : object_(&object), prefix_(std::move(prefix)) {}

Settings::Found Settings::find(Keys keys) const {
  for (const std::string_view key : keys) {
    std::string whole = prefix_ + std::string(key);
    const nlohmann::json* value = object_;
    for (const std::string_view part : core::split(whole, '/')) {
      const auto inner = value->find(std::string(part));
      value = inner == value->end() || inner->is_null() ? nullptr : &*inner;
      if (!value) break;
    }
    if (value) return {value, std::move(whole)};
  }
  return {};
}

bool Settings::has(Keys keys) const { return find(keys).value != nullptr; }

bool Settings::is_list(Keys keys) const {
  const auto [value, key] = find(keys);
  return value != nullptr && value->is_array();
}

std::optional<bool> Settings::flag(Keys keys) const {
  const auto [value, key] = find(keys);
  if (!value) return std::nullopt;
  if (value->is_boolean()) return value->get<bool>();
  if (*value != 0 && *value != 1) refuse_value(key, *value, "true or false");
  return *value == 1;
}

std::optional<double> Settings::real(Keys keys) const {
  const auto [value, key] = find(keys);
  if (!value) return std::nullopt;
  const double number = value->is_number() ? value->get<double>() : -1;
  if (!(number >= 0 && number <= largest_dimension))
    refuse_value(key, *value, fmt::format("a number from 0 to {}", largest_dimension));
  return number;
}

std::optional<int> Settings::count(Keys keys, int most) const {
  const auto [value, key] = find(keys);
  return value ? std::optional(whole_number(key, *value, 0, most)) : std::nullopt;
}

int Settings::required(Keys keys, int most) const {
  const auto [value, key] = find(keys);
  if (!value) refuse_missing(*keys.begin());
  return whole_number(key, *value, 1, most);
}

std::optional<int> Settings::in_layer(Keys keys, int layer, int most) const {
  auto [value, key] = find(keys);
  if (!value) return std::nullopt;
  if (value->is_array()) {
    const auto place = static_cast<std::size_t>(layer);
    if (place >= value->size())
      throw core::BadInput(fmt::format("its {} has fewer entries than the model has layers", plain_text(key)));
    value = &(*value)[place];
    if (value->is_null()) return std::nullopt;
    if (value->is_boolean()) return value->get<bool>() ? 1 : 0;
  }
  return whole_number(key, *value, 0, most);
}

bool Settings::lists(Keys keys, int number) const {
  const auto [value, key] = find(keys);
  if (!value || !value->is_array()) return false;
  // Each layer searches the list, so a long one would take minutes.
  if (value->size() > most_layers) refuse_value(key, *value, fmt::format("one of at most {} layers", most_layers));
  return std::find(value->begin(), value->end(), nlohmann::json(number)) != value->end();
}

std::string Settings::text(Keys keys) const {
  // No name or path is longer, and a layer may ask for the text again.
  constexpr std::size_t longest = 2 * most_layers;
  const auto [value, key] = find(keys);
  return value && value->is_string() ? value->get_ref<const std::string&>().substr(0, longest) : "";
}

std::string_view Settings::text_in_layer(Keys keys, int layer) const {
  const auto [value, key] = find(keys);
  const auto place = static_cast<std::size_t>(layer);
  if (!value || !value->is_array() || place >= value->size() || !(*value)[place].is_string()) return {};
  return (*value)[place].get_ref<const std::string&>();
}

std::vector<std::string> Settings::texts(Keys keys) const {
  const auto [value, key] = find(keys);
  std::vector<std::string> all;
  if (!value || !value->is_array()) return all;
  for (const nlohmann::json& entry : *value) {
    if (entry.is_string()) all.push_back(entry.get<std::string>());
  }
  return all;
}

std::optional<Settings> Settings::section(Keys keys) const {
  const auto [value, key] = find(keys);
  return value && value->is_object() ? std::optional(Settings(*value)) : std::nullopt;
}

std::vector<Settings> Settings::sections(Keys keys) const {
  const auto [value, key] = find(keys);
  std::vector<Settings> all;
  if (!value) return all;
  for (const nlohmann::json& entry : *value) {
    if (entry.is_object()) all.emplace_back(entry);
  }
  return all;
}

void Settings::refuse_missing(std::string_view key) const {
  throw core::BadInput(
      fmt::format("it has no {}{}, so it does not describe a language model", plain_text(prefix_), key),
      give_a_model_file);
}

}  // namespace truepeak::formats::model
