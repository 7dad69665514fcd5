#pragma once

// What `ollama ps` shows, and which run it belongs to:
//   NAME        ID            SIZE    PROCESSOR        CONTEXT  UNTIL
//   gemma3:27b  a418f5838eaf  21 GB   48%/52% CPU/GPU  4096     4 minutes from now

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/evidence/token_rates.hpp"
#include "formats/pasted/line.hpp"

namespace truepeak::formats::paste {

class OllamaModels {
 public:
  // `runs` is how many runs stand above the line.
  bool read(const Line& line, std::size_t runs);
  [[nodiscard]] bool empty() const { return by_name_.empty(); }
  // Adds what is shown of the model that `settings` names, or of the only one that was loaded. Runs count from 0.
  void describe(std::size_t run, core::EngineSettings& settings) const;

 private:
  struct Loaded {
    std::string name;
    std::size_t runs_above = 0;
    std::optional<double> cpu_share;
    std::optional<int> context;
    bool alone = true;  // in its list
  };

  static const Loaded& nearest(const std::vector<Loaded>& rows, std::size_t run);

  std::map<std::string, std::vector<Loaded>> by_name_;
  std::vector<Loaded> first_rows_;  // of each list
  bool after_heading_ = false;
};

}  // namespace truepeak::formats::paste
