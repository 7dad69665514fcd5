#include "formats/pasted/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

constexpr std::size_t most_records = 4'000'000;
constexpr std::size_t most_notes = 8;

bool may_be_the_same(const Identity& left, const Identity& right) {
  const auto agree = [](const std::string& one, const std::string& other) {
    return one.empty() || other.empty() || one == other;
  };
  return (!left.index || !right.index || *left.index == *right.index) && agree(left.bus_id, right.bus_id) &&
         agree(left.uuid, right.uuid) && agree(left.name, right.name);
}

// Drivers have printed the domain with four digits and with eight.
std::string with_full_domain(const std::string& bus_id) {
  return std::ranges::count(bus_id, ':') == 2 ? fmt::format("{:0>16}", bus_id) : bus_id;
}

}  // namespace

core::Pasted Reader::take() {
  finish();
  for (std::size_t i = 0; i < identities_.size(); ++i) {
    core::PastedGpu& each = pasted_.gpus[i];
    each.index = identities_[i].index;
    if (!identities_[i].name.empty()) each.name = identities_[i].name;
    if (!identities_[i].uuid.empty()) each.uuid = identities_[i].uuid;
    if (is_bus_id(identities_[i].bus_id)) each.bus_id = with_full_domain(identities_[i].bus_id);
    if (each.samples.empty()) each.samples.emplace_back();
  }
  return std::move(pasted_);
}

void Reader::note(std::string sentence) {
  std::vector<std::string>& notes = pasted_.notes;
  if (notes.size() < most_notes && std::ranges::find(notes, sentence) == notes.end()) {
    notes.push_back(std::move(sentence));
  }
}

void Reader::note_cut_line(std::size_t number) { note(fmt::format("Line {} stops short and is left out.", number)); }

core::PastedGpu& Reader::gpu(const Identity& identity) {
  for (std::size_t i = 0; i < identities_.size(); ++i) {
    Identity& known = identities_[i];
    if (!may_be_the_same(known, identity)) continue;
    if (!known.index) known.index = identity.index;
    for (const auto part : {&Identity::name, &Identity::bus_id, &Identity::uuid}) {
      if ((known.*part).empty()) known.*part = identity.*part;
    }
    return pasted_.gpus[i];
  }
  check_gpu_count(identities_.size() + 1);
  identities_.push_back(identity);
  return pasted_.gpus.emplace_back();
}

core::PastedGpu& Reader::store(const SnapshotBuilder& snapshot) {
  count_record();
  core::PastedGpu& owner = gpu(snapshot.identity());
  owner.samples.push_back(snapshot.build());
  snapshot.add_facts_to(owner.facts);
  snapshot.add_errors_to(owner.errors);
  return owner;
}

void Reader::flush(SnapshotBuilder& snapshot) {
  if (!snapshot.empty()) store(snapshot);
  snapshot = {};
}

void Reader::store(const Identity& identity, core::Transfer transfer) {
  count_record();
  gpu(identity).transfers.push_back(std::move(transfer));
}

void Reader::store(const SnapshotBuilder& snapshot, core::KernelProfile kernel) {
  core::PastedGpu& owner = store(snapshot);
  owner.samples.back().sm_clock_mhz = kernel.sm_clock_mhz;
  owner.samples.back().memory_clock_mhz = kernel.memory_clock_mhz;
  owner.kernels.push_back(std::move(kernel));
}

void Reader::store(const Identity& identity, core::TokenRate rate) {
  require_at_most(++token_rates_, most_token_rates, "rates of tokens");
  gpu(identity).token_rates.push_back(std::move(rate));
}

void Reader::store(const Identity& identity, core::ServedRequests served) {
  require_at_most(++token_rates_, most_token_rates, "rates of tokens");
  gpu(identity).served.push_back(std::move(served));
}

void Reader::count_record() { require_at_most(++records_, most_records, "samples or results"); }

std::optional<Identity> listed_device(const Line& line) {
  const std::string_view rest = after(line.text, "device ");
  const auto index = core::parse_number<int>(before(rest, ": "));
  std::string_view name = after(rest, ": ");
  // llama.cpp goes on with what the device can do.
  name = before(name, ", compute capability");
  // nvbandwidth appends the bus id.
  if (name.ends_with(')') && contains(last_word(name), ":")) name = name.substr(0, name.rfind('('));
  if (name.starts_with('"')) name = before(name.substr(1), "\"");
  name = trimmed(name);
  if (!index || *index < 0 || *index >= static_cast<int>(most_gpus) || name.empty() || name.size() > 100)
    return std::nullopt;
  return Identity{.index = index, .name = std::string(line.as_printed(name))};
}

void check_gpu_count(std::size_t gpus) {
  require_at_most(gpus, most_gpus, "GPUs", "Give one machine's output at a time.");
}

double read_bytes_per_second(std::string_view value, double unit, const Line& line) {
  constexpr double fastest = 1e15;
  const std::optional<double> number = decimal(value);
  if (!number || *number < 0 || *number * unit > fastest) line.refuse("the bandwidth", value, "is not a possible rate");
  return *number * unit;
}

}  // namespace truepeak::formats::paste
