// gpu-burn, which multiplies square matrices with cuBLAS and compares the products. It counts 0.05% more than 2 n^3
// operations in every version, which is left as it is.
//   GPU 0: Tesla T4 (UUID: GPU-...)
//   Initialized device 0 with 15109 MB of memory (14000 MB available, using 12600 MB of it), using FLOATS
//   Results are 268435456 bytes each, thus performing 47 iterations
// Through a pipe the last two lines come after the progress, so a run is interpreted only once it has ended.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/benchmarks/gpu_burn_progress.hpp"
#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

struct BurnMode {
  bool doubles = false;
  bool tensor_cores = false;
};

// -tc sets CUBLAS_TENSOR_OP_MATH, under which cuBLAS may round floats to FP16 and add in FP32. Doubles ignore it.
core::Metric metric_of(BurnMode mode) {
  if (mode.doubles) return core::Metric::fp64;
  return mode.tensor_cores ? core::Metric::tensor_fp16 : core::Metric::fp32;
}

core::ComputeRate rate_of(BurnMode mode, std::optional<double> result_bytes) {
  core::ComputeRate rate{.test = mode.doubles ? "DOUBLES" : "FLOATS", .metric = metric_of(mode), .by_library = true};
  if (mode.tensor_cores) rate.test += ", Tensor Cores";
  const double side = std::sqrt(result_bytes.value_or(0) / (mode.doubles ? 8 : 4));
  if (side >= 1 && side <= 1e6 && side == std::floor(side)) {
    const auto whole = static_cast<std::uint64_t>(side);
    rate.shape = {whole, whole, whole};
  }
  return rate;
}

class GpuBurnReader : public Reader {
 public:
  bool read(const Line& line) override {
    const std::string_view text = line.text;
    bool claimed = false;
    for (std::string_view rest = text; const auto progress = take_burn_progress(rest, line); claimed = true)
      add(*progress, line);
    if (contains(text, "initialized device ") && contains(text, " mb of memory")) return read_start(line);
    if (contains(text, " bytes each")) run_.result_bytes = decimal(first_word(after(text, "results are ")));
    if (contains(text, "summary at:")) {
      for (Worker& worker : run_.workers) worker.close_period();
    }
    if (claimed) return true;
    if (contains(text, "gpu_burn ") || contains(text, "gpu-burn ")) read_command(text);
    return contains(text, "gpu ") && read_gpu_line(line);
  }

 private:
  struct Worker {
    std::vector<double> rates;
    std::vector<std::optional<double>> temperatures;  // one for each line on which it worked
    std::uint64_t earlier_errors = 0;
    std::uint64_t errors = 0;
    bool died = false;
    bool faulty = false;

    // Each summary sets the printed count back to 0.
    void close_period() { earlier_errors += std::exchange(errors, 0); }
  };

  struct Run {
    std::map<int, SnapshotBuilder> devices;  // that it initialized, by CUDA's numbers
    std::optional<BurnMode> mode;
    std::optional<double> result_bytes;
    std::vector<Worker> workers;
    double percent = 0;
    bool ended = false;
  };

  void read_command(std::string_view text) {
    const std::vector<std::string_view> words = words_of(after(text, "burn "));
    if (words.empty() || (!words[0].starts_with('-') && !is_whole_number(words[0]))) return;
    typed_mode_ = {.doubles = std::ranges::count(words, "-d") > 0,
                   .tensor_cores = std::ranges::count(words, "-tc") > 0};
  }

  bool read_start(const Line& line) {
    const auto device = core::parse_number<int>(first_word(after(line.text, "initialized device ")));
    if (!device || *device < 0 || *device >= static_cast<int>(most_gpus)) return false;
    if (run_.ended || run_.devices.contains(*device)) finish();
    run_.devices[*device].read(Field::memory, last_word(before(line.text, " mb of memory")), line, Unit::optional);
    const bool doubles = contains(line.text, "using doubles");
    if (doubles || contains(line.text, "using floats")) run_.mode = {doubles, contains(line.text, "using tensor")};
    return true;
  }

  // A run starts with the lines of `nvidia-smi -L`, and ends with "GPU 0: OK" or "GPU 0: FAULTY".
  bool read_gpu_line(const Line& line) {
    const std::string_view head = before(line.text, " (uuid: ");
    const std::size_t colon = head.rfind(": ");
    const std::string_view label = head.substr(0, colon);
    const auto index = core::parse_number<std::size_t>(last_word(label));
    if (colon == npos || !index || *index >= most_gpus || last_word(label.substr(0, label.rfind(' '))) != "gpu")
      return false;
    const std::string_view value = head.substr(colon + 2);
    if (head.size() < line.text.size()) {
      list(*index, value, line);
      return false;
    }
    const std::string_view verdict = first_word(value);
    if (verdict != "faulty" && (verdict != "ok" || run_.workers.empty())) return false;
    if (*index >= run_.workers.size()) run_.workers.resize(*index + 1);
    run_.workers[*index].faulty = verdict == "faulty";
    run_.ended = true;
    return true;
  }

