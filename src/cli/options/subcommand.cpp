#include "cli/options/subcommand.hpp"

#include <fmt/format.h>

#include "core/base/metric.hpp"
#include "core/base/text.hpp"
#include "report/tables/sheet.hpp"

namespace truepeak::cli {

// An option's text is only for the help's formatter, and ours prints the placeholder instead.
CLI::Option* offer(CLI::Option* option, const Words& words) {
  return option->option_text(fmt::format("{}", fmt::join(words, " ")));
}

CLI::Option* one_of(CLI::Option* option, const Words& words) {
  return offer(option, words)->transform(CLI::IsMember(words, CLI::ignore_case).description(""));
}

Words format_words() {
  Words words;
  for (const std::string& id : ids_as_words<core::Metric>()) {
    if (is_dense_arithmetic(core::from_id<core::Metric>(id).value()))
      words.push_back(core::in_group(id, "tensor") ? id.substr(id.find('.') + 1) : id);
  }
  core::remove_repeats(words);
  return words;
}

CLI::Option* Subcommand::text(const char* name, const char* placeholder, const char* description,
                              const Take& take) const {
  return parser_->add_option_function<std::string>(name, take, description)->type_name(placeholder);
}

CLI::Option* Subcommand::quantity(const Quantity& quantity, const char* placeholder, const char* description,
                                  std::optional<double>& value) const {
  return text(quantity.flag, placeholder, description,
              [quantity, options = options_, &value](const std::string& typed) {
                value = core::read_quantity(quantity.flag, typed, {quantity.dimension}, options->notes).value;
                if (!(value >= quantity.least && value <= quantity.most))
                  throw core::BadInput(fmt::format("{} cannot be '{}'", quantity.flag, typed), quantity.help);
              });
}

CLI::Option* Subcommand::list(const char* name, const char* description, Words& values) const {
  return option(name, "LIST", description, values)->delimiter(',')->allow_extra_args(false);
}

void Subcommand::fail_on(Words& verdicts) const {
  one_of(list("--fail-on",
              "Exit with status 1 if a result is any of these: failed, impossible, suspect, limited, unknown. The "
              "default is the first three; none turns this off",
              verdicts),
         {"failed", "impossible", "suspect", "limited", "unknown", "none"});
}

void Subcommand::outputs(std::initializer_list<Format> formats) const {
  heading("Output (give - as the file for standard output)");
  for (const Format format : formats) {
    text(flag_of(format), "FILE", description_of(format), [format, options = options_](const std::string& typed) {
      options->destinations[format] = read_destination(format, typed);
    });
  }
  flag("--force", "Allow an output to overwrite an input file or any saved result", options_->force);
}

void Subcommand::all_series() const {
  const std::string description = fmt::format(
      "Write every Prometheus series, and not only the {} most useful of each GPU", report::most_series_of_a_device);
  flag("--all-series", description.c_str(), options_->all_series)->needs(flag_of(Format::prometheus));
}

}  // namespace truepeak::cli
