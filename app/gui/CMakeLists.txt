find_package(glfw3 CONFIG REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS EGL)
# FindPNG insists on zlib's development files, which the shared library does not need.
find_library(WG_PNG_LIBRARY png16 REQUIRED)

wg_library(wg_gui . wg_views wg_session)
target_link_libraries(wg_gui PRIVATE wg_export glfw OpenGL::EGL "${WG_PNG_LIBRARY}" ${CMAKE_DL_LIBS})

foreach(font Ubuntu-R Ubuntu-M SourceCodePro-Medium)
  find_file(WG_FONT_${font} ${font}.ttf HINTS ENV CONDA_PREFIX PATH_SUFFIXES fonts REQUIRED)
  configure_file("${WG_FONT_${font}}" "${PROJECT_BINARY_DIR}/share/warpglass/fonts/${font}.ttf" COPYONLY)
endforeach()
