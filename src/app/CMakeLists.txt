truepeak_box(app
  SOURCES checkup.cpp devices.cpp run.cpp selection.cpp station.cpp survey.cpp
  USES cpu cuda telemetry)
