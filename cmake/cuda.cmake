# nvcc compiles device code only, so CMake's CUDA language is not used and the host side cross-compiles freely.
# Sets TRUEPEAK_HAS_CUDA and NVML_INCLUDE_DIR, and offers truepeak_add_kernels() and the target truepeak_cuda_headers.
set(TRUEPEAK_HAS_CUDA OFF)
if(TRUEPEAK_CUDA)
  find_program(TRUEPEAK_NVCC nvcc HINTS ${PROJECT_SOURCE_DIR}/.deps/cuda/bin PATHS /usr/local/cuda/bin NO_CMAKE_FIND_ROOT_PATH)
endif()
if(NOT TRUEPEAK_CUDA OR NOT TRUEPEAK_NVCC)
  message(STATUS "Building without the GPU back end")
  return()
endif()

execute_process(COMMAND ${TRUEPEAK_NVCC} --version OUTPUT_VARIABLE nvcc_banner COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "release ([0-9.]+)" nvcc_release "${nvcc_banner}")
set(nvcc_version ${CMAKE_MATCH_1})
if(nvcc_version VERSION_LESS 12.8)
  message(FATAL_ERROR "${TRUEPEAK_NVCC} is ${nvcc_version}; truepeak needs 12.8 or later, which scripts/build installs")
endif()

file(REAL_PATH ${TRUEPEAK_NVCC} nvcc_file)
cmake_path(GET nvcc_file PARENT_PATH nvcc_folder)
file(GLOB toolkit_folders ${nvcc_folder}/../targets/*)
find_path(cuda_headers cublasLt.h PATHS ${toolkit_folders} ${nvcc_folder}/.. PATH_SUFFIXES include
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
file(GLOB own_nvml_headers ${PROJECT_SOURCE_DIR}/.deps/nvml/targets/*/include)
find_path(NVML_INCLUDE_DIR nvml.h PATHS ${cuda_headers} ${own_nvml_headers} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
          NO_CACHE)
if(NOT NVML_INCLUDE_DIR)
  message(FATAL_ERROR "The toolkit of ${TRUEPEAK_NVCC} lacks nvml.h. Use scripts/build, which installs it, or name its "
                      "folder in -DNVML_INCLUDE_DIR.")
endif()
add_library(truepeak_cuda_headers INTERFACE)
target_include_directories(truepeak_cuda_headers SYSTEM INTERFACE ${cuda_headers} ${cuda_headers}/cccl)
# cuBLASLt names a kernel's tile and cluster by numbers, and only the names in its header give their sizes.
function(list_lt_sizes file name_pattern)
  file(STRINGS ${cuda_headers}/cublasLt.h sizes REGEX "^ *${name_pattern} *=")
  list(TRANSFORM sizes REPLACE "^ *(${name_pattern}).*" "{\\1, \\2, \\3},\n")
  string(JOIN "" sizes ${sizes})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${file} CONTENT "${sizes}")
endfunction()
list_lt_sizes(lt_tiles.inc "CUBLASLT_MATMUL_TILE_([0-9]+)x([0-9]+)")
list_lt_sizes(lt_clusters.inc "CUBLASLT_CLUSTER_SHAPE_([0-9]+)x([0-9]+)x1")
target_include_directories(truepeak_cuda_headers SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)
# A program that stays on this machine also looks for libraries in the toolkit that built it.
if(NOT TRUEPEAK_PORTABLE AND NOT CMAKE_CROSSCOMPILING)
  cmake_path(SET TRUEPEAK_CUDA_LIBRARY_DIR NORMALIZE ${cuda_headers}/../lib)
endif()
set(TRUEPEAK_HAS_CUDA ON)
message(STATUS "Device code by nvcc ${nvcc_version}: ${TRUEPEAK_NVCC}")

# One target for each set of instructions, and for each Jetson, which runs only its own. Other boards run the code of
# an earlier minor version: 5.2 that of 5.0, 10.3 that of 10.0, and 12.1 that of 12.0.
set(cuda_targets 75 80 86 87 89 90a 100 120)
# CUDA 13 drops the targets before Turing, and renumbers Thor's.
if(nvcc_version VERSION_LESS 13)
  list(APPEND cuda_targets 50 53 60 61 62 70 72 101)
else()
  list(APPEND cuda_targets 110)
endif()
# Any later GPU compiles this PTX when it loads it.
set(gencode -gencode arch=compute_75,code=compute_75)
foreach(target ${cuda_targets})
  list(APPEND gencode -gencode arch=compute_${target},code=sm_${target})
endforeach()

set(TRUEPEAK_KERNELS "" CACHE PATH "The kernels folder of another build of these sources, whose device code to take")

# Compiles each <name>.cu, and embeds it in the target as truepeak_<name>_fatbin.
function(truepeak_add_kernels target)
  foreach(source ${ARGN})
    cmake_path(GET source STEM name)
    if(TRUEPEAK_KERNELS)
      truepeak_embed(${target} truepeak_${name}_fatbin ${TRUEPEAK_KERNELS}/${name}.fatbin)
      continue()
    endif()
    set(fatbin ${PROJECT_BINARY_DIR}/kernels/${name}.fatbin)
    add_custom_command(
      OUTPUT ${fatbin}
      COMMAND ${PROJECT_SOURCE_DIR}/cmake/compile-kernels ${TRUEPEAK_NVCC} ${TRUEPEAK_NVCC_FLAGS} -fatbin -std=c++17
              ${gencode} -Werror all-warnings -Wno-deprecated-gpu-targets -Xfatbin -compress-all
              -I${PROJECT_SOURCE_DIR}/src -MD -MF ${fatbin}.d -o ${fatbin} ${source}
      DEPENDS ${source}
      DEPFILE ${fatbin}.d
      COMMENT "Compiling kernels ${source}")
    truepeak_embed(${target} truepeak_${name}_fatbin ${fatbin})
  endforeach()
endfunction()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/kernels)
