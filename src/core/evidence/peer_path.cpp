#include "core/evidence/peer_path.hpp"

#include <algorithm>
#include <string>

namespace truepeak::core {
namespace {

constexpr double largest_saved_count = 1e6;  // so that it fits into an int

void each_path_field(auto& path, const auto& visit) {
  for (const auto& [prefix, end] : {std::pair{std::string("source_"), &path.source}, {"peer_", &path.peer}}) {
    visit(prefix + "active_nvlinks", end->active_nvlinks);
    visit(prefix + "switch_nvlinks", end->switch_nvlinks);
    visit(prefix + "inactive_nvlinks", end->inactive_nvlinks);
    visit(prefix + "other_processes", end->other_processes);
    visit(prefix + "pcie", end->link);
    visit(prefix + "max_pcie", end->max_link);
    visit(prefix + "slot_lanes", end->slot_lanes);
  }
  visit("pair_nvlinks", path.pair_nvlinks);
  visit("widest_pair_nvlinks", path.widest_pair_nvlinks);
  visit("nvlink_rate", path.nvlink_rate);
  visit("same_pcie_switch", path.same_pcie_switch);
}

struct PathWriter {
  Details& details;

  void operator()(const std::string& key, double value) const { details[key] = value; }
  void operator()(const std::string& key, Link link) const {
    details[key + "_generation"] = link.generation;
    details[key + "_lanes"] = link.lanes;
  }
  template <typename Value>
  void operator()(const std::string& key, const std::optional<Value>& value) const {
    if (value) (*this)(key, *value);
  }
};

struct PathReader {
  const Details& details;

  void operator()(const std::string& key, double& value) const { value = details.at(key); }
  void operator()(const std::string& key, bool& value) const { value = details.at(key) != 0; }
  void operator()(const std::string& key, int& value) const {
    if (details.contains(key)) value = static_cast<int>(std::clamp(details.at(key), 0.0, largest_saved_count));
  }
  void operator()(const std::string& key, std::optional<Link>& link) const {
    Link saved;
    (*this)(key + "_generation", saved.generation);
    (*this)(key + "_lanes", saved.lanes);
    if (signalling_rate(saved)) link = saved;
  }
  template <typename Value>
  void operator()(const std::string& key, std::optional<Value>& value) const {
    if (details.contains(key)) (*this)(key, value.emplace());
  }
};

}  // namespace

Details details_of(const PeerPath& path) {
  Details details;
  each_path_field(path, PathWriter{details});
  return details;
}

std::optional<PeerPath> peer_path_in(const Details& details) {
  if (!details.contains("pair_nvlinks")) return std::nullopt;
  PeerPath path;
  each_path_field(path, PathReader{details});
  return path;
}

Params peer_params(const Device& peer) {
  Params params{{"peer", static_cast<std::uint64_t>(peer.gpu.value().ordinal)}, {"peer_board", identify(peer).name}};
  if (peer.uuid) params["peer_uuid"] = *peer.uuid;
  return params;
}

}  // namespace truepeak::core
