wg_library(wg_cpu_arithmetic . wg_ptx hwy::hwy)
# Each instruction rounds exactly where it says, in the direction that it says.
target_compile_options(wg_cpu_arithmetic PRIVATE -ffp-contract=off -frounding-math -fno-math-errno)
set_target_properties(wg_cpu_arithmetic PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
