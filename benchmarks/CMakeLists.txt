find_package(benchmark CONFIG REQUIRED)

add_executable(benchmarks)
wg_sources(benchmarks .)
add_dependencies(benchmarks warpglass)
target_link_libraries(benchmarks PRIVATE wg_gui wg_local wg_file wg_system benchmark::benchmark_main)
target_compile_definitions(benchmarks PRIVATE WG_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WG_PROGRAM="$<TARGET_FILE:warpglass>")
# The plain loop is what an ordinary build gives, whatever the build type.
set_source_files_properties(cpu_engine.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(benchmarks REUSE_FROM wg_headers)
