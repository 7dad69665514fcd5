#pragma once

// The text of a saved result of any kind, before its reader takes it.

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace truepeak::formats {

constexpr std::size_t largest_saved = std::size_t{256} << 20;
// The library copies a tree by recursion, and searches an object's keys one by one.
constexpr std::size_t deepest_nesting = 64;
constexpr std::size_t most_keys = 1024;

// The one JSON object that a text must be, within the limits. Throws BadInput with the cause.
nlohmann::ordered_json parse_saved(std::string_view text);

struct SavedLabel {
  std::string kind;  // the command that wrote it
  std::optional<std::string> run_id;
};

// Even if the text is cut short or of a later schema; nothing if it is not truepeak's.
std::optional<SavedLabel> label_in(std::string_view text);
std::optional<std::string> kind_of(std::string_view text);
// What to type after `truepeak` to get a document of this kind.
std::string command_for(const std::string& kind);

// With each object under this key emptied, which is many times quicker than parsing it.
std::string without_objects(std::string_view key, std::string_view text);

// The keys of `saved` that `rewritten` lacks in the same place. A judgement is made anew whenever a run is opened, so
// what was inside the old one is no loss.
std::set<std::string> keys_lost(std::string_view saved, std::string_view rewritten);

}  // namespace truepeak::formats
