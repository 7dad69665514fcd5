#include "formats/pasted/lists/lists.hpp"

#include "fuzz/targets.hpp"

namespace truepeak::fuzz {

void host_list(const std::string& bytes) {
  const std::vector<std::string> hosts = formats::read_host_list(bytes);
  require(!hosts.empty() && hosts.size() <= formats::most_hosts, "a list has hosts, and not too many");
  for (const std::string& host : hosts) require(!host.empty(), "a host has a name");
}

}  // namespace truepeak::fuzz
