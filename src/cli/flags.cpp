#include "cli/flags.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"

namespace truepeak::cli {
namespace {

using core::Dimension;

constexpr const char* output_heading = "Output (- is standard output)";

double read_measure(const Measure& measure, const std::string& typed, std::vector<std::string>& notes) {
  const double value = core::read_quantity(measure.flag, typed, {measure.dimension}, notes).value;
  if (value >= measure.least && value <= measure.most) return value;
  throw core::BadInput(fmt::format("{} cannot be '{}'", measure.flag, typed), measure.help);
}

// "8.6", "86" or "sm_86".
std::string read_capability(const std::string& typed) {
  std::string digits = core::lower_case(typed);
  if (digits.starts_with("sm_")) digits.erase(0, 3);
  if (digits.size() > 1 && digits.find('.') == std::string::npos) digits.insert(digits.size() - 1, ".");
  return digits;
}

}  // namespace

CLI::Option* Flags::text(const char* flag, const char* placeholder, const char* description,
                         const std::function<void(const std::string&)>& take) const {
  return command_->add_option_function<std::string>(flag, take, description)->type_name(placeholder);
}

CLI::Option* Flags::measure(const Measure& measure, const char* placeholder, const char* description,
                            std::optional<double>& value) const {
  return text(measure.flag, placeholder, description, [measure, notes = notes_, &value](const std::string& typed) {
    value = read_measure(measure, typed, *notes);
  });
}

CLI::Option* Flags::list(const char* flag, const char* description, std::vector<std::string>& values) const {
  return command_->add_option(flag, values, description)->delimiter(',')->allow_extra_args(false)->type_name("LIST");
}

void Flags::outputs(std::initializer_list<Format> formats, Destinations& destinations) const {
  for (const Format format : formats) {
    text(flag_of(format), "FILE", description_of(format), [format, &destinations](const std::string& typed) {
      destinations[format] = read_destination(format, typed);
    })->group(output_heading);
  }
}

void Flags::force(bool& forced) const {
  command_->add_flag("--force", forced, "Let an output replace an input or any saved result")->group(output_heading);
}

void Flags::work(std::optional<core::AskedMetric>& metric, core::Work& work) const {
  offer(text("--metric", "ID", "fp32, bf16, tensor.fp8, memory.copy, pcie.h2d...",
             [&metric](const std::string& typed) { metric = core::read_metric(typed); }),
        metric_words());
  auto* shape = text("--shape", "MxNxK", "A multiply, C[M,N] = A[M,K] B[N,K]'",
                     [&work](const std::string& typed) { work.shape = core::read_shape("--shape", typed); });
  command_->add_option("--batch", work.batch, "The number of such multiplies in one call")
      ->check(CLI::Range(1, 1 << 30).description(""))
      ->type_name("N");
  measure({"--flops", Dimension::operations, 1, 1e24, "give at least 1"}, "N",
          "The operations of one run of any kernel", work.flops)
      ->excludes(shape);
  auto* bytes = measure({"--bytes", Dimension::size, 1, 1e18, "give from 1 B to 1e18"}, "SIZE",
                        "The bytes that it reads and writes", work.bytes)
                    ->excludes(shape);
  measure({"--size", Dimension::size, 1, 1e15, "give from 1 B to 1e15"}, "SIZE",
          "The size of one buffer of a copy or a transfer", work.size)
      ->excludes(bytes);
}

void Flags::fail_on(std::vector<std::string>& words) const {
  one_of(
      list("--fail-on",
           "Exit with 1 on any of failed, impossible, suspect\n(the default three), limited, unknown; or none", words),
      {"failed", "impossible", "suspect", "limited", "unknown", "none"});
}

void Flags::board_facts(query::BoardFacts& facts) const {
  heading("A board that the catalog lacks");
  command_->add_option("--sms", facts.sms, "Its number of SMs (streaming multiprocessors)")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
  measure({"--boost-clock", Dimension::clock, clock_measure.least, clock_measure.most, clock_measure.help}, "MHZ",
          "Its rated SM clock", facts.boost_mhz);
  text("--capability", "X.Y", "Its compute capability",
       [&facts](const std::string& typed) { facts.capability = read_capability(typed); });
  measure({"--bus-bits", Dimension::count, 8, 65536, "give from 8 to 65536, as in 256"}, "N",
          "The width of its memory bus", facts.bus_bits);
  text("--memory-rate", "GBPS", "Its memory's data rate, in Gb/s per pin", [&facts](const std::string& typed) {
    const auto rate = core::parse_number<double>(typed.substr(0, typed.find_first_of(" Gg")));
    if (!(rate > 0.1 && rate < 100))
      throw core::BadInput(fmt::format("--memory-rate cannot be '{}'", typed),
                           "give Gb/s per pin, as in 21; it is twice the memory clock that nvidia-smi shows");
    facts.gbps_per_pin = rate;
  });
}

}  // namespace truepeak::cli
