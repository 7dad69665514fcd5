#include "formats/matrix_market/lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/base/errors.hpp"
#include "core/base/quantity.hpp"

namespace truepeak::formats::mtx {

std::string excerpt(std::string_view text) {
  constexpr std::size_t most_shown = 80;
  std::string shown;
  for (const char letter : text.substr(0, most_shown)) {
    if (letter >= ' ' && letter <= '~') {
      shown += letter;
    } else {
      shown += letter == '\t' ? " " : fmt::format("\\x{:02X}", static_cast<unsigned char>(letter));
    }
  }
  return fmt::format("'{}{}'", shown, text.size() > most_shown ? "..." : "");
}

Lines::Lines(ByteSource source) : source_(std::move(source)) { refill(); }

bool Lines::advance() {
  std::size_t length = ahead_.find('\n');
  while (length == std::string_view::npos && ahead_.size() <= longest_line) {
    const std::size_t searched = ahead_.size();
    if (!refill()) break;
    length = ahead_.find('\n', searched);
  }
  text_ = ahead_.substr(0, length);
  if (ahead_.empty()) return false;
  ahead_.remove_prefix(std::min(text_.size() + 1, ahead_.size()));
  ++number_;
  if (text_.size() > longest_line) refuse("the line is longer than " + core::format_bytes(longest_line));
  return true;
}

void Lines::refuse(std::string_view fault, std::string help) const {
  throw core::BadInput(fmt::format("line {}: {}{}", number_, fault, text_.empty() ? "" : ", in " + excerpt(text_)),
                       std::move(help));
}

bool Lines::refill() {
  std::string block = source_();
  buffer_.erase(0, buffer_.size() - ahead_.size());
  buffer_.append(block, 0, unify_line_ends(block));
  ahead_ = buffer_;
  return !block.empty();
}

std::size_t Lines::unify_line_ends(std::span<char> block) {
  if (!after_return_ && std::memchr(block.data(), '\r', block.size()) == nullptr) return block.size();
  std::size_t kept = 0;
  bool after_return = after_return_;
  for (const char letter : block) {
    if (letter != '\n' || !after_return) block[kept++] = letter == '\r' ? '\n' : letter;
    after_return = letter == '\r';
  }
  after_return_ = after_return;
  return kept;
}

}  // namespace truepeak::formats::mtx
