truepeak_box(telemetry
  SOURCES nvml.cpp pci.cpp
  USES measure platform)
