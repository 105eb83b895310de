find_package(hwy CONFIG REQUIRED GLOBAL)
find_package(TBB CONFIG REQUIRED GLOBAL)

add_subdirectory(arithmetic)
add_subdirectory(memory)
add_subdirectory(decode)
add_subdirectory(execute)
wg_library(wg_cpu . wg_cpu_execute)

# Any further target of Highway's would lengthen the build for little gain.
set_property(SOURCE arithmetic/vector_families.cpp execute/access/address_pattern.cpp DIRECTORY arithmetic execute
             PROPERTY COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE2|HWY_EMU128|HWY_SCALAR))")

add_subdirectory(runtime)
