#pragma once

// What is pasted above a result of llama.cpp: its command line, its devices, and the log of loading the model.

#include <optional>
#include <string>

#include "formats/pasted/language/command_line.hpp"
#include "formats/pasted/language/llama_devices.hpp"
#include "formats/pasted/language/llama_setup.hpp"

namespace truepeak::formats::paste {

enum class LlamaProgram { bench, batched_bench, other };

class LlamaLog {
 public:
  // The commands of other programs say nothing of this one's results.
  explicit LlamaLog(LlamaProgram program) : program_(program) {}

  // Takes no line for itself, because the readers of all of llama.cpp's programs need these.
  void read(const Line& line);
  // The settings so far, for a result to add its own to.
  LlamaSetup setup();
  [[nodiscard]] LlamaRun run_of(const LlamaSetup& setup) const;
  // Forgets the settings if a result has had them, since what follows is from another run.
  void end_run();

 private:
  // The parts of a model's type and name, which the log gives on separate lines.
  struct Model {
    std::string file;
    std::string general_name;
    std::string architecture;
    std::string size_class;
    std::string file_type;
  };

  bool read_command(const Line& line);
  void read_option(const Entry& option);
  void read_build(const Line& line);
  void read_model_file(const Line& line);
  void read_sentence(const Line& line);
  void read_assignment(const Line& line);
  void forget();

  LlamaProgram program_;
  CommandLine command_;
  bool of_other_program_ = false;  // the latest command, and so the log below it
  int models_named_ = 0;
  LlamaDevices devices_;
  LlamaSetup setup_;
  Model model_;
  bool in_draft_model_ = false;
  bool overridden_ = false;
  bool used_ = false;
};

// The number in any of the ways in which llama.cpp states its build.
std::optional<int> stated_build(std::string_view text);

}  // namespace truepeak::formats::paste
