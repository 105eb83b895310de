# The stock host program, once for each engine. As in a user's program, the engine comes ahead of the runtime.
add_library(wg_host OBJECT main.cpp)
target_include_directories(wg_host PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(wg_host PUBLIC CUDA::toolkit ${CMAKE_DL_LIBS})
foreach(engine hook cpu)
  add_executable(warpglass_host_${engine})
  target_link_libraries(warpglass_host_${engine} PRIVATE wg_host warpglass_${engine})
  target_link_options(warpglass_host_${engine} PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-as-needed
                      LINKER:--allow-shlib-undefined)
  set_target_properties(
    warpglass_host_${engine} PROPERTIES OUTPUT_NAME warpglass-host-${engine} BUILD_RPATH_USE_ORIGIN ON
                                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/warpglass")
  add_dependencies(wg_build warpglass_host_${engine})
endforeach()
target_link_libraries(warpglass_host_hook PRIVATE CUDA::cudart)
