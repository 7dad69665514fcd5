#include "cli/offline_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/base/text.hpp"
#include "core/evidence/window.hpp"
#include "formats/pasted/pasted.hpp"

namespace truepeak::cli {
namespace {

Words reason_words() {
  Words words{"none"};
  for (const auto& [id, bit] : core::throttle_ids) words.emplace_back(id);
  return words;
}

// NVML's mask, as nvidia-smi prints it or as a program does.
std::optional<std::uint64_t> mask_in(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x");
  if (hexadecimal) text.remove_prefix(2);
  std::uint64_t mask = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), mask, hexadecimal ? 16 : 10);
  if (error != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  // Up to 9 the two notations agree.
  if (!hexadecimal && mask > 9) {
    throw core::BadInput(fmt::format("--throttle {} may be decimal or hexadecimal", text),
                         fmt::format("give 0x{} if nvidia-smi printed it, or 0x{:x} if it is decimal", text, mask));
  }
  return mask;
}

std::uint64_t read_reasons(const std::vector<std::string>& names) {
  constexpr std::pair<std::string_view, std::string_view> causes[] = {
      {"power-cap", "power"}, {"hardware-slowdown", "hardware"}, {"clock-setting", "applications"}};
  const Words known = reason_words();
  std::uint64_t bits = 0;
  for (const std::string& typed : names) {
    std::string name = core::lower_case(CLI::detail::trim_copy(typed));
    if (const auto mask = mask_in(name)) {
      bits |= *mask;
      continue;
    }
    for (const auto& [cause, id] : causes) {
      if (name == cause) name = id;
    }
    if (std::ranges::count(known, name) == 0)
      throw core::BadInput(fmt::format("--throttle cannot be '{}'", typed),
                           fmt::format("give a mask such as 0x88, or any of {}", fmt::join(known, ", ")));
    for (const auto& [id, bit] : core::throttle_ids) bits |= id == name ? bit : 0;
  }
  return bits;
}

void add_results(CLI::App& command, const Flags& flags, query::Question& question) {
  using core::Dimension;
  const auto rate = [&](const char* flag, const char* description, std::optional<core::Typed>& value) {
    return flags.text(flag, "RATE", description, [flag, &value, &question](const std::string& typed) {
      value = core::read_quantity(flag, typed, {Dimension::operation_rate, Dimension::byte_rate, Dimension::time},
                                  question.notes);
    });
  };
  auto* got = rate("--got", "The result: '29.1 TFLOPS', 45GB/s or '130 ms'", question.got);
  rate("--expected", "The figure that was hoped for", question.expected);
  rate("--before", "What the same code gave earlier, or on a twin", question.before);
  auto* mfu = flags
                  .text("--mfu", "SHARE", "A whole program's result, such as 35%",
                        [&question](const std::string& typed) {
                          const double share =
                              core::read_quantity("--mfu", typed, {Dimension::share}, question.notes).value;
                          question.mfu = share >= 1 && typed.find('%') == std::string::npos ? share / 100 : share;
                        })
                  ->excludes(got);
  auto* parameters = flags.measure({"--parameters", Dimension::count, 1e3, 1e15, "give the count, as in 7B or 124M"},
                                   "N", "The active parameters of a model in training", question.parameters);
  flags
      .measure({"--tokens-per-second", Dimension::count, 1e-3, 1e12, "give those of one GPU"}, "N",
               "With --parameters: what one GPU trains on", question.tokens_per_second)
      ->needs(parameters)
      ->excludes(got)
      ->excludes(mfu);
  parameters->needs("--tokens-per-second");
  command
      .add_flag_callback(
          "--own-kernel", [&question] { question.work.code = core::Code::own_kernel; },
          "It is a home-made kernel, not a library call")
      ->excludes(mfu)
      ->excludes(parameters);
  command.final_callback([&question] {
    if (question.mfu || question.parameters) question.work.code = core::Code::program;
  });
}

void add_state(CLI::App& command, const Flags& flags, query::Question& question) {
  using core::Dimension;
  flags.heading("The state under load; flags override files");
  flags.measure(clock_measure, "MHZ", "The SM clock", question.clock_mhz);
  flags.measure({"--memory-clock", Dimension::clock, 10, 50000, "give from 10 to 50000 MHz, as nvidia-smi shows it"},
                "MHZ", "The memory clock", question.memory_clock_mhz);
  flags.measure({"--power-limit", Dimension::power, 1, 5000, "give from 1 to 5000 W"}, "WATTS", "The power limit",
                question.power_limit_w);
  flags.measure({"--power", Dimension::power, 0.1, 5000, "give from 0.1 to 5000 W"}, "WATTS", "The power that it draws",
                question.power_w);
  flags.measure({"--temperature", Dimension::temperature, 1, 130, "give from 1 to 130 C"}, "CELSIUS",
                "The GPU's temperature", question.temperature_c);
  auto* throttle = command.add_option_function<std::vector<std::string>>(
      "--throttle", [&question](const std::vector<std::string>& names) { question.reasons = read_reasons(names); },
      "power, thermal, hardware... none, or a mask: 0x88");
  offer(throttle, reason_words())->delimiter(',')->allow_extra_args(false)->type_name("LIST");
  offer(command.add_option("--ecc", question.ecc, "Whether ECC is on"), {"on", "off"})->type_name("on|off");
  flags.text("--link", "LINK", "The PCIe link, such as gen4x16",
             [&question](const std::string& typed) { question.link = core::read_link("--link", typed); });
}

}  // namespace

