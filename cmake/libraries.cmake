# The header-only libraries, as the target truepeak_libraries. They are reached through links in the build
# folder, because a cross-compiler must not see the rest of the host's include folder.
find_package(Threads REQUIRED)
set(linked_headers ${PROJECT_BINARY_DIR}/third_party)
file(MAKE_DIRECTORY ${linked_headers})

foreach(header CLI/CLI.hpp fmt/core.h nlohmann/json.hpp rapidjson/reader.h utf8/checked.h)
  cmake_path(GET header PARENT_PATH folder)
  find_path(${folder}_INCLUDE_DIR ${header} PATHS /usr/include /usr/local/include NO_CMAKE_FIND_ROOT_PATH)
  if(NOT ${folder}_INCLUDE_DIR)
    message(FATAL_ERROR "${header} is missing; scripts/build installs it")
  endif()
  file(CREATE_LINK ${${folder}_INCLUDE_DIR}/${folder} ${linked_headers}/${folder} SYMBOLIC)
endforeach()

add_library(truepeak_libraries INTERFACE)
target_include_directories(truepeak_libraries SYSTEM INTERFACE ${linked_headers})
target_compile_definitions(truepeak_libraries INTERFACE FMT_HEADER_ONLY $<$<PLATFORM_ID:Windows>:NOMINMAX WIN32_LEAN_AND_MEAN>)
target_link_libraries(truepeak_libraries INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

# zlib is linked statically where it can be, so that the program needs nothing but the driver.
add_library(truepeak_zlib INTERFACE)
if(CMAKE_CROSSCOMPILING AND NOT ZLIB_LIBRARY)
  # A cross-compiler finds its own copy, where CMake would find the host's.
  target_link_libraries(truepeak_zlib INTERFACE z)
else()
  find_library(ZLIB_LIBRARY NAMES libz.a z)
  find_package(ZLIB REQUIRED)
  target_link_libraries(truepeak_zlib INTERFACE ZLIB::ZLIB)
endif()
