# What the tests of `profile -- COMMAND` run in the place of CUPTI, and of the part of PyTorch that is linked with it.
add_library(scripted_cupti SHARED cupti.cpp)
set_target_properties(scripted_cupti PROPERTIES OUTPUT_NAME cupti SOVERSION 13)
target_include_directories(scripted_cupti PUBLIC ${PROJECT_SOURCE_DIR}/src)

add_library(scripted_profiler MODULE profiler.cpp)
set_target_properties(scripted_profiler PROPERTIES OUTPUT_NAME torch_python)
target_link_libraries(scripted_profiler PRIVATE scripted_cupti)
# Its calls are then bound before the recorder is loaded, in memory that is read-only.
target_link_options(scripted_profiler PRIVATE LINKER:-z,relro,-z,now)
