#include "formats/json/codec.hpp"

#include <fmt/core.h>

namespace truepeak::formats {

void refuse_field(const char* key, std::string_view fault) { throw core::BadInput(fmt::format("'{}' {}", key, fault)); }

void require_within(const char* key, std::optional<double> value, double least, double most) {
  if (value && (*value < least || *value > most)) refuse_field(key, fmt::format("cannot be {}", *value));
}

void require_positive(const char* key, std::optional<double> value) {
  require_within(key, value, 1e-15, std::numeric_limits<double>::max());
}

const Json& field_of(const Json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end()) refuse_field(key, "is missing");
  return *found;
}

const Json& list_of(const Json& object, const char* key) {
  const Json& list = field_of(object, key);
  if (!list.is_array()) refuse_field(key, "is not a list");
  return list;
}

void read_into(const Json& json, const char* key, core::Params& params) {
  if (!json.is_object()) refuse_field(key, "has the wrong type");
  for (const auto& [name, value] : json.items()) {
    if (fits<std::uint64_t>(value)) {
      params[name] = value.get<std::uint64_t>();
    } else {
      params[name] = value.is_string() ? value.get<std::string>() : value.dump();
    }
  }
  if (params.contains("fastest")) require_param<std::string>(params, "fastest");
}

}  // namespace truepeak::formats
