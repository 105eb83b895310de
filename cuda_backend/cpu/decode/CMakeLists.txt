wg_library(wg_cpu_decode . wg_cpu_arithmetic wg_plan)
