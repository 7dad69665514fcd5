#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>
#include <vector>

#include "platform/local_socket.hpp"

namespace truepeak::platform {
namespace {

constexpr int socket_flags = SOCK_CLOEXEC | SOCK_NONBLOCK;

// A name that starts with a zero is not a file's, and goes when its socket is closed.
int call_with_address(int (*call)(int, const sockaddr*, socklen_t), int descriptor, const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return call(descriptor, reinterpret_cast<const sockaddr*>(&address),
              static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length));
}

// Such a name has no permissions, so each end checks who the other is.
std::optional<pid_t> peer_of_this_user(int descriptor) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid()) return std::nullopt;
  return peer.pid;
}

int in_milliseconds(double seconds) { return static_cast<int>(1000 * seconds); }

}  // namespace

LocalSocket LocalSocket::listen_at(const std::string& name) {
  LocalSocket listener(socket(AF_UNIX, SOCK_STREAM | socket_flags, 0));
  if (listener.descriptor_ < 0 || call_with_address(bind, listener.descriptor_, name) != 0 ||
      listen(listener.descriptor_, SOMAXCONN) != 0)
    throw std::system_error(errno, std::generic_category());
  return listener;
}

std::optional<LocalSocket> LocalSocket::connect_to(const std::string& name) {
  LocalSocket line(socket(AF_UNIX, SOCK_STREAM | socket_flags, 0));
  if (line.descriptor_ < 0 || call_with_address(connect, line.descriptor_, name) != 0 ||
      !peer_of_this_user(line.descriptor_))
    return std::nullopt;
  return line;
}

std::optional<LocalSocket> LocalSocket::accept() const {
  LocalSocket line(accept4(descriptor_, nullptr, nullptr, socket_flags));
  if (line.descriptor_ < 0 || !peer_of_this_user(line.descriptor_)) return std::nullopt;
  return line;
}

void LocalSocket::wait_for(std::span<const LocalSocket* const> sockets, double seconds) {
  std::vector<pollfd> watched;
  for (const LocalSocket* each : sockets) watched.push_back({each->descriptor_, POLLIN});
  poll(watched.data(), watched.size(), in_milliseconds(seconds));
}

LocalSocket::~LocalSocket() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool LocalSocket::send(std::string_view bytes, double patience) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(sent));
      continue;
    }
    pollfd watched{descriptor_, POLLOUT};
    if ((errno != EAGAIN && errno != EINTR) || poll(&watched, 1, in_milliseconds(patience)) == 0) return false;
  }
  return true;
}

bool LocalSocket::receive(std::string& bytes) const {
  char block[1U << 16U];
  const ssize_t size = recv(descriptor_, block, sizeof block, 0);
  if (size > 0) bytes.append(block, static_cast<std::size_t>(size));
  return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

// A process in another namespace has the number 0 here, which would stand for our whole group.
void LocalSocket::signal_peer(int number, int except) const {
  if (const pid_t peer = peer_of_this_user(descriptor_).value_or(0); peer > 0 && peer != except) kill(peer, number);
}

}  // namespace truepeak::platform
