#include "formats/pasted/language/llama_devices.hpp"

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/reader.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

std::optional<LlamaDevice> llama_device(std::string_view index, std::string_view name, const Line& line) {
  constexpr std::size_t longest_name = 100;
  const auto number = core::parse_number<std::size_t>(index);
  name = trimmed(name);
  if (!number || *number >= most_gpus || name.empty() || name.size() > longest_name) return std::nullopt;
  return LlamaDevice{static_cast<int>(*number), std::string(line.as_printed(name))};
}

// From "24135 MiB".
std::optional<double> device_memory(std::string_view size, const Line& line) {
  if (!contains(size, " mib")) return std::nullopt;
  SnapshotBuilder snapshot;
  snapshot.read(Field::memory, before(size, " mib"), line, Unit::optional);
  core::PastedFacts facts;
  snapshot.add_facts_to(facts);
  return facts.memory_bytes;
}

// A number that does not rise starts another list.
void add_to_list(std::vector<LlamaDevice>& list, LlamaDevice device) {
  if (!list.empty() && device.index <= list.back().index) list.clear();
  list.push_back(std::move(device));
}

}  // namespace

void LlamaDevices::read(const Line& line) {
  const std::string_view text = line.text;
  if (contains(text, ", compute capability ") || contains(text, ", vmm: ")) {
    // "Device 0: NVIDIA GeForce RTX 3090, compute capability 8.6, VMM: yes, VRAM: 24135 MiB"
    const std::string_view rest = after(text, "device ");
    auto device = llama_device(before(rest, ": "), before(after(rest, ": "), ", "), line);
    if (!device) return;
    device->memory_bytes = device_memory(after(rest, "vram: "), line);
    is_cuda_ = !contains(rest, "amd") && !contains(rest, "radeon") && !contains(rest, "gfx");
    add_to_list(cuda_, *std::move(device));
  } else if (contains(text, "| uma: ")) {
    // "ggml_vulkan: 0 = NVIDIA GeForce RTX 3090 (NVIDIA) | uma: 0 | ...", and in early builds "Vulkan0: NVIDIA ..."
    const std::string_view head = before(text, " | uma: ");
    const bool early = !contains(head, " = ");
    const std::string_view rest = after(head, early ? "vulkan" : "vulkan: ");
    const std::string_view name = after(rest, early ? ": " : " = ");
    auto device = llama_device(before(rest, early ? ": " : " = "), name.substr(0, name.rfind(" (")), line);
    if (!device) return;
    device->integrated = contains(text, "| uma: 1");
    add_to_list(vulkan_, *std::move(device));
  } else if (contains(text, " mib free")) {
    read_named(line);
  }
}

// "using device CUDA0 (NVIDIA L4) (0000:01:00.0) - 22000 MiB free", or "CUDA0: NVIDIA L4 (22563 MiB, 22000 MiB free)".
void LlamaDevices::read_named(const Line& line) {
  const bool cuda = contains(line.text, " cuda") || line.text.starts_with("cuda");
  const std::string_view rest = after(line.text, cuda ? "cuda" : "vulkan");
  const std::string_view index = rest.substr(0, rest.find_first_not_of("0123456789"));
  const bool in_use = contains(line.text, "using device ");
  const std::string_view name =
      in_use ? before(before(after(rest, " ("), ") - "), ") (") : after(rest.substr(0, rest.rfind(" (")), ": ");
  auto device = llama_device(index, name, line);
  if (!device) return;
  if (!in_use) device->memory_bytes = device_memory(rest.substr(rest.rfind('(') + 1), line);
  std::vector<LlamaDevice>& list = cuda ? cuda_ : vulkan_;
  is_cuda_ = is_cuda_ || cuda;
  const auto known = std::ranges::find(list, device->index, &LlamaDevice::index);
  if (known == list.end() || known->name != device->name) return add_to_list(list, *std::move(device));
  if (device->memory_bytes) known->memory_bytes = device->memory_bytes;
}

const std::vector<LlamaDevice>& LlamaDevices::listed(const std::optional<std::string>& backends) const {
  const std::string names = core::lower_case(backends.value_or(""));
  const bool vulkan_alone = contains(names, "vulkan") && !contains(names, "cuda") && !contains(names, "rocm");
  return cuda_.empty() || (vulkan_alone && !vulkan_.empty()) ? vulkan_ : cuda_;
}

std::optional<std::string> LlamaDevices::backend() const {
  if (cuda_.empty() == vulkan_.empty() || (vulkan_.empty() && !is_cuda_)) return std::nullopt;
  return cuda_.empty() ? "Vulkan" : "CUDA";
}

}  // namespace truepeak::formats::paste
