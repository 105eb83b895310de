find_package(hwy CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

add_subdirectory(arithmetic)
wg_library(wg_cpu_memory memory wg_engine)
add_subdirectory(runtime)
