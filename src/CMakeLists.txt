# The boxes of docs/architecture.md, lowest first. A box may include only itself and what it USES, directly or through
# another box; scripts/check_includes.py reads that from this file.

# truepeak_box(<folder> [USES <folder>...]) compiles the sources under a folder, so a new file needs no line here. The
# target of core/rules is truepeak_core_rules. A folder with a CMakeLists.txt makes ${target} from ${sources} itself.
function(truepeak_box folder)
  cmake_parse_arguments(PARSE_ARGV 1 box "" "" USES)
  string(REPLACE / _ target truepeak_${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  else()
    add_library(${target} STATIC ${sources})
  endif()
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TRUEPEAK_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  list(TRANSFORM box_USES REPLACE / _)
  list(TRANSFORM box_USES PREPEND truepeak_)
  target_link_libraries(${target} PUBLIC ${box_USES} truepeak_libraries)
endfunction()

truepeak_box(core/base)
truepeak_box(core/ledger USES core/base)
truepeak_box(core/catalog USES core/ledger)
truepeak_box(core/evidence USES core/catalog)
truepeak_box(core/records USES core/evidence)
truepeak_box(core/models USES core/records)
truepeak_box(core/rules USES core/models)
truepeak_box(core/advice USES core/rules)
truepeak_box(core/subjects/benchmark USES core/advice)
truepeak_box(core/subjects/link USES core/advice)
truepeak_box(core/subjects/workload USES core/subjects/benchmark core/subjects/link)
truepeak_box(core/subjects/device USES core/subjects/workload)
truepeak_box(core/subjects/snapshot USES core/advice)
truepeak_box(core/subjects/kernel USES core/advice)
truepeak_box(core/subjects/sweep USES core/advice)
truepeak_box(core/subjects/watch USES core/advice)
truepeak_box(core/subjects/step USES core/models)
truepeak_box(core/compare USES core/subjects/device core/subjects/snapshot core/subjects/kernel core/subjects/sweep
                               core/subjects/watch)
truepeak_box(query USES core/compare core/subjects/step)

truepeak_box(platform)
truepeak_box(measure USES core/models platform)
truepeak_box(telemetry USES measure)
truepeak_box(backends/cpu USES measure)
truepeak_box(backends/cuda USES measure)
truepeak_box(backends/vulkan USES measure)
truepeak_box(app/devices USES query telemetry backends/cpu backends/cuda backends/vulkan)
truepeak_box(app/checkup USES app/devices)
truepeak_box(app/gemm USES app/checkup)
truepeak_box(app/sweep USES app/gemm)
truepeak_box(app/watch USES app/checkup)

truepeak_box(formats/text)
truepeak_box(formats/pasted USES formats/text core/records)
truepeak_box(formats/matrix_market USES formats/text core/records)
truepeak_box(formats/json USES core/compare)
truepeak_box(formats/trace USES formats/text core/evidence platform)

truepeak_box(report/layout USES core/ledger)
truepeak_box(report/summary USES report/layout core/compare)
truepeak_box(report/terminal USES report/summary)
truepeak_box(report/tables USES report/summary)
truepeak_box(report/page USES report/summary)
truepeak_box(report/comparison USES report/page report/tables)

truepeak_box(cli USES app/sweep app/watch formats/json formats/matrix_market formats/pasted formats/trace
                      report/comparison report/terminal)

foreach(table boards quoted rates typical vgpus)
  truepeak_embed(truepeak_core_catalog truepeak_${table}_tsv ${PROJECT_SOURCE_DIR}/data/${table}.tsv)
endforeach()
truepeak_embed(truepeak_report_page truepeak_page_css ${CMAKE_CURRENT_SOURCE_DIR}/report/page/page.css)

# The parser is a fifth faster with its small functions inlined.
target_compile_options(truepeak_formats_trace PRIVATE $<$<CONFIG:Release>:-O3>)

add_executable(truepeak main.cpp)
target_link_libraries(truepeak PRIVATE truepeak_cli)
set_target_properties(truepeak PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(WIN32)
  target_sources(truepeak PRIVATE cli/windows.rc)
endif()
