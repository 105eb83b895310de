find_package(nlohmann_json CONFIG REQUIRED)

wg_library(wg_session . wg_build_inputs wg_source wg_link wg_file wg_explain)
target_link_libraries(wg_session PRIVATE wg_verdicts nlohmann_json::nlohmann_json)
