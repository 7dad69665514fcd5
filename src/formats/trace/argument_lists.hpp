#pragma once

// An operation's arguments, which PyTorch records as parallel lists. They are kept flat, as a key to look up, and only
// those that are new are parsed.

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/trace/trace_builder.hpp"

namespace truepeak::formats::trace {

// Lists within lists, as their tokens come.
class FlatList {
 public:
  static constexpr char opening = '[';
  static constexpr char closing = ']';
  static constexpr char value_start = '=';
  static constexpr char value_end = '\xff';  // which UTF-8 never has

  void open() { tokens_ += opening; }
  void close() { tokens_ += closing; }
  void add(std::string_view value) { ((tokens_ += value_start) += value) += value_end; }
  void clear() { tokens_.clear(); }
  [[nodiscard]] const std::string& tokens() const { return tokens_; }

 private:
  std::string tokens_;
};

class ArgumentLists {
 public:
  FlatList sizes;
  FlatList strides;
  FlatList types;
  FlatList values;

  void clear();

  // Their index in the trace.
  std::uint32_t add_to(TraceBuilder& trace);

 private:
  std::string key_;
};

}  // namespace truepeak::formats::trace
