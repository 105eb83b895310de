find_package(OpenGL REQUIRED COMPONENTS EGL)

wg_library(wg_offscreen . wg_render)
target_link_libraries(wg_offscreen PRIVATE OpenGL::EGL ${CMAKE_DL_LIBS})
