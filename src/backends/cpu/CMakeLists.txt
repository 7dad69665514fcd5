list(FILTER sources EXCLUDE REGEX /kernels.cpp$)
add_library(${target} STATIC ${sources})

# The kernels are compiled once for each instruction set, and optimised in every kind of build.
function(add_cpu_kernels name)
  add_library(truepeak_${name} OBJECT kernels.cpp)
  target_include_directories(truepeak_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(truepeak_${name} PRIVATE TRUEPEAK_KERNELS=${name})
  target_compile_options(truepeak_${name} PRIVATE -O2 -ffp-contract=fast ${ARGN})
  target_sources(truepeak_backends_cpu PRIVATE $<TARGET_OBJECTS:truepeak_${name}>)
endfunction()

add_cpu_kernels(baseline_kernels)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_cpu_kernels(avx2_kernels -mavx2 -mfma)
  add_cpu_kernels(avx512_kernels -mavx512f)
endif()
