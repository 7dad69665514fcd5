# The tests that need a device skip, and say so, without one.
add_executable(raytrace_tests device_test.cpp reference_test.cpp)
set_target_properties(raytrace_tests PROPERTIES UNITY_BUILD ${TRUEPEAK_UNITY})
target_compile_options(raytrace_tests PRIVATE -O0)
target_link_libraries(raytrace_tests PRIVATE truepeak_backends_vulkan GTest::gmock GTest::gtest_main)
add_test(NAME raytrace_tests COMMAND raytrace_tests --gtest_brief=1)

set(lavapipe ${PROJECT_SOURCE_DIR}/.deps/lavapipe)
file(GLOB lavapipe_manifest ${lavapipe}/share/vulkan/icd.d/lvp_icd*.json)
if(lavapipe_manifest)
  set(environment
      LD_LIBRARY_PATH=${lavapipe}/lib # for its loader, and a libstdc++ that is new enough
      VK_DRIVER_FILES=${lavapipe_manifest}
      VK_LAYER_PATH=${lavapipe}/share/vulkan/explicit_layer.d
      VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
      VK_LAYER_VALIDATE_SYNC=1
      VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC=1
      # For LeakSanitizer, which takes what an unloaded driver held for a leak.
      VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=1)
  add_test(NAME raytrace_on_lavapipe COMMAND raytrace_tests --gtest_brief=1 --gtest_filter=OnDevice.*)
  set_tests_properties(raytrace_on_lavapipe PROPERTIES ENVIRONMENT "${environment}"
                       FAIL_REGULAR_EXPRESSION "Validation (Error|Warning);SKIPPED")
endif()
