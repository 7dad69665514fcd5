if(WIN32)
  list(FILTER sources EXCLUDE REGEX _posix.cpp$)
else()
  list(FILTER sources EXCLUDE REGEX _windows.cpp$)
endif()
add_library(${target} STATIC ${sources})
target_link_libraries(${target} PRIVATE truepeak_zlib $<$<PLATFORM_ID:Windows>:powrprof>)
# Apart from the rest, so that only what reads such files links zlib.
set_source_files_properties(gzip_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
