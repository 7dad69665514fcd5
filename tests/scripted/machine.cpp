#include "scripted/machine.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <thread>

#include "core/catalog/device.hpp"
#include "core/catalog/peaks.hpp"

namespace scripted {

using namespace truepeak;

namespace {

// As in the real driver, the list ends at the first entry that names no GPU. The UUID of GPU 1 starts with GPU-a1.
std::vector<CUdevice> visible_of(int count) {
  std::vector<CUdevice> visible;
  const char* chosen = std::getenv("CUDA_VISIBLE_DEVICES");
  std::istringstream names(chosen != nullptr ? chosen : "0,1,2,3,4,5,6,7,8,9");
  for (std::string name; std::getline(names, name, ',');) {
    const int index = name.at(name.starts_with("GPU-a") || name.starts_with("MIG-a") ? 5 : 0) - '0';
    if (index < 0 || index >= count) break;
    visible.push_back(index);
  }
  return visible;
}

}  // namespace

Gpu::Gpu(nlohmann::json gpu_script)
    : script(std::move(gpu_script)),
      board_(core::identify(
          {.name = script.at("name"),
           .gpu = core::GpuFacts{.capability = script.value("rates_of", script.at("capability").get<std::string>()),
                                 .sms = script.at("sms")}})),
      crowded_script_(script) {
  crowded_script_.update(script.value("when_crowded", nlohmann::json::object()));
}

double Gpu::pins() const { return script.at("bus_bits").get<double>() / 8 * memory_clock_mhz() * 2e6; }

core::Link Gpu::link() const { return core::parse_link(script.at("link").get<std::string>()).value(); }

Fault Gpu::begin(const std::string& name) {
  if (script.value("always_wrong", "") == name) return Fault::wrong;
  if (!script.contains("fault") || script["fault"].at("work") != name) return Fault::none;
  if (++faulty_work_seen_ <= script["fault"].value("after", 0)) return Fault::none;
  const std::string kind = script["fault"].at("kind");
  if (kind == "crash") error = CUDA_ERROR_LAUNCH_FAILED;
  if (kind == "hang") std::this_thread::sleep_for(std::chrono::hours(1));
  if (kind == "ecc") uncorrectable_errors = 1;
  return kind == "wrong" ? Fault::wrong : kind == "skip" ? Fault::skip : Fault::none;
}

void Gpu::work(const std::string& name, double seconds, double clock_mhz) {
  constexpr double launch_seconds = 2e-6;
  seconds /= script.value("speed", nlohmann::json::object()).value(name, 1.0);
  if (seconds > script.value("watchdog_seconds", 2.0)) error = CUDA_ERROR_LAUNCH_TIMEOUT;
  busy = true;
  now += seconds + launch_seconds;
  cycles += (seconds + launch_seconds) * clock_mhz * 1e6;
}

void Gpu::compute(const std::string& name, core::Metric metric, double operations) {
  throttled = script.value("throttles", "tensor") == "all" || has_tensor_rating(metric);
  computing = true;
  crowded_ = crowded_script_.contains("gpus") && count_gpus(&Gpu::computing) >= crowded_script_.at("gpus").get<int>();
  ran_sparse_work_ = ran_sparse_work_ || is_sparse(metric);
  const double clock_mhz = state().at(throttled ? "throttled_mhz" : "clock_mhz").get<double>() *
                           (ran_sparse_work_ ? script.value("clock_after_sparse_work", 1.0) : 1);
  const double efficiency = name != "matmul" ? 0.997 : metric == core::Metric::fp32 ? 0.78 : 0.96;
  // A board that truepeak does not know is offered kernels that the one whose rates it borrows lacks.
  const core::RateClass& rates = board_.rates;
  const double rate = rates.of(script.contains("rates_of") && !rates.of(metric) ? core::Metric::fp64 : metric).value();
  work(name, operations / (rate * board_.sms * clock_mhz * 1e6 * efficiency * time_share()), clock_mhz);
}

void Gpu::move(const std::string& name, double bytes, double bytes_per_second) {
  throttled = false;
  work(name, bytes / bytes_per_second, script.at("clock_mhz"));
}

const nlohmann::json* Gpu::load() {
  if (!script.contains("load")) return nullptr;
  const nlohmann::json& load = script.at("load");
  const bool runs = std::filesystem::exists(load.value("while", "/"));
  throttled = runs && load.value("throttled", false);
  return runs ? &load : nullptr;
}

void Gpu::idle(double seconds) {
  now += seconds;
  cycles += seconds * script.at(throttled ? "throttled_mhz" : "clock_mhz").get<double>() * 1e6;
}

CUresult Gpu::wait_until(double moment) {
  if (moment - waited_until_ > 0.001) {
    std::this_thread::sleep_for(std::chrono::duration<double>(moment - waited_until_));
    waited_until_ = moment;
  }
  if (moment >= now) computing = busy = false;
  return error;
}

Machine& machine() {
  static Machine the_machine = [] {
    Machine loaded{nlohmann::json::parse(std::getenv("SCRIPTED_MACHINE"))};
    for (const auto& script : loaded.script.at("gpus")) loaded.gpus.emplace_back(script);
    loaded.visible = visible_of(static_cast<int>(loaded.gpus.size()));
    return loaded;
  }();
  return the_machine;
}

std::ptrdiff_t count_gpus(std::atomic<bool> Gpu::*flag) {
  return std::ranges::count_if(machine().gpus, [&](const Gpu& each) { return (each.*flag).load(); });
}

}  // namespace scripted
