truepeak_box(formats
  SOURCES catalog_json.cpp document.cpp run_json.cpp
  USES core)
