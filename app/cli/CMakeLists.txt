find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

wg_library(wg_cli . wg_session wg_analysis wg_explain)
target_link_libraries(wg_cli PRIVATE wg_gui CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(wg_cli PRIVATE WG_VERSION="${PROJECT_VERSION}")
