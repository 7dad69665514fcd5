#pragma once

// llama.cpp's settings, under all the names that its tables, JSON, logs and command lines give them.

#include <optional>
#include <string>
#include <vector>

#include "core/evidence/token_rates.hpp"
#include "formats/pasted/language/record.hpp"

namespace truepeak::formats::paste {

struct LlamaDevice {
  int index = 0;
  std::string name;
  std::optional<double> memory_bytes;
  bool integrated = false;
};

// What a result ran with, and on.
struct LlamaRun {
  core::EngineSettings settings;
  std::optional<LlamaDevice> device;  // with which it is kept
};

class LlamaSetup {
 public:
  // Passes over a key that is no setting, and a value that leaves the choice to llama.cpp.
  void set(const Entry& entry);
  // `listed` are the devices that llama.cpp found.
  [[nodiscard]] LlamaRun run_on(const std::vector<LlamaDevice>& listed) const;

  core::EngineSettings settings{.engine = "llama.cpp"};
  std::string tensor_rules;
  bool shared_prompt = false;  // These two are llama-batched-bench's.
  bool separate_generation = false;

 private:
  bool set_model(const Entry& entry);
  bool set_placement(const Entry& entry, const std::string& value);
  bool set_devices(const Entry& entry, const std::string& value);
  void set_context(const Entry& entry, const std::string& value);
  [[nodiscard]] std::vector<LlamaDevice> used_of(std::vector<LlamaDevice> devices) const;

  std::vector<std::string> gpu_names_;
  std::vector<int> chosen_devices_;
  std::vector<bool> has_share_;
  bool one_device_ = false;
  bool no_device_ = false;
  bool fitted_ = false;
  int main_device_ = 0;
  std::optional<int> batch_;
};

// Nothing for the count of commits in a shallow clone, which says nothing of its age.
std::optional<int> llama_build(int number);

}  // namespace truepeak::formats::paste
