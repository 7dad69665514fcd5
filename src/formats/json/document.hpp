#pragma once

// What the documents have in common.

#include <span>
#include <string>

#include "core/evidence/pasted.hpp"
#include "formats/json/fields.hpp"

namespace truepeak::formats {

constexpr int schema_version = 1;

Json new_document(const char* kind);
// Throws BadInput unless truepeak wrote it, in a schema that this version reads.
Json read_document(std::string_view text);

Json board_json(const core::Board& board);
// The device's own facts, with the board that they were matched to.
Json device_json(const core::Device& device);

// For a result that is not explained again. Throws BadInput.
core::Ledger read_saved_ledger(const Json& json);

// `indent` -1 gives one line.
std::string to_text(const Json& document, int indent);

// Appends the array of docs/schema/readings.json. It is written straight into the text, because a day's log would take
// seconds and gigabytes as a tree of JSON values.
void append_readings_json(std::string& json, std::span<const core::Pasted> pasted);

}  // namespace truepeak::formats
