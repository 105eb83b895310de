wg_library(wg_cpu_memory . wg_engine)