CLI::App* add_explain(CLI::App& program, ExplainCommand& explain) {
  CLI::App* command =
      program.add_subcommand("explain", "Account for someone's number or pasted tool output; needs no GPU");
  query::Question& question = explain.question;
  const Flags flags(*command, question.notes);
  offer(command->add_option("--gpu", question.gpu, "The board, such as 4090 or 'A100 80GB PCIe'"), board_words())
      ->type_name("NAME");
  command
      ->add_option("--from", explain.files,
                   "A tool's output; repeatable; - is standard input:\n" + formats::pasted_tools())
      ->type_name("FILE");
  command->add_option("--device", question.device, "The GPU meant, of those in the files")->type_name("N");
  add_results(*command, flags, question);
  command->add_flag("-v,--verbose", explain.verbose, "Print every ledger");
  flags.heading("The work");
  flags.work(question.metric, question.work);
  flags.choice<core::Data>("--data", "The inputs: random, zeros or ones", question.work.data);
  flags.choice<core::HostMemory>("--host-memory", "pinned or pageable", question.work.host_memory);
  add_state(*command, flags, question);
  flags.board_facts(question.facts);
  flags.heading("Options");
  command->footer(
      "Examples:\n"
      "  truepeak explain --gpu 4090 --metric fp8 --got 335TFLOPS --expected 660TFLOPS\n"
      "  truepeak explain --gpu 3090 --clock 1200 --power 180 --temperature 91\n"
      "  nvidia-smi -q | truepeak explain --from -");
  return command;
}

CLI::App* add_predict(CLI::App& program, query::PredictRequest& request) {
  using core::Dimension;
  CLI::App* command =
      program.add_subcommand("predict", "Compare boards on one piece of work, by the roofline; needs no GPU");
  const Flags flags(*command, request.notes);
  offer(flags.list("--gpu", "The boards; repeatable", request.gpus), board_words());
  flags.heading("The work");
  flags.work(request.metric, request.work);
  const auto count = [&](const char* flag, double least, const char* description, std::optional<double>& value) {
    auto* option = flags.measure({flag, Dimension::count, least, 1e15, "give a count, as in 4096 or 170K"}, "N",
                                 description, value);
    for (const char* other : {"--shape", "--flops", "--bytes", "--size"}) option->excludes(other);
    return option;
  };
  auto* rows = count("--rows", 1, "The rows of an SpMV in CSR", request.rows);
  rows->needs(count("--nonzeros", 1, "The nonzeros of that SpMV", request.nonzeros)->needs(rows))->excludes("--batch");
  count("--fft", 2, "The length of complex FFTs", request.fft_length)->excludes(rows);
  flags.board_facts(request.facts);
  flags.heading("Options");
  command->footer(
      "Examples:\n"
      "  truepeak predict --gpu 4090 --gpu 'H100 SXM' --metric bf16 --shape 16x8192x8192\n"
      "  truepeak predict --gpu c1060,c2050 --metric fp64 --rows 1M --nonzeros 30M");
  return command;
}

}  // namespace truepeak::cli
