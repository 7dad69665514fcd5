# Apart from the other tests, because it needs no test framework and so builds for every target.
file(GLOB driver_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER driver_sources EXCLUDE REGEX "nvtx_injection.cpp$")
add_library(scripted_driver MODULE ${driver_sources})
set_target_properties(scripted_driver PROPERTIES UNITY_BUILD ${TRUEPEAK_UNITY} UNITY_BUILD_BATCH_SIZE 0
                                                 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(scripted_driver PRIVATE -O0 $<$<PLATFORM_ID:Windows>:-Wa,-mbig-obj>)
# On Windows nvml.h would declare as imported the functions that are defined here.
target_compile_definitions(scripted_driver PRIVATE NVML_STATIC_IMPORT)
target_include_directories(scripted_driver PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(scripted_driver SYSTEM PRIVATE ${NVML_INCLUDE_DIR})
target_link_libraries(scripted_driver PRIVATE truepeak_backends_cuda truepeak_cuda_headers)
