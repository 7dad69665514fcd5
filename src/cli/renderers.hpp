#pragma once

#include <vector>

#include "cli/output.hpp"
#include "formats/json/json.hpp"
#include "report/page/page.hpp"
#include "report/tables/sheet.hpp"

namespace truepeak::cli {

// Every format of a run or an explanation, which must outlive them.
template <typename Result>
Renderers renderers_of(const Result& result) {
  return {{Format::json, [&] { return formats::to_json(result); }},
          {Format::html, [&] { return report::to_html(std::array{report::page_of(result)}); }},
          {Format::markdown, [&] { return report::to_markdown(std::array{report::page_of(result)}); }},
          {Format::csv, [&] { return report::to_csv(std::vector{report::sheet_of(result)}); }},
          {Format::prometheus, [&] { return report::to_prometheus(std::vector{report::sheet_of(result)}); }}};
}

}  // namespace truepeak::cli
