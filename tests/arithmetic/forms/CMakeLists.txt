wg_library(wg_forms . wg_cpu_arithmetic wg_build)
