#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "formats/pasted/snapshot_builder.hpp"

namespace truepeak::formats::paste {

// The columns that a table can have. Only a name's letters and digits count, because forums change the other marks.
class ColumnNames {
 public:
  explicit ColumnNames(std::span<const std::pair<std::string_view, Field>> columns);
  // With no field, the column is known and not read.
  void add(std::string_view name, std::optional<Field> field);

  // A heading may have any case, and a unit.
  [[nodiscard]] std::optional<Field> field_of(std::string_view heading) const;
  // Says so if the heading is unknown, but is nearly that of a column which is read.
  [[nodiscard]] std::optional<std::string> note_if_damaged(std::string_view heading) const;

 private:
  struct Column {
    std::string name;
    std::optional<Field> field;
  };

  [[nodiscard]] const Column* find(std::string_view heading) const;

  std::map<std::string, Column> columns_;  // by their letters and digits
};

}  // namespace truepeak::formats::paste
