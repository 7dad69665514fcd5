#pragma once

#include <gtest/gtest.h>

#include "backends/cuda/context.hpp"
#include "backends/cuda/cuda_backend.hpp"

namespace truepeak::cuda {

class WithGpu : public testing::Test {
 protected:
  void SetUp() override {
    try {
      context = std::make_unique<Context>(list_gpus().front(), std::vector<int>{});
    } catch (const core::DeviceUnusable& error) {
      GTEST_SKIP() << "no GPU: " << error.what();
    }
  }

  void flip_a_bit(Address byte) {
    context->set_bytes(byte, static_cast<std::uint8_t>(context->download<std::uint8_t>(byte, 1).front() ^ 1U), 1);
  }

  std::unique_ptr<Context> context;
};

}  // namespace truepeak::cuda
