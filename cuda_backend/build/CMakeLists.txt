find_package(PkgConfig REQUIRED)
pkg_check_modules(build_xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_subdirectory(driver)
add_subdirectory(guess)

wg_library(wg_build . wg_build_inputs wg_system wg_guess wg_explain wg_twin PkgConfig::build_xxhash)
# A package gives a relative one, since it is moved together with its toolkit.
set(WG_TOOLKIT_FOLDER "${CUDAToolkit_BIN_DIR}" CACHE STRING "Where Warpglass's own nvcc is, from the install prefix")
target_compile_definitions(wg_build PRIVATE WG_TOOLKIT_FOLDER="${WG_TOOLKIT_FOLDER}")
target_include_directories(wg_build SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(wg_build PRIVATE wg_engine ${CMAKE_DL_LIBS})

# A program gets these where NVIDIA's are not installed.
file(GLOB headers CONFIGURE_DEPENDS headers/*.h)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/warpglass/include")
foreach(header IN LISTS headers)
  configure_file("${header}" "${PROJECT_BINARY_DIR}/share/warpglass/include/" COPYONLY)
endforeach()

add_subdirectory(host)
