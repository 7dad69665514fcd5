#include "core/compare/absences.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "core/base/text.hpp"

namespace truepeak::core::compare {
namespace {

// An address has dots, but no domain.
std::string without_domain(const std::string& name) {
  return name.find_first_not_of("0123456789.") == std::string::npos ? name : name.substr(0, name.find('.'));
}

struct Equipment {
  std::string board;  // empty without a GPU
  std::size_t gpus = 0;
};

// A host's files may be rounds of checks, and a round ends where a GPU comes again. The last one counts, unless it is
// only another look at a few.
std::size_t count_gpus(std::vector<const Subject*> gpus) {
  std::ranges::stable_sort(
      gpus, {}, [](const Subject* each) -> const auto& { return each->origin.time; });
  std::set<std::string> all;
  std::set<std::string> round;
  for (auto run = gpus.begin(); run != gpus.end();) {
    const auto end =
        std::find_if(run, gpus.end(), [&](const Subject* each) { return each->origin.time != (*run)->origin.time; });
    if (std::any_of(run, end, [&](const Subject* each) { return round.contains(each->identity()); })) round.clear();
    for (; run != end; ++run) all.insert(*round.insert((*run)->identity()).first);
  }
  return 2 * round.size() >= all.size() ? round.size() : all.size();
}

std::map<std::string, Equipment> equipment_by_host(std::span<const Subject> subjects) {
  std::map<std::string, std::vector<const Subject*>> gpus_of;
  for (const Subject& subject : subjects) {
    auto& gpus = gpus_of[subject.host()];
    if (!subject.on_cpu()) gpus.push_back(&subject);
  }
  std::map<std::string, Equipment> hosts;
  for (const auto& [name, gpus] : gpus_of) hosts[name] = {gpus.empty() ? "" : gpus.back()->board(), count_gpus(gpus)};
  return hosts;
}

using HostsByCount = std::map<std::size_t, std::size_t>;

// The count of GPUs that a host with fewer should have. A fleet may have nodes of several sizes: a count is one of
// those if it is the commonest, or if a fair share of the hosts have it.
std::optional<std::size_t> fuller_count(const HostsByCount& hosts_by_count, std::size_t count) {
  std::size_t hosts = 0;
  std::size_t commonest = 0;
  for (const auto& [gpus, having] : hosts_by_count) {
    hosts += having;
    if (commonest == 0 || having >= hosts_by_count.at(commonest)) commonest = gpus;
  }
  if (hosts < 3) return std::nullopt;
  for (auto size = hosts_by_count.find(count); size != hosts_by_count.end(); ++size) {
    const auto [gpus, having] = *size;
    if (gpus > 0 && (gpus == commonest || (having > 1 && having * (std::has_single_bit(gpus) ? 10 : 4) >= hosts)))
      return gpus == count ? std::nullopt : std::optional(gpus);
  }
  return std::nullopt;
}

}  // namespace

void find_missing_hosts(std::span<const Subject> subjects, std::span<const std::string> expected, Findings& findings) {
  std::unordered_set<std::string> names;
  std::unordered_set<std::string> short_names;
  for (const Subject& subject : subjects)
    short_names.insert(without_domain(*names.insert(lower_case(subject.host())).first));
  std::unordered_set<std::string> named;
  for (const std::string& host : expected) {
    const std::string name = lower_case(host);
    if (names.contains(name) || short_names.contains(name) || names.contains(without_domain(name))) continue;
    if (named.insert(name).second)
      findings.add({.kind = Fault::missing_host, .origin = {.host = host}, .evidence = "no run of this host was read"});
  }
}

void find_missing_gpus(std::span<const Subject> subjects, std::optional<std::size_t> expected,
                       std::span<const Subject> baseline, Findings& findings) {
  auto hosts = equipment_by_host(subjects);
  const auto earlier = equipment_by_host(baseline);
  std::map<std::string, std::size_t> hosts_by_board;
  for (const auto& [name, host] : hosts) {
    if (!host.board.empty()) ++hosts_by_board[host.board];
  }
  // A host whose GPUs are all gone measures its CPU, and does not say what it should have.
  const auto usual = std::ranges::max_element(hosts_by_board, {}, [](const auto& each) { return each.second; });
  std::map<std::string, HostsByCount> counts;
  for (auto& [name, host] : hosts) {
    if (host.board.empty() && usual != hosts_by_board.end() && usual->second > 1) host.board = usual->first;
    ++counts[host.board][host.gpus];
  }
  for (const auto& [name, host] : hosts) {
    const bool had_more = earlier.contains(name) && earlier.at(name).gpus > host.gpus;
    const auto due = expected   ? expected
                     : had_more ? earlier.at(name).gpus
                                : fuller_count(counts.at(host.board), host.gpus);
    if (!due || host.gpus >= *due) continue;
    Finding finding{.kind = Fault::missing_gpu, .origin = {.host = name}};
    if (!host.board.empty()) finding.origin.board = host.board;
    finding.evidence = fmt::format("{} of {} GPUs were measured; {}", host.gpus, *due,
                                   expected   ? "--expect-gpus asks for all"
                                   : had_more ? "the baseline has all"
                                              : "other hosts with this board have all");
    findings.add(std::move(finding));
  }
}

}  // namespace truepeak::core::compare
