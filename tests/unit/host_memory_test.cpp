
#include <gtest/gtest.h>

#include "measure/workload.hpp"

namespace truepeak::measure {

TEST(FreeOnGpu, TheCacheOfFilesIsFreeOnlyOnAnIntegratedGpu) {
  constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30U;
  // A GB10 and an Orin Nano, after large files were read.
  EXPECT_EQ(free_on_gpu(gibibyte, true, 110 * gibibyte), 110 * gibibyte);
  EXPECT_EQ(free_on_gpu(gibibyte / 4, true, 6 * gibibyte), 6 * gibibyte);
  EXPECT_EQ(free_on_gpu(gibibyte, true, std::nullopt), gibibyte);
  EXPECT_EQ(free_on_gpu(gibibyte, false, 110 * gibibyte), gibibyte);
}

}  // namespace truepeak::measure
