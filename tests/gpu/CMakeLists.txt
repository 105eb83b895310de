find_package(nlohmann_json CONFIG REQUIRED)

wg_test(gpu_tests . wg_session wg_analysis nlohmann_json::nlohmann_json)
