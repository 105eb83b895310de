# Takes the place of cuda_backend in a build with no toolkit: the parts of it that read the user's files and options,
# and that compare two runs' memory.
set(backend "${PROJECT_SOURCE_DIR}/cuda_backend")

function(wg_part name folder)
  add_library(${name} STATIC "$<LIST:TRANSFORM,${ARGN},PREPEND,${folder}/>")
  target_link_libraries(${name} PUBLIC wg_system wg_explain)
  target_precompile_headers(${name} REUSE_FROM wg_headers)
endfunction()

wg_part(wg_build "${backend}/build/inputs" gpu_libraries.cpp includes.cpp recipe.cpp)

wg_part(wg_engine "${backend}/engine/verdicts" memory_dump.cpp objections.cpp verdict.cpp)
wg_schema(wg_engine ../../cuda_backend/plan/plan.fbs)

target_include_directories(wg_analysis PRIVATE calculator)
