#pragma once

#include "recorder/library/cupti_interface.hpp"

namespace cupti = truepeak::recorder::cupti;

extern "C" {
cupti::Result cuptiSubscribe(cupti::Subscriber* subscriber, cupti::Callback callback, void* data);
cupti::Result cuptiActivityRegisterCallbacks(cupti::BufferWanted wanted, cupti::BufferFilled filled);
cupti::Result cuptiActivityEnable(cupti::Kind kind);
cupti::Result cuptiActivityDisable(cupti::Kind kind);
cupti::Result cuptiActivityFlushAll(std::uint32_t flags);
cupti::Result cuptiActivityGetNextRecord(const std::uint8_t* buffer, std::size_t filled, const cupti::Kind** record);
}
