find_package(nlohmann_json CONFIG REQUIRED)

add_library(wg_engine_tests OBJECT)
wg_sources(wg_engine_tests .)
target_link_libraries(wg_engine_tests PUBLIC wg_local wg_agreement wg_export nlohmann_json::nlohmann_json GTest::gmock)
target_compile_definitions(wg_engine_tests PRIVATE WG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(wg_engine_tests PRIVATE -O0)
target_precompile_headers(wg_engine_tests REUSE_FROM wg_test_headers)
