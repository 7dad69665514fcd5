#include "cli/input/input.hpp"

#include <algorithm>
#include <system_error>

#include "core/base/text.hpp"
#include "formats/text/decoder.hpp"
#include "platform/input_file.hpp"
#include "platform/output_file.hpp"

namespace truepeak::cli {
namespace {

// truepeak puts a result's kind and id in its first hundred bytes.
constexpr std::size_t start_bytes = 4096;

std::string start_of(const std::string& path) { return formats::text_of(platform::read_start(path, start_bytes)); }

}  // namespace

std::optional<formats::SavedLabel> label_of(const std::string& path) {
  const std::string start = start_of(path);
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  if (first == std::string::npos || start[first] != '{') return std::nullopt;
  if (auto label = formats::label_in(start)) return label;
  // Another program may have sorted the keys.
  auto whole = platform::read_input(path, formats::largest_saved);
  if (!whole) throw std::system_error(std::make_error_code(std::errc::file_too_large));
  return formats::label_in(formats::text_of(*std::move(whole)));
}

std::optional<formats::SavedLabel> label_at_start(const std::string& path) try {
  return platform::is_plain_file(path) ? formats::label_in(start_of(path)) : std::nullopt;
} catch (const std::system_error&) {
  return std::nullopt;  // its reader will name the cause
}

// `gemm --shapes` is more lenient, and would find a shape in a program's source too.
std::optional<std::size_t> first_shapes_in(const std::string& path) {
  const auto is_filler = [](char letter) { return letter == ' ' || letter == '\r' || letter == '"'; };
  const auto is_shape = [](std::string_view row) {
    const auto sides = core::split(row.substr(0, row.find(',')), 'x');
    return sides.size() == 3 && std::ranges::all_of(sides, [](std::string_view side) {
             return core::parse_number<unsigned>(side).has_value();
           });
  };
  std::string text = core::lower_case(start_of(path));
  std::erase_if(text, is_filler);
  auto rows = core::split(text, '\n');
  std::erase(rows, "");
  if (rows.empty() || is_shape(rows.front())) return rows.size();
  if (rows.front() == "m,n,k" || rows.front().starts_with("m,n,k,")) return rows.size() - 1;
  return std::nullopt;
}

}  // namespace truepeak::cli
