#pragma once

// Connections between one user's processes on this machine. They need no disk, and leave nothing behind. Windows has
// none: there, nothing connects.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace truepeak::platform {

class LocalSocket {
 public:
  // Throws std::system_error.
  static LocalSocket listen_at(const std::string& name);
  // These two never wait.
  static std::optional<LocalSocket> connect_to(const std::string& name);
  [[nodiscard]] std::optional<LocalSocket> accept() const;

  // Until one of them has something to accept or to receive, or has been closed.
  static void wait_for(std::span<const LocalSocket* const> sockets, double seconds);

  LocalSocket(LocalSocket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  LocalSocket& operator=(LocalSocket&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~LocalSocket();

  // False if the other end is gone, or has taken nothing for `patience` seconds.
  [[nodiscard]] bool send(std::string_view bytes, double patience) const;
  // Appends some of what has come, without waiting. False once the other end is gone and all has been read.
  [[nodiscard]] bool receive(std::string& bytes) const;

  // Sends a signal to the process that connected, unless that is the one with this id.
  void signal_peer(int number, int except) const;

 private:
  explicit LocalSocket(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace truepeak::platform
