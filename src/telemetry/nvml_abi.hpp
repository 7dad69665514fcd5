#pragma once

// The part of NVML's interface that we use. Toolkits often come without nvml.h, so it is declared here,
// and a test compares it with the real header.

#include <cstdint>

namespace truepeak::telemetry::nvml {

using Status = int;
using Handle = void*;

constexpr Status success = 0;
constexpr Status insufficient_size = 7;

constexpr int sm_clock = 1;
constexpr int memory_clock = 2;
constexpr int gpu_sensor = 0;
constexpr int corrected_errors = 0;
constexpr int uncorrected_errors = 1;
constexpr int since_driver_load = 0;

struct FieldValue {
  unsigned id;
  unsigned scope;
  long long timestamp;
  long long latency;
  int type;
  Status status;
  alignas(8) unsigned as_unsigned;
};
constexpr unsigned instant_power_field = 186;
constexpr int unsigned_type = 1;

// A versioned struct starts with its size and its version, here 1.
struct Margin {
  unsigned version = sizeof(Margin) | 1U << 24U;
  int celsius = 0;
};

struct Temperature {
  unsigned version = sizeof(Temperature) | 1U << 24U;
  int sensor = gpu_sensor;
  int celsius = 0;
};

}  // namespace truepeak::telemetry::nvml
