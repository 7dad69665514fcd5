#include "formats/json/saved_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "formats/json/codec.hpp"

namespace truepeak::formats {
namespace {

constexpr const char* save_it_again = "give a file that truepeak's --json wrote";

// Builds the tree from the parser's events, and throws BadInput at a limit or an error. The library's own builder has
// no limits, and with a callback it takes quadratic time for a long list.
class TreeBuilder : public nlohmann::json_sax<Json> {
 public:
  // Values that lie deeper than `kept_depth` are checked and not kept.
  TreeBuilder(Json& root, std::size_t text_size, std::size_t kept_depth)
      : root_(root), text_size_(text_size), kept_depth_(kept_depth) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return add(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return add(Json::array()); }
  bool end_object() override { return end_array(); }

  bool end_array() override {
    open_.pop_back();
    return true;
  }

  bool key(string_t& name) override {
    key_ = name;
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& error) override {
    if (root_.is_null() && position > text_size_) throw core::BadInput("it is empty");
    if (root_.is_null()) refuse_other_text();
    if (open_.empty())
      throw core::BadInput("more follows the end of its JSON object", "a file holds one result and nothing else");
    if (position > text_size_) throw core::BadInput("it is cut short", "copy it again, or repeat the run");
    // Without the library's number for the error, and the text that it quotes, which may be a secret of a command line.
    const std::string_view message = error.what();
    const std::size_t start = message.find(' ') + 1;
    throw core::BadInput(fmt::format("it is damaged: {}", message.substr(start, message.find("; last read") - start)));
  }

 private:
  [[noreturn]] static void refuse_other_text() {
    throw core::BadInput("it is no saved result, which is a JSON object", save_it_again);
  }

  bool add(Json value) {
    if (open_.empty() && !value.is_object()) refuse_other_text();
    Json* const place = open_.size() <= kept_depth_ ? &next_place() : nullptr;
    if (value.is_structured()) open_.push_back(place);
    if (place != nullptr) *place = std::move(value);
    if (open_.size() > deepest_nesting)
      throw core::BadInput(fmt::format("it is nested more than {} deep", deepest_nesting), save_it_again);
    return true;
  }

  Json& next_place() {
    if (open_.empty()) return root_;
    Json& parent = *open_.back();
    if (parent.is_array()) return parent.emplace_back();
    if (parent.size() == most_keys)
      throw core::BadInput(fmt::format("it has an object of more than {} fields", most_keys), save_it_again);
    return parent[key_];
  }

  Json& root_;
  std::size_t text_size_;
  std::size_t kept_depth_;
  std::vector<Json*> open_;  // the objects and arrays that have not ended
  std::string key_;
};

// Of the object that starts the text; 0 if it does not end. The grammar is left to the parser.
std::size_t size_of_object(std::string_view text) {
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') in_string = !in_string;
    if (letter == '\\') ++at;
    if (letter == '{' && !in_string) ++depth;
    if (letter == '}' && !in_string && --depth == 0) return at + 1;
  }
  return 0;
}

}  // namespace

Json parse_saved(std::string_view text) {
  // The library takes a zero byte for the end of the text.
  if (text.find('\0') != std::string_view::npos)
    throw core::BadInput("it holds zero bytes, so it is no JSON text", save_it_again);
  Json root;
  TreeBuilder builder(root, text.size(), deepest_nesting);
  Json::sax_parse(text, &builder);
  return root;
}

std::optional<SavedLabel> label_in(std::string_view text) {
  Json top;
  TreeBuilder builder(top, text.size(), 1);
  try {
    Json::sax_parse(text, &builder);
  } catch (const core::BadInput&) {
    if (top.is_null()) return std::nullopt;
  }
  if (!top["schema"].is_number() || !top["kind"].is_string()) return std::nullopt;
  SavedLabel label{top["kind"].get<std::string>()};
  if (top["id"].is_string()) label.run_id = top["id"].get<std::string>();
  return label;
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
    const std::size_t size = size_of_object(text);
    if (size == 0) break;
    kept += "{}";
    text.remove_prefix(size);
  }
  return kept += text;
}

std::set<std::string> keys_lost(std::string_view saved, std::string_view rewritten) {
  const Json before = Json::parse(saved);
  const Json after = Json::parse(rewritten);
  const std::set<std::string> judged_anew{"ledger", "finding", "cliffs", "roofline", "multiplies"};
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
      if (!now->contains(item.key())) {
        lost.insert(item.key());
      } else if (!judged_anew.contains(item.key())) {
        pending.emplace_back(&item.value(), &now->at(item.key()));
      }
    }
  }
  return lost;
}

}  // namespace truepeak::formats
