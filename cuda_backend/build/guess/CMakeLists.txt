wg_library(wg_guess . wg_cpu_decode wg_fmt)
