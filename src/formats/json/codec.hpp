#pragma once

// Turns values into JSON and back. A struct takes part by listing its fields once, in fields_of(), so
// that writer and reader cannot drift apart. An empty optional is an absent key, unless its field is nullable().

#include <cmath>
#include <functional>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/base/errors.hpp"
#include "core/base/ids.hpp"
#include "core/base/link.hpp"
#include "core/evidence/window.hpp"

namespace truepeak::formats {

using Json = nlohmann::ordered_json;

template <typename Struct>
struct Tag {};

template <typename Struct, typename Member>
struct Field {
  const char* key;
  Member Struct::*member;
};
template <typename Struct, typename Member>
Field(const char*, Member Struct::*) -> Field<Struct, Member>;

template <typename Struct, typename Member>
struct NullableField : Field<Struct, Member> {};

// For an optional or a text whose key is always written: as null, where it is empty.
template <typename Struct, typename Member>
constexpr NullableField<Struct, Member> nullable(const char* key, Member Struct::*member) {
  return {{key, member}};
}

template <typename Struct>
concept HasFields = requires {
  fields_of(Tag<Struct>{});
};

template <typename Value>
void put(Json& object, const char* key, const Value& value) {
  object[key] = value;
}

template <typename Value>
void put(Json& object, const char* key, const std::optional<Value>& value) {
  if (value) object[key] = *value;
}

// An id that a later version may have added. Its reader goes on without the part that holds it.
class UnknownId : public core::BadInput {
  using BadInput::BadInput;
};

[[noreturn]] void refuse_field(const char* key, std::string_view fault);

template <typename Kind>
void require_param(const core::Params& params, const char* key) {
  if (!params.contains(key)) refuse_field(key, "is missing");
  if (!std::holds_alternative<Kind>(params.at(key))) refuse_field(key, "has the wrong type");
}

// For what the rules divide by. Throws BadInput.
void require_positive(const char* key, std::optional<double> value);
// For what the rules turn into integers and multiply. Throws BadInput.
void require_within(const char* key, std::optional<double> value, double least, double most);

// Throws BadInput if it is missing.
const Json& field_of(const Json& object, const char* key);
// And if it is no array.
const Json& list_of(const Json& object, const char* key);

// The library would cast any number to any type. No figure comes near 1e30, whose products are still finite.
template <typename Number>
bool fits(const Json& json) {
  if (!json.is_number()) return false;
  const double number = json.get<double>();
  if constexpr (std::is_floating_point_v<Number>) {
    return std::abs(number) < 1e30;
  } else {
    return number == std::floor(number) && number >= static_cast<double>(std::numeric_limits<Number>::min()) &&
           number < static_cast<double>(std::numeric_limits<Number>::max());
  }
}

// `key` names the value in an error.
template <typename Value>
void read_into(const Json& json, const char* key, Value& value) try {
  if constexpr (std::is_arithmetic_v<Value> && !std::is_same_v<Value, bool>) {
    if (!fits<Value>(json)) refuse_field(key, json.is_number() ? "is out of range" : "is not a number");
  }
  json.get_to(value);
} catch (const Json::type_error&) {
  refuse_field(key, "has the wrong type");
}

// The library would cast a list's numbers unchecked too.
template <typename Number>
requires std::is_arithmetic_v<Number>
void read_into(const Json& json, const char* key, std::vector<Number>& numbers) {
  if (!json.is_array()) refuse_field(key, "has the wrong type");
  numbers.resize(json.size());
  for (std::size_t index = 0; index < numbers.size(); ++index) read_into(json[index], key, numbers[index]);
}

// Any value that is no count becomes text.
void read_into(const Json& json, const char* key, core::Params& params);

template <typename Value>
void read_into(const Json& json, const char* key, std::optional<Value>& value) try {
  if (!json.is_null()) read_into(json, key, value.emplace());
} catch (const UnknownId&) {
  value.reset();
}

template <typename Value>
void take(const Json& object, const char* key, Value& value) {
  read_into(field_of(object, key), key, value);
}

template <typename Value>
void take(const Json& object, const char* key, std::optional<Value>& value) {
  if (object.contains(key)) read_into(object.at(key), key, value);
}

template <typename Value>
Value taken(const Json& object, const char* key) {
  Value value{};
  take(object, key, value);
  return value;
}

template <typename Value>
Value taken_or(const Json& object, const char* key, Value otherwise) {
  return taken<std::optional<Value>>(object, key).value_or(std::move(otherwise));
}

template <typename Struct, typename Member>
void put_field(Json& object, Field<Struct, Member> field, const auto& whole) {
  put(object, field.key, whole.*field.member);
}

template <typename Struct, typename Member>
void put_field(Json& object, NullableField<Struct, Member> field, const auto& whole) {
  put(object, field.key, whole.*field.member);
  if (!object.contains(field.key) || object[field.key] == "") object[field.key] = nullptr;
}

template <typename Struct, typename Member>
void take_field(const Json& object, Field<Struct, Member> field, auto& whole) {
  take(object, field.key, whole.*field.member);
}

template <typename Struct, typename Member>
void take_field(const Json& object, NullableField<Struct, Member> field, auto& whole) {
  if (!field_of(object, field.key).is_null()) take(object, field.key, whole.*field.member);
}

// A series of objects as one array for each key, which is a third of the size. A gap is null.
inline Json as_columns(const Json& rows) {
  Json columns = Json::object();
  for (std::size_t index = 0; index < rows.size(); ++index) {
    for (const auto& cell : rows[index].items()) {
      if (!columns.contains(cell.key())) columns[cell.key()] = Json::array_t(rows.size());
      columns[cell.key()][index] = cell.value();
    }
  }
  return columns;
}

// Every series has a column of seconds, unless it is empty.
inline std::size_t count_rows(const Json& columns) { return columns.empty() ? 0 : list_of(columns, "seconds").size(); }

// Reads a column into the `member` of each row. That of an optional member may be missing.
template <typename Row, typename Member>
void take_column(const Json& columns, const char* key, std::vector<Row>& rows, Member member) {
  constexpr bool is_optional = requires { std::invoke(member, rows.front()).has_value(); };
  if (rows.empty() || (is_optional && !columns.contains(key))) return;
  const Json& column = list_of(columns, key);
  if (column.size() != rows.size()) refuse_field(key, "and 'seconds' differ in length");
  for (std::size_t index = 0; index < rows.size(); ++index)
    read_into(column[index], key, std::invoke(member, rows[index]));
}

template <HasFields Row>
std::vector<Row> from_columns(const Json& columns) {
  std::vector<Row> rows(count_rows(columns));
  std::apply([&](auto... field) { (take_column(columns, field.key, rows, field.member), ...); }, fields_of(Tag<Row>{}));
  return rows;
}

}  // namespace truepeak::formats

