# All that `cmake --install` does. The build tree has the layout of an install, so its folders are copied as they are.
set(programs warpglass)
if(NOT WG_VIEWER_ONLY)
  list(APPEND programs warpglass_backend)
endif()
# They keep using the libraries of the environment that they were built in.
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs} RUNTIME DESTINATION bin)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/warpglass" DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/warpglass" DESTINATION share)

install(SCRIPT desktop/install_entry.cmake)
install(FILES desktop/warpglass.svg DESTINATION share/icons/hicolor/scalable/apps)
install(FILES desktop/warpglass.xml DESTINATION share/mime/packages)

install(FILES ../README.md ../CHANGELOG.md ../LICENSE ../THIRD-PARTY-NOTICES.md DESTINATION share/doc/warpglass)
install(DIRECTORY ../docs DESTINATION share/doc/warpglass)
install(DIRECTORY licenses DESTINATION share/doc/warpglass/packaging)

install(SCRIPT remove_dropped.cmake)
