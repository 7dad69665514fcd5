#include "recorder/messages/messages.hpp"

#include <cstring>

namespace truepeak::recorder {
namespace {

struct Heading {
  Subject subject;
  std::uint32_t size;
};

}  // namespace

void append_message(std::string& stream, Subject subject, std::string_view body, std::string_view text) {
  const Heading heading{subject, static_cast<std::uint32_t>(body.size() + text.size())};
  stream.append(reinterpret_cast<const char*>(&heading), sizeof heading).append(body).append(text);
}

std::optional<Message> take_message(std::string_view& stream) {
  Heading heading{};
  if (stream.size() < sizeof heading) return std::nullopt;
  std::memcpy(&heading, stream.data(), sizeof heading);
  if (stream.size() - sizeof heading < heading.size) return std::nullopt;
  const Message message{heading.subject, stream.substr(sizeof heading, heading.size)};
  stream.remove_prefix(sizeof heading + heading.size);
  return message;
}

}  // namespace truepeak::recorder
