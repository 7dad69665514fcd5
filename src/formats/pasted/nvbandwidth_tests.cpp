#include "formats/pasted/nvbandwidth_tests.hpp"

#include <fmt/core.h>

#include <string>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

constexpr std::pair<std::string_view, core::Metric> plain_copies[] = {
    {"host_to_device_memcpy_ce", core::Metric::pcie_h2d}, {"host_to_device_memcpy_sm", core::Metric::pcie_h2d},
    {"device_to_host_memcpy_ce", core::Metric::pcie_d2h}, {"device_to_host_memcpy_sm", core::Metric::pcie_d2h},
    {"device_local_copy", core::Metric::memory_copy},
};

std::optional<core::Metric> metric_of_title(std::string_view title) {
  if (contains(title, "local gpu")) return core::Metric::memory_copy;
  if (contains(title, "cpu(row) -> ")) return core::Metric::pcie_h2d;
  return contains(title, "cpu(row) <- ") ? std::optional(core::Metric::pcie_d2h) : std::nullopt;
}

}  // namespace

core::Transfer transfer_of_matrix(std::string_view test, std::string_view printed_title) {
  const std::string title = core::lower_case(printed_title);
  core::Transfer transfer{.test = std::string(test.empty() ? printed_title : test),
                          .metric = test.empty() ? metric_of_title(title) : look_up(plain_copies, test),
                          .by_copy_engine = !contains(title, " sm ")};
  if (contains(title, "cpu(row)")) transfer.host_memory = core::HostMemory::pinned;
  // Its local copy is the buffer's size over the time.
  transfer.counted_once = transfer.metric == core::Metric::memory_copy;
  // A test in both directions has a matrix for each, and one for their total.
  const std::string_view part = first_word(after(title, "gpu(column) "));
  if (!test.empty() && contains(title, "<->") && part != "bandwidth") transfer.test += fmt::format(" {}", part);
  return transfer;
}

}  // namespace truepeak::formats::paste
