find_package(nlohmann_json CONFIG REQUIRED)

wg_test(cli_tests . wg_cli wg_gui wg_local nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE WG_PROGRAM="$<TARGET_FILE:warpglass>"
                                             WG_FAKE_DRIVER_DIR="$<TARGET_FILE_DIR:fake_driver>")
add_dependencies(cli_tests warpglass fake_driver)
