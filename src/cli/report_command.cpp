#include "cli/report_command.hpp"

#include <fmt/format.h>

#include <variant>

#include "cli/compare_command.hpp"
#include "cli/console.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "core/subjects/watch/command_names.hpp"
#include "formats/json/comparison_json.hpp"
#include "formats/json/json.hpp"
#include "formats/json/saved_text.hpp"
#include "report/page/page.hpp"
#include "report/tables/sheet.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::cli {
namespace {

using SavedResult = std::variant<core::AnyRun, core::Explanation>;

SavedResult saved_result_in(const std::string& text) {
  if (formats::kind_of(text) == "explain") return formats::explanation_from_json(text);
  return formats::run_from_json(text);
}

// A live run needs no word on where and when it was made, but a saved one does.
std::string origin_of(const std::string& path, const SavedResult& result) {
  const std::string name = path == "-" ? input_name(path) : path;
  const auto* run = std::get_if<core::AnyRun>(&result);
  return report::wrap(run == nullptr ? name + ":"
                                     : fmt::format("{}: {} on {}, {}", name, id_of(kind_of(*run)),
                                                   info_of(*run).host.name, info_of(*run).time));
}

// Only a run holds the evidence to be explained again.
std::string json_again(const std::string& path, const std::string& saved, const SavedResult& result) {
  const auto* run = std::get_if<core::AnyRun>(&result);
  if (run == nullptr) return saved;
  std::string text = formats::to_json(*run);
  if (const auto lost = formats::keys_lost(saved, text); !lost.empty()) {
    print_warning(
        core::Error(fmt::format("--json leaves out these fields of {}: {}", input_name(path), fmt::join(lost, ", ")),
                    "another version of truepeak wrote it; keep it if you need them"));
  }
  return text;
}

// Each file is rendered as it is read, so that a damaged one is named before anything is written, and so that the
// evidence of only one is in memory.
class Rendition {
 public:
  Rendition(const Destinations& destinations, const ReportCommand& command)
      : destinations_(destinations), style_{use_colour(), command.verbose}, full_command_(command.full_command) {}

  void add(const std::string& path, const std::string& saved) {
    SavedResult result = saved_result_in(saved);
    if (wants(Format::json)) json_ = json_again(path, saved, result);
    // The file may hold the whole command line. Only JSON keeps that, being the record itself.
    auto* watch = std::get_if<core::WatchRun>(std::get_if<core::AnyRun>(&result));
    if (watch != nullptr && watch->command && !full_command_) watch->command = core::with_names_only(*watch->command);
    text_ += (text_.empty() ? "" : "\n") + origin_of(path, result) + "\n";
    std::visit(
        [&](const auto& each) {
          text_ += report::render(each, style_);
          if (wants(Format::html) || wants(Format::markdown)) pages_.push_back(report::page_of(each));
          if (wants(Format::csv) || wants(Format::prometheus)) sheets_.push_back(report::sheet_of(each));
        },
        result);
  }

  [[nodiscard]] bool write(const Output& output) const {
    return output.write([&] { return text_; }, {{Format::json, [&] { return json_; }},
                                                {Format::html, [&] { return report::to_html(pages_); }},
                                                {Format::markdown, [&] { return report::to_markdown(pages_); }},
                                                {Format::csv, [&] { return report::to_csv(sheets_); }},
                                                {Format::prometheus, [&] { return report::to_prometheus(sheets_); }}});
  }

 private:
  [[nodiscard]] bool wants(Format format) const { return destinations_.contains(format); }

  const Destinations& destinations_;
  report::Style style_;
  bool full_command_;
  std::string text_;
  std::string json_;
  std::vector<report::Page> pages_;
  std::vector<report::Sheet> sheets_;
};

}  // namespace

bool report_saved(const ReportCommand& command, const Options& options) {
  const Destinations& destinations = options.destinations;
  const Output output(options);
  if (command.files.empty())
    throw core::BadInput("there is nothing to report", "name a file that --json saved, or - for standard input");
  if (destinations.contains(Format::json) && command.files.size() > 1)
    throw core::BadInput(fmt::format("--json holds one result, but there are {} files", command.files.size()),
                         "give one at a time; the other formats take several");
  require_standard_input_once(command.files);

  Rendition rendition(destinations, command);
  std::optional<core::compare::Comparison> comparison;
  for (const std::string& path : command.files) {
    read_saved(path, [&](const std::string& text) {
      if (formats::kind_of(text) != "compare") return rendition.add(path, text);
      if (command.files.size() > 1)
        throw core::BadInput("a comparison is rendered on its own", "give it to another `truepeak report`");
      comparison = formats::comparison_from_json(text);
    });
  }
  return comparison ? write_comparison(*comparison, output, command.verbose) : rendition.write(output);
}

}  // namespace truepeak::cli
