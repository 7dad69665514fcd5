#include "cli/input/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <new>
#include <system_error>

#include "core/base/errors.hpp"
#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "core/base/typed.hpp"
#include "formats/json/json.hpp"
#include "formats/json/saved_text.hpp"
#include "formats/matrix_market/matrix_market.hpp"
#include "formats/pasted/lists/lists.hpp"
#include "formats/pasted/pasted.hpp"
#include "formats/text/decoder.hpp"
#include "platform/gzip_file.hpp"
#include "platform/input_file.hpp"
#include "platform/processors.hpp"

namespace truepeak::cli {

namespace {

std::string bytes_within(const std::string& path, std::size_t limit, const char* help_if_larger) try {
  auto bytes = platform::read_input(path, limit);
  if (!bytes)
    throw core::BadInput("it is larger than " + core::format_bytes(static_cast<double>(limit)), help_if_larger);
  return *std::move(bytes);
} catch (const std::system_error& error) {
  throw platform::UnreadableFile(error.code().message());
}

std::string text_of_saved(const std::string& path) {
  return formats::text_of(bytes_within(path, formats::largest_saved, ""));
}

// Names the file in any error that is the file's. Whatever else `read` throws is a fault of ours, and passes.
auto naming_the_file(const std::string& path, const auto& read) try {
  return read();
} catch (const platform::UnreadableFile& error) {
  throw core::BadInput(fmt::format("cannot read {}: {}", input_name(path), error.what()));
} catch (const core::BadInput& error) {
  throw core::BadInput(fmt::format("{}: {}", input_name(path), error.what()), error.help());
}

core::SparseMatrix read_matrix(const std::string& path) try {
  return naming_the_file(path, [&] {
    platform::GzipFile file(path);
    return formats::read_matrix_market([&] { return file.next_block(); }, platform::available_memory_bytes());
  });
} catch (const std::bad_alloc&) {
  throw core::BadInput(fmt::format("cannot read {}: it does not fit in memory", input_name(path)));
}

std::string matrix_name(const std::string& path) {
  return path == "-" ? "standard input" : std::filesystem::path(path).filename().string();
}

// Gives `read` each file's name and bytes.
void read_each(std::span<const std::string> paths, const std::function<void(const std::string&, std::string)>& read) {
  require_standard_input_once(paths);
  for (const std::string& path : paths) {
    naming_the_file(path, [&] {
      read(input_name(path), bytes_within(path, formats::largest_paste, "give the part that covers the run"));
    });
  }
}

// `gemm 4096 2048 512` looks like one multiply, and is three.
std::optional<std::string> note_on_cubes(std::span<const std::string> shapes) {
  std::vector<std::string> sides;
  std::ranges::copy_if(shapes, std::back_inserter(sides),
                       [](const std::string& shape) { return core::parse_number<std::uint64_t>(shape).has_value(); });
  if (sides.size() < 2) return std::nullopt;
  return fmt::format("Each lone number was read as a cube. For one multiply, write {}.",
                     sides.size() == 3 ? fmt::format("{}", fmt::join(sides, "x")) : "MxNxK");
}

}  // namespace

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : "'" + path + "'"; }

void require_standard_input_once(std::span<const std::string> paths) {
  if (std::ranges::count(paths, "-") > 1) throw core::BadInput("standard input can be read only once");
}

std::string saved_text(const std::string& path) try {
  return text_of_saved(path);
} catch (const platform::UnreadableFile& error) {
  throw core::BadInput(error.what());
}

void read_saved(const std::string& path, const std::function<void(std::string)>& read) {
  naming_the_file(path, [&] { read(text_of_saved(path)); });
}

std::vector<std::string> read_hosts(const std::string& path) {
  return naming_the_file(path, [&] { return formats::read_host_list(bytes_within(path, formats::largest_paste, "")); });
}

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

std::vector<core::Pasted> read_files(std::span<const std::string> paths) {
  std::vector<core::Pasted> all;
  read_each(paths, [&](const std::string& name, std::string bytes) {
    for (core::Pasted& pasted : formats::read_pasted(std::move(bytes))) all.emplace_back(std::move(pasted)).file = name;
  });
  return all;
}

core::SweepRun read_sweep(const std::string& path) {
  return naming_the_file(path, [&] {
    core::AnyRun run = formats::run_from_json(text_of_saved(path));
    if (auto* sweep = std::get_if<core::SweepRun>(&run)) return std::move(*sweep);
    throw core::BadInput("this is not a saved sweep");
  });
}

app::JobList read_jobs(std::span<const std::string> shapes, std::span<const std::string> paths,
                       const app::MultiplyJob& defaults) {
  constexpr std::size_t most_jobs = 10000;
  std::vector<formats::ListedShape> listed;
  for (const std::string& shape : shapes) listed.push_back({core::read_shape("a shape", shape)});
  std::vector<std::string> notes;
  if (const auto note = note_on_cubes(shapes)) notes.push_back(*note);
  read_each(paths, [&](const std::string& name, std::string bytes) {
    formats::ShapeList list = formats::read_shape_list(std::move(bytes));
    std::ranges::move(list.shapes, std::back_inserter(listed));
    for (const std::string& note : list.notes) notes.push_back(fmt::format("In {}: {}", name, note));
  });
  if (listed.empty())
    throw core::BadInput("there is no shape to multiply",
                         "give one as in 4096x4096x1024, a file to --shapes, or --find");
  std::vector<app::MultiplyJob> jobs;
  for (const formats::ListedShape& each : listed) {
    const app::MultiplyJob job{each.format ? app::multiply_benchmark(*each.format) : defaults.benchmark, each.shape,
                               each.batch.value_or(defaults.batch), each.layout.value_or(defaults.layout),
                               defaults.data};
    if (std::ranges::count(jobs, job) == 0) jobs.push_back(job);
    if (jobs.size() > most_jobs)
      throw core::BadInput(fmt::format("there are more than {} different multiplies", most_jobs),
                           "each takes about 2 s; give a part of them");
  }
  return {std::move(jobs), std::move(notes)};
}

}  // namespace truepeak::cli
