#include "cli/matrix_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <new>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "formats/matrix_market/matrix_market.hpp"
#include "platform/gzip_file.hpp"
#include "platform/processors.hpp"

namespace truepeak::cli {
namespace {

std::string matrix_name(const std::string& path) {
  return path == "-" ? "standard input" : std::filesystem::path(path).filename().string();
}

core::SparseMatrix read_matrix(const std::string& path) {
  const std::string shown = path == "-" ? "standard input" : "'" + path + "'";
  try {
    platform::GzipFile file(path);
    return formats::read_matrix_market([&] { return file.next_block(); }, platform::available_memory_bytes());
  } catch (const platform::UnreadableFile& error) {
    throw core::BadInput(fmt::format("cannot read {}: {}", shown, error.what()));
  } catch (const std::bad_alloc&) {
    throw core::BadInput(fmt::format("cannot read {}: it does not fit in memory", shown));
  } catch (const core::BadInput& error) {
    throw core::BadInput(fmt::format("{}: {}", shown, error.what()), error.help());
  }
}

}  // namespace

std::vector<std::shared_ptr<const core::SparseMatrix>> read_matrices(std::span<const std::string> paths) {
  std::vector<std::string> distinct(paths.begin(), paths.end());
  core::remove_repeats(distinct);
  std::vector<std::shared_ptr<const core::SparseMatrix>> matrices;
  for (const std::string& path : distinct) {
    auto matrix = std::make_shared<core::SparseMatrix>(read_matrix(path));
    matrix->name = std::ranges::count(distinct, matrix_name(path), matrix_name) > 1 ? path : matrix_name(path);
    matrices.push_back(std::move(matrix));
  }
  return matrices;
}

}  // namespace truepeak::cli
