find_package(glfw3 CONFIG REQUIRED)
find_package(X11 REQUIRED)
find_library(WG_WAYLAND wayland-client HINTS ENV CONDA_PREFIX PATH_SUFFIXES lib REQUIRED)

add_subdirectory(offscreen)

wg_library(wg_gui . wg_player wg_offscreen wg_lesson_disk wg_session wg_slides wg_exercises)
target_link_libraries(wg_gui PRIVATE wg_export glfw X11::X11 X11::Xi "${WG_WAYLAND}" ${CMAKE_DL_LIBS})
# Xlib defines common words, such as None, as macros.
set_source_files_properties(desktop/display_loss.cpp desktop/pinch_x11.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

find_program(WG_WAYLAND_SCANNER wayland-scanner HINTS ENV CONDA_PREFIX PATH_SUFFIXES bin REQUIRED)
find_file(WG_GESTURES pointer-gestures-unstable-v1.xml HINTS ENV CONDA_PREFIX ENV PREFIX
          PATH_SUFFIXES share/wayland-protocols/unstable/pointer-gestures NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(gestures "${CMAKE_CURRENT_BINARY_DIR}/protocols/pointer_gestures")
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/protocols")
if("${WG_GESTURES}" IS_NEWER_THAN "${gestures}.inc")
  execute_process(COMMAND "${WG_WAYLAND_SCANNER}" client-header "${WG_GESTURES}" "${gestures}.h" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND "${WG_WAYLAND_SCANNER}" private-code "${WG_GESTURES}" "${gestures}.inc" COMMAND_ERROR_IS_FATAL ANY)
endif()
target_include_directories(wg_gui SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/protocols")

foreach(font Ubuntu-R Ubuntu-M SourceCodePro-Medium)
  find_file(WG_FONT_${font} ${font}.ttf HINTS ENV CONDA_PREFIX PATH_SUFFIXES fonts REQUIRED)
  configure_file("${WG_FONT_${font}}" "${PROJECT_BINARY_DIR}/share/warpglass/fonts/${font}.ttf" COPYONLY)
endforeach()
