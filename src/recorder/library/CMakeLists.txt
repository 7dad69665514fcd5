add_library(${target} MODULE ${sources})
set_target_properties(${target} PROPERTIES OUTPUT_NAME truepeak-recorder LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                           LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
truepeak_embed(${target} truepeak_pytorch_window ${CMAKE_CURRENT_SOURCE_DIR}/pytorch_window.py)
# It lives in other people's programs, so it shares no symbol with them, not even of the C++ library. It must stay
# loaded, because their calls of CUPTI come to it.
target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections,-z,nodelete,-z,defs
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
