add_subdirectory(session)
add_subdirectory(exercises)
add_subdirectory(slides)
add_subdirectory(gui)
add_subdirectory(remote)
add_subdirectory(cli)
add_subdirectory(viewer_only)
if(NOT WG_VIEWER_ONLY)
  add_subdirectory(session/local)
  add_executable(warpglass main.cpp)
  target_link_libraries(warpglass PRIVATE wg_cli wg_local)
  target_precompile_headers(warpglass REUSE_FROM wg_headers)
  add_subdirectory(backend)
endif()

file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/assets"
     "${PROJECT_SOURCE_DIR}/assets/examples/*" "${PROJECT_SOURCE_DIR}/assets/profiles/*"
     "${PROJECT_SOURCE_DIR}/assets/calibration/*" "${PROJECT_SOURCE_DIR}/assets/exercises/*"
     "${PROJECT_SOURCE_DIR}/assets/recordings/*" "${PROJECT_SOURCE_DIR}/assets/lessons/*.toml"
     "${PROJECT_SOURCE_DIR}/assets/lessons/*.wgr")
foreach(asset IN LISTS assets)
  set(copy "${PROJECT_BINARY_DIR}/share/warpglass/${asset}")
  add_custom_command(
    OUTPUT "${copy}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${PROJECT_SOURCE_DIR}/assets/${asset}" "${copy}"
    DEPENDS "${PROJECT_SOURCE_DIR}/assets/${asset}"
    COMMENT "Copying ${asset}"
    VERBATIM)
  list(APPEND asset_copies "${copy}")
endforeach()
add_custom_target(warpglass_assets DEPENDS ${asset_copies})
add_dependencies(wg_session warpglass_assets)
