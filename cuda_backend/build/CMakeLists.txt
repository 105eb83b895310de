find_package(reproc++ CONFIG REQUIRED)
find_package(simdutf CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(build_xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_executable(warpglass_guard guard/main.cpp)
set_target_properties(warpglass_guard PROPERTIES OUTPUT_NAME warpglass-guard
                                                 RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/warpglass")

wg_library(wg_system system wg_file reproc++ Threads::Threads)
add_dependencies(wg_system warpglass_guard)

wg_library(wg_driver driver fmt::fmt ${CMAKE_DL_LIBS})
target_include_directories(wg_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

wg_library(wg_build . wg_system wg_instrument simdutf::simdutf PkgConfig::build_xxhash)
target_compile_definitions(wg_build PRIVATE WG_CUDA_BIN_DIR="${CUDAToolkit_BIN_DIR}")
add_dependencies(wg_build warpglass_hook warpglass_cpu)
