#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace truepeak::core {

// One line of a catalog file: tab-separated values under a header line. The files are part of the
// program, so a missing column or a bad number is a std::logic_error.
class Row {
 public:
  explicit Row(std::map<std::string_view, std::string_view> cells) : cells_(std::move(cells)) {}

  [[nodiscard]] std::string text(std::string_view column) const;
  [[nodiscard]] std::vector<std::string> list(std::string_view column) const;  // "a|b"
  [[nodiscard]] std::optional<double> maybe_number(std::string_view column) const;
  [[nodiscard]] double number(std::string_view column) const;

 private:
  std::map<std::string_view, std::string_view> cells_;
};

// The rows refer to `text`.
std::vector<Row> read_table(std::string_view text);

}  // namespace truepeak::core