  void list(std::size_t index, std::string_view name, const Line& line) {
    if (index == 0) {
      finish();
      listed_.clear();
    }
    if (index != listed_.size()) return;
    SnapshotBuilder snapshot;
    snapshot.read(Field::name, name, line);
    snapshot.read(Field::uuid, before(after(line.text, " (uuid: "), ")"), line);
    listed_.push_back(snapshot.identity());
  }

  void add(const BurnProgress& progress, const Line& line) {
    const bool other_gpus = !run_.workers.empty() && run_.workers.size() != progress.entries.size();
    if (run_.ended || other_gpus || progress.percent.value_or(run_.percent) < run_.percent) finish();
    if (!run_.mode) run_.mode = typed_mode_;
    typed_mode_.reset();
    run_.percent = progress.percent.value_or(run_.percent);
    run_.workers.resize(progress.entries.size());
    for (std::size_t i = 0; i < progress.entries.size(); ++i) {
      const BurnEntry& entry = progress.entries[i];
      Worker& worker = run_.workers[i];
      // A count that falls has passed a summary which the paste left out.
      if (entry.errors < worker.errors) worker.close_period();
      if (!entry.died) worker.errors = entry.errors;
      worker.died |= entry.died;
      if (!entry.working) continue;
      count_record();
      if (entry.operations_per_second > 0) worker.rates.push_back(entry.operations_per_second);
      SnapshotBuilder snapshot;
      snapshot.read(Field::temperature, entry.temperature, line, Unit::optional);
      worker.temperatures.push_back(snapshot.build().temperature_c);
    }
  }

  // The list is in nvidia-smi's order and has every GPU. The columns are in CUDA's order, of the GPUs that it may see.
  Identity identity_of(int device) {
    Identity identity;
    const auto place = static_cast<std::size_t>(device);
    const bool alike =
        std::ranges::all_of(listed_, [this](const Identity& each) { return each.name == listed_[0].name; });
    const bool chosen = run_.workers.size() == 1 && device > 0;
    if (place < listed_.size() && (chosen || listed_.size() == run_.workers.size())) {
      identity = listed_[place];
      if (!alike)
        note(
            "gpu-burn's results are matched to the GPUs' names in nvidia-smi's order. That is certain only with "
            "CUDA_DEVICE_ORDER=PCI_BUS_ID.");
    } else if (!alike) {
      note("gpu-burn ran on only some of the GPUs that it lists, and does not say which.");
    } else if (!listed_.empty()) {
      identity.name = listed_[0].name;
    }
    identity.index = device;
    return identity;
  }

  void store_worker(Worker& worker, int device) {
    core::PastedGpu& owner = gpu(identity_of(device));
    run_.devices[device].add_facts_to(owner.facts);
    for (const auto& temperature : worker.temperatures) owner.samples.push_back({.temperature_c = temperature});
    worker.close_period();
    const std::uint64_t wrong = std::max<std::uint64_t>(worker.earlier_errors, worker.faulty || worker.died ? 1 : 0);
    if (worker.died) note(fmt::format("gpu-burn's process for GPU {} died.", device));
    if (worker.rates.empty()) {
      note(fmt::format("gpu-burn shows no rate for GPU {}{}.", device,
                       wrong > 0 ? ", and that GPU failed the test" : ""));
      // A process that dies before its first result has mostly found no free memory.
      if (wrong == 0 || worker.died) return;
    }
    if (!run_.mode && !worker.rates.empty())
      note("The text does not say which precision gpu-burn used, so its default of floats is assumed.");
    core::ComputeRate& rate = owner.rates.emplace_back(rate_of(run_.mode.value_or(BurnMode{}), run_.result_bytes));
    rate.operations_per_second = std::move(worker.rates);
    rate.wrong_results = wrong;
  }

  void finish() override {
    // With -i, the one column is the device that was asked for.
    const bool alone = run_.workers.size() == 1 && run_.devices.size() == 1;
    for (std::size_t i = 0; i < run_.workers.size(); ++i)
      store_worker(run_.workers[i], alone ? run_.devices.begin()->first : static_cast<int>(i));
    run_ = {};
  }

  std::vector<Identity> listed_;
  std::optional<BurnMode> typed_mode_;  // by the command, until its run starts
  Run run_;
};

}  // namespace

std::unique_ptr<Reader> gpu_burn_reader() { return std::make_unique<GpuBurnReader>(); }

}  // namespace truepeak::formats::paste
