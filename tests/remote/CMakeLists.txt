# The viewer's own occupancy calculator, in a program apart since it has the toolkit's names.
add_executable(own_calculator programs/own_calculator.cpp "${PROJECT_SOURCE_DIR}/core/analysis/costs/occupancy.cpp")
target_include_directories(own_calculator BEFORE PRIVATE "${PROJECT_SOURCE_DIR}/app/viewer_only/calculator")
target_link_libraries(own_calculator PRIVATE wg_trace)
target_precompile_headers(own_calculator REUSE_FROM wg_headers)

wg_test(remote_tests . wg_remote wg_local wg_engine)
target_compile_definitions(
  remote_tests PRIVATE WG_PROGRAM="$<TARGET_FILE:warpglass>" WG_BACKEND="$<TARGET_FILE:warpglass_backend>"
                       WG_OWN_CALCULATOR="$<TARGET_FILE:own_calculator>")
add_dependencies(remote_tests warpglass own_calculator)
