find_package(nlohmann_json CONFIG REQUIRED)

wg_test(exercise_tests . wg_cli wg_gui wg_local nlohmann_json::nlohmann_json)
target_compile_definitions(exercise_tests PRIVATE WG_FONT_DIR="${PROJECT_BINARY_DIR}/share/warpglass/fonts")
add_dependencies(exercise_tests warpglass)
