#include "formats/pasted/language/llama_setup.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/text.hpp"
#include "core/evidence/language_work.hpp"
#include "formats/pasted/language/command_line.hpp"
#include "formats/pasted/language/tensor_patterns.hpp"
#include "formats/pasted/reader.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// An option with no value is on.
bool is_switched_on(const Entry& entry, std::string_view value) {
  if (is_one_of(value, {"", "1", "1.0", "true", "on", "enabled"})) return true;
  if (!is_one_of(value, {"0", "0.0", "false", "off", "disabled"})) entry.refuse("is neither on nor off");
  return false;
}

// "4.58 GiB (4.89 BPW)", "8.03 B", or a bare count. The earliest builds said GB for GiB.
double scaled_amount(const Entry& entry) {
  constexpr std::pair<std::string_view, double> units[] = {{"", 1},         {"gib", 1 << 30}, {"mib", 1 << 20},
                                                           {"gb", 1 << 30}, {"mb", 1 << 20},  {"k", 1e3},
                                                           {"m", 1e6},      {"b", 1e9},       {"t", 1e12}};
  const std::string value = core::lower_case(trimmed(before(entry.value, "(")));
  const std::size_t digits = value.find_last_of("0123456789") + 1;
  const std::optional<double> unit = look_up(units, trimmed(std::string_view(value).substr(digits)));
  if (!unit) entry.refuse("is not a number with a known unit");
  std::string number = value.substr(0, digits);
  // No size with a unit reaches thousands, and the fork prints three decimals.
  if (*unit > 1 && std::ranges::count(number, ',') == 1) std::ranges::replace(number, ',', '.');
  const double amount = Entry(entry.key, number, entry.line).amount() * *unit;
  constexpr double least = 1e3;
  constexpr double most = 1e15;
  if (amount < least || amount > most) entry.refuse("is not possible for a model");
  return std::round(amount);
}

// llama-bench separates with slashes, and the other programs with commas.
std::vector<std::string_view> device_list(std::string_view value) {
  std::vector<std::string_view> parts = core::split(value, contains(value, "/") ? '/' : ',');
  check_gpu_count(parts.size());
  return parts;
}

bool runs_on_cpu(std::string_view backends) {
  const std::string names = core::lower_case(backends);
  return std::ranges::all_of(core::split(names, ','), [](std::string_view name) {
    return is_one_of(name, {"cpu", "blas", "zendnn"});
  });
}

}  // namespace

std::optional<int> llama_build(int number) {
  constexpr int earliest = 400;
  return number >= earliest ? std::optional(number) : std::nullopt;
}

void LlamaSetup::set(const Entry& entry) {
  const std::string value = core::lower_case(entry.value);
  if (is_one_of(entry.key, {"mla", "mla_attn", "amb", "attn_max_batch", "fmoe", "fused_moe", "rtr", "ser", "thp", "ger",
                            "mqkv", "muge", "sas", "rcache", "no-fug", "no-ooae"})) {
    settings.fork = true;
  }
  // An empty cell says nothing, but an option needs no value.
  const bool is_flag = is_one_of(entry.key, {"-fa", "-nkvo", "-cmoe", "-pps", "-tgs"});
  if ((value.empty() && !is_flag) || is_one_of(value, {"auto", "all", "-1", "-", "null"})) return;
  if (!set_model(entry) && !set_placement(entry, value) && !set_devices(entry, value)) set_context(entry, value);
}

bool LlamaSetup::set_model(const Entry& entry) {
  const std::string& key = entry.key;
  if (key == "model" || key == "model_type") {
    settings.model_type = entry.name();
  } else if (key == "model_filename") {
    settings.model_name = Entry(key, file_name_of(entry.value), entry.line).name();
  } else if (key == "repository") {
    settings.model_name = entry.name();
  } else if (is_one_of(key, {"size", "model_size"})) {
    settings.model_bytes = scaled_amount(entry);
  } else if (is_one_of(key, {"params", "model_n_params"})) {
    settings.parameters = scaled_amount(entry);
  } else if (key == "build_number") {
    settings.build = llama_build(entry.count());
  } else if (key == "backend" || key == "backends") {
    settings.backends = entry.name();
  } else {
    return false;
  }
  return true;
}

bool LlamaSetup::set_placement(const Entry& entry, const std::string& value) {
  const std::string& key = entry.key;
  if (key == "ngl" || key == "n_gpu_layers") {
    settings.gpu_layers = entry.count();
  } else if (key == "ncmoe" || key == "n_cpu_moe") {
    if (entry.count() > 0) settings.cpu_expert_layers = std::min(entry.count(), core::EngineSettings::every_layer);
  } else if (key == "-cmoe") {
    settings.cpu_expert_layers = core::EngineSettings::every_layer;
  } else if (is_one_of(key, {"ot", "tensor_buft_overrides", "override_tensor"})) {
    tensor_rules = value;
  } else if (is_one_of(key, {"nkvo", "-nkvo", "no_kv_offload"})) {
    settings.cache_on_cpu = is_switched_on(entry, value);
  } else if (key == "fitt" || key == "fit_target") {
    fitted_ = value != "0";
  } else if (is_one_of(key, {"cuda", "vulkan", "metal", "sycl", "opencl"})) {
    // Early builds have a column for each back end.
    constexpr std::pair<std::string_view, const char*> names[] = {
        {"cuda", "CUDA"}, {"vulkan", "Vulkan"}, {"metal", "Metal"}, {"sycl", "SYCL"}, {"opencl", "OpenCL"}};
    if (value == "1" || value == "true") settings.backends = look_up(names, key).value();
  } else {
    return false;
  }
  return true;
}

