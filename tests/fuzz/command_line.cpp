#include <iterator>
#include <sstream>

#include "cli/options/options.hpp"
#include "core/catalog/board_names.hpp"
#include "fuzz/every_format.hpp"
#include "query/question.hpp"

namespace truepeak::fuzz {
namespace {

template <typename Answer>
void render_as_text_and_json(const Answer& answer) {
  require_safe_on_a_terminal(report::render(answer));
  formats::to_json(answer);
}

}  // namespace

// Every command is parsed, and those that touch no device and no file are answered.
void command_line(const std::string& bytes) {
  std::istringstream words(bytes.substr(0, bytes.find('\0')));  // no argument can hold that
  const auto command = cli::parse_options({std::istream_iterator<std::string>(words), {}}).command;
  if (const auto* explain = std::get_if<cli::ExplainCommand>(&command))
    render_in_every_format(query::explain(explain->question, {}));
  if (const auto* request = std::get_if<query::PredictRequest>(&command))
    render_as_text_and_json(query::predict(*request));
  if (const auto* spec = std::get_if<cli::SpecCommand>(&command); spec != nullptr && spec->name)
    render_as_text_and_json(core::specification_of(core::find_board(*spec->name), spec->clock_mhz));
}

}  // namespace truepeak::fuzz
