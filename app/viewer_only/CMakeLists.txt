# Warpglass without its engines. A build with the toolkit links it too, for the tests, but does not install it.
if(WG_VIEWER_ONLY)
  set(program warpglass)
else()
  set(program warpglass-viewer)
endif()
add_executable(${program} main.cpp)
target_link_libraries(${program} PRIVATE wg_cli)
target_precompile_headers(${program} REUSE_FROM wg_headers)
