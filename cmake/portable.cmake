# Chooses the tools for a program that runs on other machines than this one, and installs them under .deps without
# root. TRUEPEAK_PORTABLE names the target: x86_64, aarch64, windows, or native for this machine's. It comes before
# project(), which settles the compiler.
cmake_host_system_information(RESULT host_system QUERY OS_NAME)
cmake_host_system_information(RESULT host_processor QUERY OS_PLATFORM)
if(NOT host_system STREQUAL Linux OR NOT host_processor MATCHES "^(x86_64|aarch64)$")
  message(FATAL_ERROR "truepeak is built on Linux, for x86-64 or Arm. On Windows, install its wheel or its zip.")
endif()
set(processor ${TRUEPEAK_PORTABLE})
if(TRUEPEAK_PORTABLE MATCHES "^(native|windows)$")
  set(processor ${host_processor})
endif()

set(tools ${CMAKE_SOURCE_DIR}/.deps/portable)
find_program(Python_EXECUTABLE python3 HINTS ${CMAKE_SOURCE_DIR}/.deps/python/bin REQUIRED)
execute_process(COMMAND ${Python_EXECUTABLE} ${CMAKE_SOURCE_DIR}/scripts/install_portable_tools.py ${tools} ${processor}
                RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "The compilers could not be installed from conda-forge. To build with this machine's own, pass "
                      "-DTRUEPEAK_PORTABLE=OFF to CMake, or -Ccmake.define.TRUEPEAK_PORTABLE=OFF to pip.")
endif()

list(PREPEND CMAKE_PREFIX_PATH ${tools}/host)
set(host_compiler ${tools}/host/bin/${host_processor}-conda-linux-gnu-g++)
set(TRUEPEAK_NVCC_FLAGS -ccbin ${host_compiler})
set(TRUEPEAK_LICENSES ${tools}/host/licenses)
# The libraries' assertions name their files, and a package must not hold the folder that it was built in.
add_compile_options(-fmacro-prefix-map=${CMAKE_SOURCE_DIR}/=)

if(TRUEPEAK_PORTABLE STREQUAL windows)
  set(CMAKE_TOOLCHAIN_FILE ${CMAKE_CURRENT_LIST_DIR}/mingw.cmake)
  add_link_options(-s)
  return()
endif()

set(CMAKE_CXX_COMPILER ${host_compiler})
set(zlib_root ${tools}/host)
if(NOT processor STREQUAL host_processor)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${processor})
  set(CMAKE_CXX_COMPILER ${tools}/cross/bin/${processor}-conda-linux-gnu-g++)
  set(zlib_root ${tools}/target)
endif()
set(ZLIB_LIBRARY ${zlib_root}/lib/libz.a)
set(ZLIB_INCLUDE_DIR ${zlib_root}/include)

# conda-forge's compilers put their own folder into every program's run path. Their built-in specs do not.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -dumpspecs OUTPUT_FILE ${CMAKE_BINARY_DIR}/built-in.specs
                COMMAND_ERROR_IS_FATAL ANY)
add_link_options(-specs=${CMAKE_BINARY_DIR}/built-in.specs -static-libstdc++ -static-libgcc -s LINKER:-z,relro,-z,now)
