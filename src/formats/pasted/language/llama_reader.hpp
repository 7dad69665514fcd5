#pragma once

// What the readers of llama.cpp's programs share.

#include <cstddef>
#include <utility>

#include "formats/pasted/language/llama_log.hpp"
#include "formats/pasted/reader.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {

class LlamaReader : public Reader {
 protected:
  explicit LlamaReader(LlamaProgram program) : log_(program) {}

  void store_rate(core::TokenRate rate, const LlamaRun& run) {
    rate.settings = run.settings;
    const Identity identity = run.device ? Identity{.index = run.device->index, .name = run.device->name} : Identity{};
    store(identity, std::move(rate));
    if (run.device && run.device->memory_bytes) gpu(identity).facts.memory_bytes = run.device->memory_bytes;
  }

  // The timings that follow a benchmark's row are sums over its tests, and no rates of their own.
  bool is_benchmarks_total(const Line& line) {
    constexpr std::size_t farthest = 3;
    if (last_row_ == 0 || line.number > last_row_ + farthest) return false;
    if (!contains(line.text, "llama_perf_context_print:") && !contains(line.text, "llama_print_timings:")) return false;
    last_row_ = contains(line.text, "total time") ? 0 : line.number;
    return true;
  }

  LlamaLog log_;
  std::size_t last_row_ = 0;  // its line
};

}  // namespace truepeak::formats::paste