bool LlamaSetup::set_devices(const Entry& entry, const std::string& value) {
  const std::string& key = entry.key;
  if (key == "gpu_info") {
    gpu_names_.clear();
    for (const std::string_view name : device_list(entry.value))
      gpu_names_.push_back(Entry(key, name, entry.line).name());
  } else if (key == "sm" || key == "split_mode") {
    one_device_ = value == "none";
    settings.split_by_rows = is_one_of(value, {"row", "tensor", "graph"});
  } else if (key == "mg" || key == "main_gpu") {
    main_device_ = entry.count();
  } else if (key == "ts" || key == "tensor_split") {
    has_share_.clear();
    for (const std::string_view share : device_list(value))
      has_share_.push_back(Entry(key, share, entry.line).amount() > 0);
  } else if (key == "dev" || key == "devices") {
    no_device_ = value == "none";
    chosen_devices_.clear();
    for (const std::string_view device : device_list(value)) {
      const auto index = core::parse_number<int>(device.substr(device.find_last_not_of("0123456789") + 1));
      if (index) chosen_devices_.push_back(*index);
    }
  } else {
    return false;
  }
  return true;
}

void LlamaSetup::set_context(const Entry& entry, const std::string& value) {
  const std::string& key = entry.key;
  if (is_one_of(key, {"fa", "-fa", "flash_attn"})) settings.flash_attention = is_switched_on(entry, value);
  if (key == "type_k") settings.key_type = core::lower_case(entry.name());
  if (key == "type_v") settings.value_type = core::lower_case(entry.name());
  if (key == "f16_kv") settings.key_type = settings.value_type = is_switched_on(entry, value) ? "f16" : "f32";
  if (key == "n_batch" && entry.count() > 0) batch_ = entry.count();
  if (key == "n_ubatch" && entry.count() > 0) settings.micro_batch = entry.count();
  if ((key == "n_ctx" || key == "n_kv_max") && entry.count() > 0) settings.reserved_context = entry.count();
  if (key == "-pps" || key == "is_pp_shared") shared_prompt = is_switched_on(entry, value);
  if (key == "-tgs" || key == "is_tg_separate") separate_generation = is_switched_on(entry, value);
}

// The shares and the main GPU count within the devices that were chosen.
std::vector<LlamaDevice> LlamaSetup::used_of(std::vector<LlamaDevice> devices) const {
  if (!chosen_devices_.empty()) {
    std::vector<LlamaDevice> chosen;
    for (const int index : chosen_devices_) {
      const auto found = std::ranges::find(devices, index, &LlamaDevice::index);
      if (found != devices.end()) chosen.push_back(*found);
    }
    devices = std::move(chosen);
  } else if (!std::ranges::all_of(devices, &LlamaDevice::integrated)) {
    std::erase_if(devices, [](const LlamaDevice& device) { return device.integrated; });
  }
  const bool shared_out = std::find(has_share_.begin(), has_share_.end(), true) != has_share_.end();
  std::vector<LlamaDevice> used;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const bool has_share = !shared_out || (i < has_share_.size() && has_share_[i]);
    if (devices.size() == 1 || (one_device_ ? std::cmp_equal(i, main_device_) : has_share)) used.push_back(devices[i]);
  }
  return used;
}

LlamaRun LlamaSetup::run_on(const std::vector<LlamaDevice>& listed) const {
  std::vector<LlamaDevice> devices = listed;
  if (!gpu_names_.empty() && !std::ranges::equal(listed, gpu_names_, {}, &LlamaDevice::name)) {
    devices.clear();
    for (const std::string& name : gpu_names_) devices.push_back({static_cast<int>(devices.size()), name});
  }
  LlamaRun run{settings};
  place_tensors(tensor_rules, run.settings);
  if (batch_ && *batch_ <= settings.micro_batch.value_or(core::LanguageWork::usual_micro_batch))
    run.settings.micro_batch = batch_;
  // The layers that were asked for count for nothing once llama.cpp fits the model itself.
  if (fitted_) run.settings.gpu_layers.reset();
  if (no_device_ || (settings.backends && runs_on_cpu(*settings.backends))) {
    run.settings.gpu_layers = 0;
    if (!devices.empty()) run.device = devices.front();
    return run;
  }
  const std::vector<LlamaDevice> used = used_of(std::move(devices));
  for (const LlamaDevice& device : used) run.settings.gpus.push_back(device.name);
  if (!used.empty()) run.device = used.front();
  return run;
}

}  // namespace truepeak::formats::paste
