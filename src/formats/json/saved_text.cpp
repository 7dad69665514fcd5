#include "formats/json/saved_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "formats/json/codec.hpp"

namespace truepeak::formats {
namespace {

constexpr std::string_view json_spaces = " \t\r\n";
constexpr const char* save_it_again = "give a file that truepeak's --json wrote";

// Most of a saved run is digits, and a fleet has a gigabyte of them to pass over.
constexpr auto gives_structure = [] {
  std::array<bool, 256> table{};
  for (const char letter : std::string_view(R"("\{}[]:)")) table[static_cast<unsigned char>(letter)] = true;
  return table;
}();

// Where the object that starts the text ends. The grammar is left to the parser.
std::size_t end_of_object(std::string_view text) {
  std::vector<std::size_t> keys;  // of each open object or array
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (!gives_structure[static_cast<unsigned char>(letter)]) continue;
    if (in_string) {
      in_string = letter != '"';
      at += letter == '\\' ? 1 : 0;
    } else if (letter == '"') {
      in_string = true;
    } else if (letter == '{' || letter == '[') {
      keys.push_back(0);
      if (keys.size() > deepest_nesting)
        throw core::BadInput(fmt::format("it is nested more than {} deep", deepest_nesting), save_it_again);
    } else if (letter == '}' || letter == ']') {
      keys.pop_back();
      if (keys.empty()) return at + 1;
    } else if (letter == ':' && ++keys.back() > most_keys) {
      throw core::BadInput(fmt::format("it has an object of more than {} fields", most_keys), save_it_again);
    }
  }
  throw core::BadInput("it is cut short", "copy it again, or repeat the run");
}

}  // namespace

std::string as_utf8(std::string bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.erase(0, 3);
  const bool little_endian = bytes.starts_with("\xFF\xFE");
  if (!little_endian && !bytes.starts_with("\xFE\xFF")) return bytes;
  // Outside its strings JSON is ASCII, and inside them an escape can stand for any unit of UTF-16.
  std::string text;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    const auto low = static_cast<unsigned char>(bytes[little_endian ? at : at + 1]);
    const auto high = static_cast<unsigned char>(bytes[little_endian ? at + 1 : at]);
    text +=
        high == 0 && low < 0x80 ? std::string(1, static_cast<char>(low)) : fmt::format("\\u{:02x}{:02x}", high, low);
  }
  return text;
}

std::string checked_text(std::string bytes) {
  std::string text = as_utf8(std::move(bytes));
  const std::size_t start = text.find_first_not_of(json_spaces);
  if (start == std::string::npos) throw core::BadInput("it is empty");
  if (text[start] != '{') throw core::BadInput("it is no saved result, which is a JSON object", save_it_again);
  if (text.find_first_not_of(json_spaces, end_of_object(text)) != std::string::npos)
    throw core::BadInput("more follows the end of its JSON object", "a file holds one result and nothing else");
  return text;
}

std::optional<SavedLabel> label_in(std::string_view text) {
  using Event = Json::parse_event_t;
  std::string key;
  bool has_schema = false;
  std::optional<std::string> kind;
  std::optional<std::string> run_id;
  const auto keep_nothing = [&](int depth, Event event, const Json& parsed) {
    if (depth == 1 && event == Event::key) key = parsed.get<std::string>();
    if (depth == 1 && event == Event::value) {
      has_schema = has_schema || (key == "schema" && parsed.is_number());
      if (key == "kind" && parsed.is_string()) kind = parsed.get<std::string>();
      if (key == "id" && parsed.is_string()) run_id = parsed.get<std::string>();
    }
    return depth == 0;
  };
  std::ignore = Json::parse(text, keep_nothing, false);
  return has_schema && kind ? std::optional(SavedLabel{*kind, run_id}) : std::nullopt;
}

std::optional<std::string> kind_of(std::string_view text) {
  const auto label = label_in(text);
  return label ? std::optional(label->kind) : std::nullopt;
}

std::string command_for(const std::string& kind) { return kind == "boards" ? "list --boards" : kind; }

std::string without_objects(std::string_view key, std::string_view text) {
  const std::string quoted = fmt::format("\"{}\"", key);
  std::string kept;
  for (std::size_t at = text.find(quoted); at != std::string_view::npos; at = text.find(quoted)) {
    const std::size_t value = std::min(text.size(), text.find_first_not_of(": \t\r\n", at + quoted.size()));
    kept += text.substr(0, value);
    text.remove_prefix(value);
    if (!text.starts_with('{')) continue;
    kept += "{}";
    text.remove_prefix(end_of_object(text));
  }
  return kept += text;
}

void rethrow_as_damage() {
  constexpr const char* incomplete = "it is damaged: a result lacks a part of its evidence";
  try {
    throw;
  } catch (const Json::exception& error) {
    // Without the library's number for the error, and the text that it quotes, which may be long.
    const std::string_view message = error.what();
    const std::size_t start = message.find(' ') + 1;
    throw core::BadInput(fmt::format("it is damaged: {}", message.substr(start, message.find("; last read") - start)));
  } catch (const std::bad_optional_access&) {
    throw core::BadInput(incomplete);
  } catch (const std::out_of_range&) {
    throw core::BadInput(incomplete);
  } catch (const std::bad_variant_access&) {
    throw core::BadInput("it is damaged: a result has a parameter of the wrong type");
  }
}

std::set<std::string> keys_lost(std::string_view saved, std::string_view rewritten) {
  const Json before = Json::parse(saved);
  const Json after = Json::parse(rewritten);
  std::set<std::string> lost;
  std::vector<std::pair<const Json*, const Json*>> pending{{&before, &after}};
  while (!pending.empty()) {
    const auto [old, now] = pending.back();
    pending.pop_back();
    if (old->is_array() && now->is_array()) {
      for (std::size_t i = 0; i < std::min(old->size(), now->size()); ++i)
        pending.emplace_back(&old->at(i), &now->at(i));
    }
    if (!old->is_object()) continue;
    for (const auto& item : old->items()) {
      if (now->contains(item.key())) {
        pending.emplace_back(&item.value(), &now->at(item.key()));
      } else {
        lost.insert(item.key());
      }
    }
  }
  return lost;
}

}  // namespace truepeak::formats
