cmake_minimum_required(VERSION 3.22)

set(TRUEPEAK_PORTABLE OFF CACHE STRING "Build for other machines, with tools of our own: see cmake/portable.cmake")
if(TRUEPEAK_PORTABLE)
  include(cmake/portable.cmake)
endif()

file(STRINGS src/core/base/version.hpp version_line REGEX "version = ")
string(REGEX MATCH "[0-9]+\\.[0-9.]+" version "${version_line}")
project(truepeak VERSION ${version} LANGUAGES CXX)

option(TRUEPEAK_TESTS "Build the tests" OFF)
option(TRUEPEAK_SCRIPTED_DRIVER "Build the tests' stand-in for NVIDIA's driver, even without the tests" OFF)
option(TRUEPEAK_UNITY "Compile each box as one file, which is several times quicker" ON)
option(TRUEPEAK_CUDA "Build the GPU back end if there is a CUDA toolkit" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Designated initialisers leave out the fields that keep their defaults.
add_compile_options(-Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Werror -Wno-missing-field-initializers)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # This one misfires on copies of an empty std::optional, in other places with each version of the compiler.
  add_compile_options(-Wno-maybe-uninitialized)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # These misfire inside fmt 9, which Ubuntu 24.04 pairs with this compiler.
  add_compile_options(-Wno-array-bounds -Wno-stringop-overflow)
endif()

include(cmake/embed.cmake)
include(cmake/libraries.cmake)
include(cmake/cuda.cmake)

add_subdirectory(src)
include(cmake/package.cmake)

if(TRUEPEAK_HAS_CUDA AND (TRUEPEAK_TESTS OR TRUEPEAK_SCRIPTED_DRIVER))
  add_subdirectory(tests/scripted)
  if(NOT WIN32)
    add_subdirectory(tests/recorded)
  endif()
endif()
if(TRUEPEAK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
