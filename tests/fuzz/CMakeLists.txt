# Nothing here is part of the usual build. scripts/fuzz builds each fuzz_<target>.
set(targets command_line gguf_header host_list matrix_market model_config pasted_output pytorch_trace saved_result
            shape_list typed_values)
list(TRANSFORM targets APPEND .cpp OUTPUT_VARIABLE sources)

function(truepeak_fuzz_sources name target)
  target_include_directories(${name} PRIVATE ..)
  target_compile_definitions(${name} PRIVATE FUZZ_TARGET=${target})
  target_link_libraries(${name} PRIVATE truepeak_cli)
endfunction()

# Only so that clang-tidy reads them all, as one file.
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${sources} entry.cpp json_mutator.cpp)
set_target_properties(fuzz_sources PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
truepeak_fuzz_sources(fuzz_sources host_list)

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  foreach(target ${targets})
    add_executable(fuzz_${target} EXCLUDE_FROM_ALL ${target}.cpp entry.cpp)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
    truepeak_fuzz_sources(fuzz_${target} ${target})
  endforeach()
  target_sources(fuzz_saved_result PRIVATE json_mutator.cpp)
endif()
