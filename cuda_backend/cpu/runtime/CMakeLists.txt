# Takes the place of the CUDA runtime in the user's program. Like the hook, it exports C functions only, and brings its
# own C++ library.
add_library(warpglass_cpu SHARED)
wg_sources(warpglass_cpu .)
# Only these need the large headers of cuBLAS's types.
file(GLOB library_sources CONFIGURE_DEPENDS libraries/*.cpp)
set_source_files_properties(${library_sources} PROPERTIES UNITY_GROUP libraries)
target_include_directories(warpglass_cpu SYSTEM BEFORE PRIVATE "${PROJECT_SOURCE_DIR}/cuda_backend/build/headers")
# Programs still call the deprecated functions.
target_compile_definitions(warpglass_cpu PRIVATE CUDA_ENABLE_DEPRECATED)
target_link_libraries(warpglass_cpu PRIVATE wg_stand_ins wg_cpu wg_ptx wg_profile ${CMAKE_DL_LIBS})
target_precompile_headers(warpglass_cpu REUSE_FROM wg_headers)
target_link_options(warpglass_cpu PRIVATE -static-libstdc++ -static-libgcc
                    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cuda_backend/stand_ins/exports.map")
set_target_properties(warpglass_cpu PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/warpglass")
# A C program may pass any number for an enum, and gets an error code for it.
target_compile_options(warpglass_cpu PRIVATE $<$<CONFIG:Sanitize>:-fno-sanitize=enum>)
