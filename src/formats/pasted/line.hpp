#pragma once

// The lines of a paste, less what terminals, forums and chats add to them.

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "core/base/errors.hpp"

namespace truepeak::formats::paste {

inline constexpr const char* paste_it_unchanged = "Paste the output again as the tool printed it, or delete that line.";
inline constexpr const char* ends_in_a_value = "The text ends in a value with no line break, so it may be cut short.";

// Never blank. Its views last until the next line is read.
struct Line {
  std::string_view raw;      // with its own spacing, which separates the cells of some CSV
  std::string_view printed;  // with one space between words, and no Markdown emphasis
  std::string_view text;     // `printed` in lower case
  std::size_t number = 0;
  bool ended = true;  // by a line break; otherwise its last value may have lost digits

  // Restores the case of a part of `text`. Any other view comes back as it is.
  [[nodiscard]] std::string_view as_printed(std::string_view part) const;
  // "line 7: the SM clock 'nan' is not a number"
  [[nodiscard]] std::string fault(std::string_view subject, std::string_view value, std::string_view problem) const;
  // Throws core::BadInput with that fault.
  [[noreturn]] void refuse(std::string_view subject, std::string_view value, std::string_view problem,
                           const char* help = paste_it_unchanged) const;
};

// A line that stops short. That is a fault in the middle of a tool's output, and only worth a note at its end.
class CutOff : public core::BadInput {
 public:
  explicit CutOff(const Line& line);
};

// Throws core::BadInput if the text has too many `things`.
void require_at_most(std::size_t count, std::size_t most, const char* things, const char* help = "Give a part of it.");

void for_each_line(std::string text, const std::function<void(const Line&)>& visit);

}  // namespace truepeak::formats::paste
