wg_test(view_tests . wg_cli wg_gui)
target_compile_definitions(view_tests PRIVATE WG_FONT_DIR="${PROJECT_BINARY_DIR}/share/warpglass/fonts")
