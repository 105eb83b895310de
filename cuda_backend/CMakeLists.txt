wg_library(wg_plan plan wg_trace)
wg_schema(wg_plan plan/plan.fbs)

wg_library(wg_instrument instrument wg_plan)

add_subdirectory(build)
