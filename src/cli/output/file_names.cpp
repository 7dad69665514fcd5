#include "cli/output/file_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "platform/launcher.hpp"

namespace truepeak::cli {
namespace {

constexpr std::pair<std::string_view, std::string NameValues::*> placeholders[] = {{"{host}", &NameValues::host},
                                                                                   {"{rank}", &NameValues::rank},
                                                                                   {"{device}", &NameValues::device},
                                                                                   {"{time}", &NameValues::time},
                                                                                   {"{id}", &NameValues::id}};

constexpr std::string_view partial_mark = ".partial";

// Ranks that are bound to one GPU each all see ordinal 0, so the UUID's start names it, in a form that --device takes.
std::string device_in_name(const core::Device& device) {
  if (device.backend == core::Backend::cpu) return "cpu";
  if (device.uuid) return device.uuid->substr(0, std::string_view("GPU-01234567").size());
  return fmt::format("gpu{}", device.gpu ? device.gpu->ordinal : 0);
}

std::string safe_in_name(std::string value) {
  const auto is_plain = [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; };
  std::ranges::replace_if(
      value, [&](char letter) { return !is_plain(letter) && letter != '.' && letter != '-'; }, '_');
  if (value.empty() || !is_plain(value.front())) value.replace(0, 1, 1, '_');
  return value;
}

}  // namespace

NameValues name_values(const core::RunInfo& run, const core::Device* device) {
  std::string time = run.time;
  std::erase_if(time, [](char letter) { return letter == '-' || letter == ':'; });
  return {run.host.name, std::to_string(platform::rank_from_launcher().rank.value_or(0)),
          device != nullptr ? device_in_name(*device) : "none", time, run.id};
}

bool has_placeholders(const std::string& name) {
  return std::ranges::any_of(placeholders,
                             [&](const auto& each) { return name.find(each.first) != std::string::npos; });
}

bool names_the_device(const std::string& name) {
  return fill_in(name, {.device = "a"}) != fill_in(name, {.device = "b"});
}

std::string fill_in(const std::string& name, const NameValues& values) {
  std::string filled;
  for (std::string_view rest = name; !rest.empty();) {
    if (rest.starts_with("{{") || rest.starts_with("}}")) {
      filled += rest.front();
      rest.remove_prefix(2);
    } else if (!rest.starts_with('{')) {
      filled += rest.front();
      rest.remove_prefix(1);
    } else {
      const std::string_view typed = rest.substr(0, std::min(rest.find('}'), rest.size()) + 1);
      const auto* known = std::ranges::find_if(placeholders, [&](const auto& each) { return each.first == typed; });
      if (known == std::end(placeholders))
        throw core::BadInput(
            fmt::format("unknown placeholder '{}' in '{}'", typed, name),
            "a name may hold {host}, {rank}, {device}, {time} and {id}; write {{ and }} for plain braces");
      filled += safe_in_name(values.*known->second);
      rest.remove_prefix(typed.size());
    }
  }
  return filled;
}

std::string partial_name(const std::string& path, int number) {
  const std::string extension = std::filesystem::path(path).extension().string();
  return fmt::format("{}{}{}{}", path.substr(0, path.size() - extension.size()), partial_mark,
                     number > 1 ? fmt::format("-{}", number) : "", extension);
}

std::string name_before_partial(const std::string& path) {
  const std::size_t mark = path.rfind(partial_mark);
  if (mark == std::string::npos) return path;
  const std::size_t end = std::min(path.size(), path.find_first_not_of("-0123456789", mark + partial_mark.size()));
  const std::string extension = path.substr(end);
  return extension == std::filesystem::path(path).extension().string() ? path.substr(0, mark) + extension : path;
}

}  // namespace truepeak::cli
