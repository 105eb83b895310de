find_package(glfw3 CONFIG REQUIRED)
find_package(X11 REQUIRED)
find_library(WG_WAYLAND wayland-client HINTS ENV CONDA_PREFIX PATH_SUFFIXES lib REQUIRED)

add_subdirectory(offscreen)

wg_library(wg_gui . wg_player wg_offscreen wg_lesson_disk wg_session wg_slides)
target_link_libraries(wg_gui PRIVATE wg_export glfw X11::X11 "${WG_WAYLAND}" ${CMAKE_DL_LIBS})
# Xlib defines common words, such as None, as macros.
set_source_files_properties(desktop/display_loss.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(font Ubuntu-R Ubuntu-M SourceCodePro-Medium)
  find_file(WG_FONT_${font} ${font}.ttf HINTS ENV CONDA_PREFIX PATH_SUFFIXES fonts REQUIRED)
  configure_file("${WG_FONT_${font}}" "${PROJECT_BINARY_DIR}/share/warpglass/fonts/${font}.ttf" COPYONLY)
endforeach()
