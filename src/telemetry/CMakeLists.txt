if(NOT TRUEPEAK_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX /nvml/[^/]+$)
  add_library(${target} STATIC ${sources})
  return()
endif()

list(FILTER sources EXCLUDE REGEX /no_nvml.cpp$)
add_library(${target} STATIC ${sources})
target_include_directories(${target} SYSTEM PRIVATE ${NVML_INCLUDE_DIR})
# Old drivers have only the functions that newer headers deprecate.
target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
