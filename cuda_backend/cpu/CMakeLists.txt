find_package(hwy CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

add_subdirectory(arithmetic)
wg_library(wg_cpu_memory memory wg_engine)
wg_library(wg_cpu_decode decode wg_cpu_arithmetic wg_plan)
wg_library(wg_cpu_execute execute wg_cpu_decode wg_cpu_memory wg_analysis TBB::tbb)
wg_library(wg_cpu . wg_cpu_execute)

# Any further target of Highway's would lengthen the build for little gain.
set_property(SOURCE arithmetic/vector_families.cpp execute/address_pattern.cpp DIRECTORY . arithmetic
             PROPERTY COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE2|HWY_EMU128|HWY_SCALAR))")

add_subdirectory(runtime)
