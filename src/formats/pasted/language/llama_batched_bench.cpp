// llama-batched-bench, as a table or as JSON Lines. Each row times B prompts, and then generates for them together:
//   |  PP |  TG | B | N_KV | T_PP s | S_PP t/s | T_TG s | S_TG t/s |   T s |  S t/s |
//   | 512 | 128 | 2 | 1280 |  0.250 |  4096.00 |  1.280 |   200.00 | 1.530 | 836.60 |
// llama-sweep-bench has no B, and times both with N_KV tokens in the cache.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/language/llama_reader.hpp"
#include "formats/pasted/language/record_sources.hpp"

namespace truepeak::formats::paste {
namespace {

class LlamaBatchedBenchReader : public LlamaReader {
 public:
  LlamaBatchedBenchReader() : LlamaReader(LlamaProgram::batched_bench) {}

  bool read(const Line& line) override {
    if (read_heading(line) || read_row(line) || is_benchmarks_total(line)) return true;
    if (json_.read(line, contains(line.text, "\"n_kv_max\""), visit_)) {
      last_row_ = line.number;
      return true;
    }
    log_.read(line);
    return false;
  }

 private:
  bool read_heading(const Line& line) {
    if (!contains(line.text, "_tg")) return false;
    PrintedTable table(line);
    const bool own = table.has("pp") && table.has("tg") && table.has("s_pp t/s") && table.has("s_tg t/s") &&
                     (table.has("b") || table.has("n_kv"));
    table_ = own ? std::move(table) : PrintedTable();
    log_.end_run();
    return own;
  }

  bool read_row(const Line& line) {
    if (table_.size() == 0) return false;
    const bool piped = contains(line.text, "|");
    const std::vector<std::string> cells = table_.cells(line);
    const auto is_figure = [](const std::string& cell) { return starts_with_digit(cell) && !contains(cell, " "); };
    const auto figures = static_cast<std::size_t>(std::ranges::count_if(cells, is_figure));
    const bool fits = cells.size() == table_.size() && 2 * figures > cells.size();
    // The seconds have decimals, which tells a row with no pipes from other tools' rows of numbers.
    if (!piped && (!fits || line.text.find_first_of(".,") == npos || contains(line.text, ", "))) return false;
    if (!fits && (figures == 0 || figures < cells.size() || !line.text.starts_with('|'))) {
      // The rows of another table are not these.
      if (line.text.starts_with('|') && figures == 0 && std::ranges::any_of(line.text, is_letter)) table_ = {};
      return false;
    }
    const Record record = table_.record(cells, line);
    if (!line.ended && !line.text.ends_with('|') && lacks_decimals(cells.back())) throw CutOff(line);
    read_record(record);
    last_row_ = line.number;
    return true;
  }

  void read_record(const Record& record) {
    const auto either = [&](std::string_view column, std::string_view key) {
      const Entry* entry = entry_of(record, column);
      return entry != nullptr ? entry : entry_of(record, key);
    };
    const Entry* prompt_rate = either("s_pp t/s", "speed_pp");
    const Entry* generated_rate = either("s_tg t/s", "speed_tg");
    const Entry* batch = either("b", "pl");
    if (prompt_rate == nullptr || generated_rate == nullptr || count_of(record, "pp") + count_of(record, "tg") == 0)
      return note_cut_line(record.back().line);
    if (batch != nullptr && batch->count() == 0) batch->refuse("is not a possible number of sequences");

    LlamaSetup setup = log_.setup();
    for (const Entry& entry : record) setup.set(entry);
    const LlamaRun run = log_.run_of(setup);
    const double prompt = count_of(record, "pp");
    const double generated = count_of(record, "tg");
    const int sequences = batch == nullptr ? 1 : batch->count();
    const double depth = batch == nullptr ? count_of(record, "n_kv") : 0;
    const std::string suffix = batch == nullptr ? fmt::format("@ d{}", depth) : fmt::format("x {}", sequences);
    // A prompt that all sequences share is processed, and cached, only once.
    const bool shared = setup.shared_prompt || count_of(record, "n_kv") == prompt + sequences * generated;
    if (prompt > 0) {
      store_rate({.test = fmt::format("pp{} {}", prompt, suffix),
                  .counted = core::Counted::prompt,
                  .tokens_per_second = prompt_rate->token_rate(),
                  .prompt = prompt,
                  .context = depth,
                  .sequences = shared ? 1 : sequences,
                  .benchmark = true,
                  .cold = !std::exchange(has_read_a_prompt_, true)},
                 run);
    }
    if (generated > 0) {
      store_rate({.test = fmt::format("tg{} {}", generated, suffix),
                  .tokens_per_second = generated_rate->token_rate(),
                  .generated = generated,
                  .context = batch == nullptr ? depth : prompt,
                  .sequences = setup.separate_generation ? 1 : sequences,
                  .benchmark = true},
                 run);
    }
  }

  void finish() override { json_.flush(visit_); }

  bool has_read_a_prompt_ = false;
  PrintedTable table_;
  JsonRecords json_;
  JsonRecords::Visit visit_ = [this](const Record& record) { read_record(record); };
};

}  // namespace

std::unique_ptr<Reader> llama_batched_bench_reader() { return std::make_unique<LlamaBatchedBenchReader>(); }

}  // namespace truepeak::formats::paste
