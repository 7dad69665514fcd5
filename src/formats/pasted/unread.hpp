#pragma once

// Input that is not read. Each error says what it is, and what to give instead.

#include <optional>
#include <string>

#include "core/base/errors.hpp"
#include "formats/pasted/line.hpp"

namespace truepeak::formats::paste {

// Archives, images, profilers' reports, other binary data, traces and saved results. Throws core::BadInput.
void refuse_other_files(std::string_view bytes);

// How well a line shows what it is. The surest symptom in a text is the one reported.
enum class Certainty { none, guess, json, named };

// Looks through the lines that no reader claimed, for a tool's failure or for output that cannot be read.
class Unread {
 public:
  void add(const Line& line);

  // Why nothing was read.
  [[nodiscard]] core::BadInput error() const;
  // What was passed over, if it was more than prose.
  [[nodiscard]] std::optional<std::string> note() const;

 private:
  bool any_text_ = false;
  Certainty certainty_ = Certainty::none;
  std::string fault_;
  std::string help_;
};

}  // namespace truepeak::formats::paste
