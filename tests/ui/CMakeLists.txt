wg_test(ui_tests . wg_gui wg_local wg_file wg_system)
target_compile_definitions(ui_tests PRIVATE WG_PROGRAM="$<TARGET_FILE:warpglass>"
                                            WG_FONT_DIR="${PROJECT_BINARY_DIR}/share/warpglass/fonts")
add_dependencies(ui_tests warpglass)
