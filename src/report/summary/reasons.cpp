#include "report/summary/reasons.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace truepeak::report {

void Reasons::add(const std::string& id, const std::string& reason) {
  auto entry = std::ranges::find_if(ids_by_reason_, [&](const auto& each) { return each.first == reason; });
  if (entry == ids_by_reason_.end()) entry = ids_by_reason_.insert(entry, {reason, {}});
  if (entry->second.empty() || entry->second.back() != id) entry->second.push_back(id);
}

std::vector<std::string> Reasons::sentences(const std::string& label) const {
  std::vector<std::string> sentences;
  for (const auto& [reason, ids] : ids_by_reason_)
    sentences.push_back(fmt::format("{} {}: {}.", label, fmt::join(ids, ", "), reason));
  return sentences;
}

}  // namespace truepeak::report
