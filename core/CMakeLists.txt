# text, trace, analysis and link also end up in the user's program, so they need no shared library.
wg_library(wg_text text)
wg_library(wg_trace trace wg_text)
wg_schema(wg_trace trace/events.fbs)

wg_library(wg_analysis analysis wg_trace)
# cuda_occupancy.h is all header, and needs neither a GPU nor a CUDA library.
if(WG_VIEWER_ONLY)
  target_include_directories(wg_analysis PRIVATE "${PROJECT_SOURCE_DIR}/app/viewer_only/calculator")
else()
  set_source_files_properties(analysis/costs/occupancy.cpp PROPERTIES COMPILE_OPTIONS
                              "$<LIST:TRANSFORM,${CUDAToolkit_INCLUDE_DIRS},PREPEND,-isystem>")
endif()
wg_library(wg_speed speed wg_analysis)

find_package(zstd CONFIG REQUIRED)
wg_library(wg_format format wg_trace wg_fmt zstd::libzstd_shared)

wg_library(wg_source source wg_trace)
wg_library(wg_explain explain wg_speed wg_source wg_fmt)

find_package(tomlplusplus CONFIG REQUIRED)
find_package(libzip CONFIG REQUIRED)
wg_library(wg_lesson lesson wg_format)
target_link_libraries(wg_lesson PRIVATE tomlplusplus::tomlplusplus libzip::zip)

# The rest is for the desktop.
if(EMSCRIPTEN)
  return()
endif()
# Lessons are a few kilobytes, and optimising the parser would treble its build time.
set_source_files_properties(lesson/lesson_text.cpp lesson/link.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

wg_library(wg_link link wg_trace)
wg_library(wg_file file wg_format Threads::Threads)
add_subdirectory(system)
add_subdirectory(lesson/disk)

find_package(nlohmann_json CONFIG REQUIRED)
wg_library(wg_export export wg_speed wg_fmt nlohmann_json::nlohmann_json)
