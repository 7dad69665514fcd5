#pragma once

// What both readers say about a file.

#include <string>
#include <string_view>

#include "core/base/text.hpp"

namespace truepeak::formats::model {

using core::add_sentence;
using core::contains;

inline constexpr const char* give_a_model_file = "give the config.json or the GGUF file of a model that generates text";

inline constexpr const char* sparse_attention_note =
    "Its sparse attention is not modelled, so the figures for long contexts are rough.";

// Short and printable ASCII, for a name or a key that comes from a file.
std::string plain_text(std::string_view text);

// Tools save a name on the Hub, or the folder that they loaded the model from. Empty if it names no model.
std::string model_name_in(std::string path);

// Throws BadInput if a file that starts so is empty, or is what a failed download leaves.
void refuse_failed_download(std::string_view start);

}  // namespace truepeak::formats::model
