find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)

# A program of the tests in one folder, which links one box and all that it uses.
function(truepeak_test_program folder box)
  set(name ${folder}_tests)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${TRUEPEAK_UNITY} UNITY_BUILD_BATCH_SIZE 7)
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE RECORDINGS="${CMAKE_CURRENT_SOURCE_DIR}/recordings"
                                             PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${box} GTest::gmock GTest::gtest_main ${RAPIDCHECK_LIBRARY})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=300")
endfunction()

truepeak_test_program(core truepeak_query)
truepeak_test_program(unit truepeak_cli)

add_subdirectory(fuzz)

add_executable(simulate_fleet fleet/simulate_fleet.cpp)
target_compile_options(simulate_fleet PRIVATE -O0)
target_link_libraries(simulate_fleet PRIVATE truepeak_formats_json truepeak_platform)

# What bench/llm/fit.py runs.
add_executable(evaluate_engines ../bench/llm/evaluate.cpp)
target_link_libraries(evaluate_engines PRIVATE truepeak_cli)

# What tests/system runs.
add_custom_target(system_test_programs DEPENDS truepeak simulate_fleet)
if(TARGET truepeak_shared_files)
  add_dependencies(system_test_programs truepeak_shared_files)
endif()

if(TRUEPEAK_HAS_CUDA)
  # These skip, and say so, without a GPU.
  truepeak_test_program(gpu truepeak_cli)
  target_link_libraries(gpu_tests PRIVATE truepeak_cuda_headers)

  add_executable(kernel_work gpu/kernel_work.cpp)
  target_link_libraries(kernel_work PRIVATE truepeak_backends_cuda truepeak_cuda_headers)

  # The stand-ins of a build without a toolkit. If one lacks a function, the real code comes in, and the two clash.
  file(GLOB telemetry_without_nvml CONFIGURE_DEPENDS ../src/telemetry/*.cpp)
  add_executable(truepeak_without_cuda ../src/main.cpp ../src/backends/cuda/no_toolkit.cpp ${telemetry_without_nvml})
  set_target_properties(truepeak_without_cuda PROPERTIES UNITY_BUILD ${TRUEPEAK_UNITY})
  target_link_libraries(truepeak_without_cuda PRIVATE truepeak_cli)

  add_library(nvtx_injection MODULE scripted/nvtx_injection.cpp)
  target_link_libraries(nvtx_injection PRIVATE truepeak_cuda_headers)
  add_dependencies(system_test_programs scripted_driver scripted_profiler nvtx_injection truepeak_without_cuda)
endif()

get_property(has_vulkan GLOBAL PROPERTY TRUEPEAK_HAS_VULKAN)
if(has_vulkan)
  add_subdirectory(raytrace)
endif()
