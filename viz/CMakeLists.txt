# GLOBAL, because app/gui and the tests link these too.
find_package(imgui CONFIG REQUIRED GLOBAL)
find_package(glad CONFIG REQUIRED GLOBAL)

wg_library(wg_model model wg_explain wg_lesson wg_source)
wg_library(wg_render render wg_model imgui::imgui glad::glad)
wg_library(wg_widgets widgets wg_render)
wg_library(wg_views views wg_widgets)
wg_library(wg_player player wg_views)

foreach(shader box.vert box.frag curve.vert curve.frag)
  set(file "${PROJECT_SOURCE_DIR}/shaders/${shader}")
  string(MAKE_C_IDENTIFIER "${shader}" variable)
  file(READ "${file}" ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
endforeach()
configure_file(render/shader_sources.h.in embedded/shader_sources.h @ONLY)
target_include_directories(wg_render SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")
