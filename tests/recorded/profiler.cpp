// A client of CUPTI that counts kernels. Like PyTorch's profiler, it subscribes once and for good.

#include <cstdlib>

#include "scripted_cupti.hpp"

namespace {

int kernels = 0;

void give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = 1 << 20;
  *buffer = new std::uint8_t[*size];
  *most_records = 0;
}

void count_kernels(void* /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
                   std::size_t filled) {
  for (const cupti::Kind* record = nullptr; cuptiActivityGetNextRecord(buffer, filled, &record) == cupti::success;)
    ++kernels;
  delete[] buffer;
}

}  // namespace

extern "C" int profiler_start() {
  static const cupti::Result subscribed = [] {
    cupti::Subscriber subscriber = nullptr;
    return cuptiSubscribe(
        &subscriber, [](void*, cupti::Domain, std::uint32_t, const void*) {}, nullptr);
  }();
  if (subscribed != cupti::success) return subscribed;
  kernels = 0;
  cuptiActivityRegisterCallbacks(give_buffer, count_kernels);
  return cuptiActivityEnable(cupti::Kind::kernel);
}

extern "C" int profiler_stop() {
  cuptiActivityDisable(cupti::Kind::kernel);
  cuptiActivityFlushAll(cupti::flush_incomplete_too);
  return kernels;
}
