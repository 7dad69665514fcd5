truepeak_box(core
  SOURCES accounting.cpp board_names.cpp candidates.cpp catalog.cpp conditions.cpp device.cpp link.cpp peaks.cpp
          quantity.cpp result.cpp rules/clock.cpp rules/clock_setting.cpp rules/counted_clock.cpp rules/ecc.cpp
          rules/hardware_slowdown.cpp rules/link.cpp rules/memory_clock.cpp rules/power_cap.cpp
          rules/practical_ceiling.cpp rules/shared_device.cpp rules/thermal.cpp run.cpp shape.cpp statistics.cpp
          table.cpp text.cpp typical.cpp)

foreach(table boards rates typical)
  truepeak_embed(truepeak_core truepeak_${table}_tsv ${PROJECT_SOURCE_DIR}/data/${table}.tsv)
endforeach()
