#include <algorithm>
#include <cmath>

#include "cli/output/file_names.hpp"
#include "core/base/typed.hpp"
#include "core/catalog/board_names.hpp"
#include "core/evidence/asked_metric.hpp"
#include "fuzz/targets.hpp"

namespace truepeak::fuzz {
namespace {

void read_as(const std::string& text, std::initializer_list<core::Dimension> dimensions) {
  unless_refused([&] {
    std::vector<std::string> notes;
    const double value = core::read_quantity("--flag", text, dimensions, notes).value;
    require(std::isfinite(value) && value > 0, "a quantity is positive and finite");
  });
}

}  // namespace

void typed_values(const std::string& bytes) {
  // Searching the catalog takes a hundred times as long as all the rest, so only marked inputs do.
  if (bytes.starts_with("board:")) {
    core::find_board(bytes.substr(bytes.find(':') + 1));
    return;
  }
  using enum core::Dimension;
  read_as(bytes, {operation_rate, byte_rate, time});
  for (const core::Dimension dimension : {time, size, operations, count, clock, power, share})
    read_as(bytes, {dimension});
  unless_refused([&] { require(core::read_shape("--shape", bytes).operations() > 0, "a shape has no side of 0"); });
  unless_refused([&] { core::read_link("--link", bytes); });
  unless_refused([&] { core::read_metric(bytes); });
  const std::string name = cli::fill_in(bytes, {.host = bytes, .device = "../up"});
  require(std::ranges::count(name, '/') == std::ranges::count(bytes, '/'), "no placeholder adds a folder");
}

}  // namespace truepeak::fuzz
