#pragma once

// Flags that several commands share, and the kinds of value that they take.

#include <CLI/CLI.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cli/destinations.hpp"
#include "cli/offered.hpp"
#include "core/base/typed.hpp"
#include "core/evidence/asked_metric.hpp"
#include "query/board_choice.hpp"

namespace truepeak::cli {

// A quantity within a range, in the base unit of its dimension.
struct Measure {
  const char* flag;
  core::Dimension dimension;
  double least;
  double most;
  const char* help;  // for a value outside the range
};

inline constexpr Measure clock_measure{"--clock", core::Dimension::clock, 10, 10000,
                                       "give from 10 to 10000 MHz, as in 1830 or 1.83GHz"};

// Adds flags to one command. What had to be assumed about their values is added to `notes`.
class Flags {
 public:
  Flags(CLI::App& command, std::vector<std::string>& notes) : command_(&command), notes_(&notes) {}

  // For the flags added from here on, in the help.
  void heading(const std::string& title) const { command_->option_defaults()->group(title); }

  CLI::Option* text(const char* flag, const char* placeholder, const char* description,
                    const std::function<void(const std::string&)>& take) const;
  CLI::Option* measure(const Measure& measure, const char* placeholder, const char* description,
                       std::optional<double>& value) const;
  // One comma-separated value for each use of the flag, so that it cannot swallow the words after it.
  CLI::Option* list(const char* flag, const char* description, std::vector<std::string>& values) const;

  // One of an enumeration's ids, in any letter case.
  template <core::HasIds Enum, typename Target>
  CLI::Option* choice(const char* flag, const char* description, Target& target) const {
    // NOLINTNEXTLINE(bugprone-optional-value-conversion): only some targets are optional
    const auto take = [&target](const std::string& id) { target = core::from_id<Enum>(id).value(); };
    return one_of(text(flag, "KIND", description, take), ids_as_words<Enum>());
  }

  // A flag for each of these formats.
  void outputs(std::initializer_list<Format> formats, Destinations& destinations) const;
  void force(bool& forced) const;

  // --metric, --shape, --batch, --flops, --bytes and --size.
  void work(std::optional<core::AskedMetric>& metric, core::Work& work) const;
  void fail_on(std::vector<std::string>& words) const;
  void board_facts(query::BoardFacts& facts) const;

 private:
  CLI::App* command_;
  std::vector<std::string>* notes_;
};

}  // namespace truepeak::cli
