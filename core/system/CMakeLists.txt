find_package(simdutf CONFIG REQUIRED)

wg_library(wg_system . wg_file Threads::Threads)
target_link_libraries(wg_system PRIVATE simdutf::simdutf)

add_subdirectory(guard)
add_dependencies(wg_system warpglass_guard)
