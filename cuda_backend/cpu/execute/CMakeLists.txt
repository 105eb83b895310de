wg_library(wg_cpu_execute . wg_cpu_decode wg_cpu_memory wg_analysis TBB::tbb)
