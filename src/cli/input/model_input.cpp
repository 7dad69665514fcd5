#include "cli/input/input.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "formats/model/model_file.hpp"
#include "report/layout/text.hpp"

namespace truepeak::cli {
namespace {

// The file is opened once and read forwards, because it may be a pipe.
auto from_model_file(const std::filesystem::path& path, const auto& read) {
  std::ifstream file(path, std::ios::binary);
  if (file) file.peek();
  if (file.fail()) {
    const std::string cause = std::generic_category().message(errno);
    throw core::BadInput(fmt::format("cannot read {}: {}", input_name(path.string()), cause));
  }
  try {
    return read(file);
  } catch (const core::BadInput& error) {
    throw core::BadInput(fmt::format("{}: {}", input_name(path.string()), error.what()), error.help());
  }
}

// It stops just past the limit, which the reader then refuses.
std::string config_bytes(std::istream& file) {
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (file && bytes.size() <= formats::largest_model_config) {
    file.read(block.data(), std::ssize(block));
    bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (file.bad()) throw core::BadInput("reading it failed");
  return bytes;
}

bool has_gguf_extension(const std::filesystem::path& path) {
  return core::lower_case(path.extension().string()) == ".gguf";
}

std::string model_name_from(const std::filesystem::path& file) {
  constexpr std::size_t longest_name = 80;
  const bool has_extension = has_gguf_extension(file) || file.extension() == ".json";
  std::string name = (has_extension ? file.stem() : file.filename()).string();
  if (file.filename() == "config.json") {
    std::error_code no_working_folder;
    const auto folder = std::filesystem::absolute(file, no_working_folder).lexically_normal().parent_path();
    if (folder.has_filename()) name = folder.filename().string();
    // The Hub's cache has models--OWNER--NAME/snapshots/COMMIT/config.json.
    const std::string cached = folder.parent_path().parent_path().filename().string();
    if (cached.starts_with("models--")) name = cached.substr(cached.rfind("--") + 2);
  }
  return report::clipped(name, longest_name, "");
}

}  // namespace

std::optional<core::DescribedModel> read_model_file(const std::string& path) {
  std::error_code unreachable;
  std::filesystem::path file = path;
  // A link whose target is gone is reported, as is a missing config, since they were surely meant as files.
  if (!std::filesystem::exists(std::filesystem::symlink_status(file, unreachable)) && file.extension() != ".json")
    return std::nullopt;
  if (std::filesystem::is_directory(file, unreachable)) {
    file /= "config.json";
    if (!std::filesystem::exists(file, unreachable) && !unreachable)
      throw core::BadInput(fmt::format("the folder {} has no config.json", input_name(path)),
                           "give a model's folder, its config.json or its GGUF file");
  }
  core::DescribedModel described = from_model_file(file, [&](std::istream& stream) {
    // No JSON starts with the first letter of GGUF's magic, and the reader checks the rest of it.
    const bool is_gguf = stream.peek() == 'G' || has_gguf_extension(file);
    return is_gguf ? formats::read_gguf(stream) : formats::read_model_config(config_bytes(stream));
  });
  const std::filesystem::path modelopt = file.parent_path() / "hf_quant_config.json";
  if (file.filename() == "config.json" && std::filesystem::is_regular_file(modelopt, unreachable)) {
    const auto read = [](std::istream& stream) { return formats::read_modelopt_config(config_bytes(stream)); };
    if (auto quantization = from_model_file(modelopt, read)) described.quantization = std::move(quantization);
  }
  if (described.model.name.empty()) described.model.name = model_name_from(file);
  return described;
}

}  // namespace truepeak::cli
