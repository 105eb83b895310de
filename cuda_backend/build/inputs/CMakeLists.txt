wg_library(wg_build_inputs . wg_system wg_explain)
