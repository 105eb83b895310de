cmake_minimum_required(VERSION 3.29)
project(warpglass VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
# GCC takes the files of a unity build for headers, and would warn of their private types.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# With so much room, GCC seldom stops to collect its garbage, which saves a tenth of its time.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)
# Libraries end up in the user's program too. All code gets the same flags, so that it can share precompiled headers.
if(NOT EMSCRIPTEN)
  add_compile_options(-fPIC -fno-semantic-interposition -pthread)
endif()

# The build tree has the layout of an install: bin/, lib/warpglass/ and share/warpglass/.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

option(WG_VIEWER_ONLY "Build with no CUDA toolkit: for recordings, and programs on another machine" OFF)
option(WG_UNITY_BY_FOLDER "Compile each folder as one, not each library: a slower first build, and faster edits" OFF)
include(CMakeDependentOption)
cmake_dependent_option(BUILD_TESTING "Build the tests and the benchmarks" ON "NOT WG_VIEWER_ONLY" OFF)

if(NOT WG_VIEWER_ONLY)
  find_package(CUDAToolkit 13 REQUIRED)
endif()
if(EMSCRIPTEN)
  include(page/libraries.cmake)
else()
  find_package(Threads REQUIRED)
endif()
find_package(flatbuffers CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)

include(cmake/targets.cmake)

add_subdirectory(core)
add_subdirectory(viz)
if(EMSCRIPTEN)
  add_subdirectory(page)
  return()
endif()
add_subdirectory(cuda_backend)
add_subdirectory(app)
add_subdirectory(packaging)
wg_seldom_hot(wg_system wg_lesson wg_lesson_disk wg_profile wg_driver wg_build_inputs wg_build wg_debug wg_twin wg_offscreen
              wg_exercises wg_local wg_remote wg_gui warpglass_backend warpglass_hook)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
