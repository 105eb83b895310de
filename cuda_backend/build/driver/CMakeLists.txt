wg_library(wg_driver . wg_fmt ${CMAKE_DL_LIBS})
target_include_directories(wg_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
