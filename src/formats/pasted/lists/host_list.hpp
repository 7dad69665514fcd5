#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace truepeak::formats {

constexpr std::size_t most_hosts = 1'000'000;

// The names in an MPI host file or a list, which has one on each line or all on one line. Throws core::BadInput.
std::vector<std::string> read_host_list(std::string bytes);

}  // namespace truepeak::formats
