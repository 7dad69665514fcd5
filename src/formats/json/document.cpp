#include "formats/json/document.hpp"

#include <fmt/core.h>

#include "core/base/version.hpp"
#include "formats/json/saved_text.hpp"

namespace truepeak::formats {

Json new_document(const char* kind) { return {{"schema", schema_version}, {"kind", kind}, {"version", core::version}}; }

Json read_document(std::string_view text) {
  Json document = parse_saved(text);
  if (!document.contains("schema") || !document.contains("kind"))
    throw core::BadInput("it is JSON, but no result of truepeak", "give a file that truepeak's --json wrote");
  if (const int schema = taken<int>(document, "schema"); schema != schema_version) {
    throw core::BadInput(fmt::format("it has schema {}, and this version reads schema {}", schema, schema_version),
                         "use the truepeak that wrote it, or a later one");
  }
  return document;
}

Json board_json(const core::Board& board) {
  Json json = board;
  if (!board.driver_names.empty()) json["driver_names"] = board.driver_names;
  if (!board.rates.capability.empty()) json["capability"] = board.rates.capability;
  if (!board.memory_type.empty()) json["memory_type"] = board.memory_type;
  if (!board.rates.source.empty()) json["rates_source"] = board.rates.source;
  return json;
}

Json device_json(const core::Device& device) {
  Json json = device;
  json["board"] = board_json(core::identify(device));
  return json;
}

// Steps make sense only as a whole chain, but the verdict and the advice stand without them.
core::Ledger read_saved_ledger(const Json& json) {
  core::Ledger ledger{.unit = taken<core::Unit>(json, "unit"),
                      .verdict = taken_or(json, "verdict", core::Verdict::unknown),
                      .advice = taken<std::vector<std::string>>(json, "advice")};
  take(json, "healthy_from", ledger.healthy_from);
  take(json, "command", ledger.command);
  try {
    ledger.steps = taken<std::vector<core::Step>>(json, "steps");
    ledger.candidates = taken<std::vector<core::Candidate>>(json, "candidates");
  } catch (const UnknownId& unknown) {
    ledger.advice.push_back(fmt::format("A part of the ledger is left out: {}.", unknown.what()));
  }
  return ledger;
}

std::string to_text(const Json& document, int indent) {
  return document.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace truepeak::formats
