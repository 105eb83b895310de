find_package(libzip CONFIG REQUIRED)
wg_test(lesson_tests . wg_cli wg_gui wg_local wg_file wg_system libzip::zip)
target_compile_definitions(lesson_tests PRIVATE WG_FONT_DIR="${PROJECT_BINARY_DIR}/share/warpglass/fonts")
add_dependencies(lesson_tests warpglass)
