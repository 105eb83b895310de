# wg_fake(NAME FILE_NAME): this folder's sources as libFILE_NAME.so.1, in a folder of its own. Like the hook, it lives in
# the user's program, so it exports C functions only and brings its own C++ library.
function(wg_fake name file_name)
  add_library(${name} SHARED)
  wg_sources(${name} .)
  target_include_directories(${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  target_compile_options(${name} PRIVATE -O0 -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc
                      "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${file_name} SOVERSION 1)
endfunction()

wg_fake(fake_driver cuda)
add_subdirectory(runtime)
