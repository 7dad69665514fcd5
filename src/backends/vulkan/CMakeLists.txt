find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h PATHS /usr/include /usr/local/include NO_CMAKE_FIND_ROOT_PATH)
find_program(TRUEPEAK_GLSLANG glslangValidator NO_CMAKE_FIND_ROOT_PATH)
if(NOT VULKAN_INCLUDE_DIR OR NOT TRUEPEAK_GLSLANG)
  message(STATUS "Building without ray tracing, which needs Vulkan's headers and glslang")
  add_library(${target} STATIC no_vulkan.cpp)
  return()
endif()
set_property(GLOBAL PROPERTY TRUEPEAK_HAS_VULKAN ON)

foreach(folder vulkan vk_video)
  if(EXISTS ${VULKAN_INCLUDE_DIR}/${folder})
    file(CREATE_LINK ${VULKAN_INCLUDE_DIR}/${folder} ${linked_headers}/${folder} SYMBOLIC)
  endif()
endforeach()

list(FILTER sources EXCLUDE REGEX /no_vulkan.cpp$)
add_library(${target} STATIC ${sources})

foreach(stage rgen rmiss rchit)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/trace.${stage})
  set(spirv ${CMAKE_CURRENT_BINARY_DIR}/trace.${stage}.spv)
  add_custom_command(
    OUTPUT ${spirv}
    COMMAND ${TRUEPEAK_GLSLANG} --quiet --target-env vulkan1.2 -o ${spirv} ${source}
    DEPENDS ${source} shaders/hit.glsl
    COMMENT "Compiling shader trace.${stage}")
  truepeak_embed(${target} truepeak_${stage}_spirv ${spirv})
endforeach()
