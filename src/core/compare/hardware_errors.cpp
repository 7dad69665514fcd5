#include "core/compare/hardware_errors.hpp"

#include <fmt/format.h>

#include "core/rules/faults.hpp"

namespace truepeak::core::compare {

std::vector<Finding> hardware_errors_of(const Subject& subject) {
  std::vector<Finding> findings;
  if (!subject.health) return findings;
  for (const auto& [cause, concerns] :
       {std::pair{Cause::ecc, memory_error_concerns(*subject.health)},
        std::pair{Cause::link, link_error_concerns(*subject.health, subject.seconds)}}) {
    std::vector<std::string> sentences;
    Fault kind = Fault::unknown;
    for (const Concern& concern : concerns) {
      if (concern.at_least != Verdict::healthy) sentences.push_back(concern.advice);
      if (concern.at_least == Verdict::suspect) kind = Fault::suspect;
    }
    if (!sentences.empty())
      findings.push_back({kind, subject.origin, cause, fmt::to_string(fmt::join(sentences, " "))});
  }
  return findings;
}

}  // namespace truepeak::core::compare
