#include "app/checkup/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "core/records/result.hpp"

namespace truepeak::app {
namespace {

constexpr std::string_view checkup_group = "checkup";

std::vector<std::string_view> groups_of(std::string_view id) {
  const std::size_t dot = id.find('.');
  if (core::is_workload(id)) return {id.substr(0, dot), "workloads"};
  return {dot == std::string_view::npos ? "fma" : id.substr(0, dot), checkup_group};
}

void require_known(const std::string& name) {
  const std::vector<std::string> known = benchmark_names();
  if (std::ranges::count(known, name) > 0) return;
  if (name.find(".mtx") != std::string::npos)
    throw core::BadInput(fmt::format("'{}' is not a benchmark", name), "put --matrix before each matrix file");
  const auto nearest = core::nearest_names(name, known);
  throw core::BadInput(fmt::format("unknown benchmark '{}'", name),
                       nearest.empty() ? "`truepeak list` prints the ids"
                                       : fmt::format("did you mean '{}'?", fmt::join(nearest, "' or '")));
}

}  // namespace

std::vector<std::string> all_groups() {
  std::vector<std::string> groups;
  for (const measure::Benchmark& benchmark : measure::all_benchmarks()) {
    for (const std::string_view group : groups_of(benchmark.id)) {
      if (group != benchmark.id && std::ranges::count(groups, group) == 0) groups.emplace_back(group);
    }
  }
  return groups;
}

std::vector<std::string> benchmark_names() {
  std::vector<std::string> names = all_groups();
  for (const measure::Benchmark& benchmark : measure::all_benchmarks()) names.emplace_back(benchmark.id);
  return names;
}

std::vector<Selected> select_benchmarks(const std::vector<std::string>& names) {
  std::vector<std::string> wanted;
  for (const std::string& name : names) require_known(wanted.emplace_back(core::lower_case(name)));
  if (wanted.empty()) wanted.emplace_back(checkup_group);

  std::vector<Selected> selected;
  for (const measure::Benchmark& benchmark : measure::all_benchmarks()) {
    const bool by_id = std::ranges::count(wanted, benchmark.id) > 0;
    const bool by_group = std::ranges::find_first_of(wanted, groups_of(benchmark.id)) != wanted.end();
    const bool only_as_headline =
        core::in_group(benchmark.id, "sparse") && !by_id && std::ranges::count(wanted, "sparse") == 0;
    if (by_id || by_group) selected.push_back({benchmark, by_id, only_as_headline});
  }
  return selected;
}

bool asks_for_the_checkup(const std::vector<std::string>& names) {
  return std::ranges::all_of(names, [](const std::string& name) { return core::lower_case(name) == checkup_group; });
}

std::vector<std::string> with_spmv(const std::vector<std::string>& names) {
  if (names.empty()) return {"spmv"};
  if (std::ranges::none_of(select_benchmarks(names), [](const Selected& each) { return each.benchmark.id == "spmv"; }))
    throw core::BadInput("--matrix is for spmv, which is not among these benchmarks",
                         "try `truepeak run spmv --matrix FILE`");
  return names;
}

std::vector<measure::Benchmark> with_peers(std::span<const measure::Benchmark> cases, const core::Device& source,
                                           std::span<const core::Device> gpus) {
  std::vector<measure::Benchmark> all;
  for (const measure::Benchmark& each : cases) {
    if (each.id != "p2p" || !source.gpu || gpus.size() < 2) {
      all.push_back(each);
      continue;
    }
    for (const core::Device& peer : gpus) {
      if (peer.gpu.value().ordinal != source.gpu->ordinal) all.emplace_back(each).chosen.peer = peer;
    }
  }
  return all;
}

}  // namespace truepeak::app