namespace nlohmann {

template <truepeak::formats::HasFields Struct>
struct adl_serializer<Struct, void> {
  static constexpr auto fields = fields_of(truepeak::formats::Tag<Struct>{});

  static void to_json(truepeak::formats::Json& node, const Struct& value) {
    node = truepeak::formats::Json::object();
    std::apply([&](auto... field) { (truepeak::formats::put_field(node, field, value), ...); }, fields);
  }
  static void from_json(const truepeak::formats::Json& node, Struct& value) {
    std::apply([&](auto... field) { (truepeak::formats::take_field(node, field, value), ...); }, fields);
  }
};

template <truepeak::core::HasIds Enum>
struct adl_serializer<Enum, void> {
  static void to_json(truepeak::formats::Json& node, Enum value) { node = std::string(truepeak::core::id_of(value)); }
  static void from_json(const truepeak::formats::Json& node, Enum& value) {
    const auto known = truepeak::core::from_id<Enum>(node.get<std::string>());
    if (!known) throw truepeak::formats::UnknownId("this version does not know " + node.dump());
    value = *known;
  }
};

template <>
struct adl_serializer<truepeak::core::Link, void> {
  static void to_json(truepeak::formats::Json& node, truepeak::core::Link link) { node = to_string(link); }
  static void from_json(const truepeak::formats::Json& node, truepeak::core::Link& link) {
    const auto parsed = truepeak::core::parse_link(node.get<std::string>());
    if (!parsed) throw truepeak::formats::UnknownId("this version does not know the link " + node.dump());
    link = *parsed;
  }
};

template <>
struct adl_serializer<std::variant<std::string, std::uint64_t>, void> {
  using Param = std::variant<std::string, std::uint64_t>;

  static void to_json(truepeak::formats::Json& node, const Param& param) {
    std::visit([&](const auto& value) { node = value; }, param);
  }
};

}  // namespace nlohmann
