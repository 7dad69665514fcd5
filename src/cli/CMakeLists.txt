truepeak_box(cli
  SOURCES console.cpp options.cpp
  USES app formats report platform)

add_executable(truepeak main.cpp)
target_link_libraries(truepeak PRIVATE truepeak_cli)
# The run path lets the program find the cuBLASLt of the toolkit that built it.
set_target_properties(truepeak PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  BUILD_RPATH "${TRUEPEAK_CUDA_LIBRARY_DIR}")
install(TARGETS truepeak)
