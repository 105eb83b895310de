wg_library(wg_verdicts . wg_explain wg_plan)
