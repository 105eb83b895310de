# Links no more of Warpglass than a page in a browser would, so that it shows the player to be whole.
wg_test(player_tests . wg_player wg_offscreen)
target_compile_definitions(player_tests PRIVATE WG_FONT_DIR="${PROJECT_BINARY_DIR}/share/warpglass/fonts")
