#include <system_error>

#include "platform/local_socket.hpp"

namespace truepeak::platform {

LocalSocket LocalSocket::listen_at(const std::string& /*name*/) {
  throw std::system_error(std::make_error_code(std::errc::function_not_supported));
}

std::optional<LocalSocket> LocalSocket::connect_to(const std::string& /*name*/) { return std::nullopt; }
std::optional<LocalSocket> LocalSocket::accept() const { return std::nullopt; }
void LocalSocket::wait_for(std::span<const LocalSocket* const> /*sockets*/, double /*seconds*/) {}
LocalSocket::~LocalSocket() = default;
bool LocalSocket::send(std::string_view /*bytes*/, double /*patience*/) const { return false; }
bool LocalSocket::receive(std::string& /*bytes*/) const { return false; }
void LocalSocket::signal_peer(int /*number*/, int /*except*/) const {}

}  // namespace truepeak::platform
