wg_library(wg_ptx ptx wg_analysis)

wg_library(wg_plan plan wg_link)
wg_schema(wg_plan plan/plan.fbs)

# The viewer alone reads the user's files and options too, and compares two runs' memory. The rest needs the toolkit.
add_subdirectory(build/inputs)
add_subdirectory(engine/verdicts)
if(WG_VIEWER_ONLY)
  return()
endif()

# The probes are built for the oldest architecture that we support, and assembled with each program for its own.
file(GLOB probe_sources CONFIGURE_DEPENDS probes/*)
set(probes "${CMAKE_CURRENT_BINARY_DIR}/probes")
add_custom_command(
  OUTPUT "${probes}_ptx.inc"
  COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -std=c++20 -ptx -rdc=true -arch=compute_75 --expt-relaxed-constexpr -Werror all-warnings
          -I "${PROJECT_SOURCE_DIR}" -o "${probes}.ptx" "${CMAKE_CURRENT_SOURCE_DIR}/probes/probes.cu"
  COMMAND "${CMAKE_COMMAND}" "-DINPUT=${probes}.ptx" "-DOUTPUT=${probes}_ptx.inc"
          -P "${PROJECT_SOURCE_DIR}/cmake/embed_text.cmake"
  DEPENDS ${probe_sources} ../core/trace/cluster_address.h ../core/trace/tensor_map.h ../core/trace/traced_copy.h
  VERBATIM)

find_package(PkgConfig REQUIRED)
pkg_check_modules(dwarf REQUIRED IMPORTED_TARGET libdwarf)
wg_library(wg_debug debug wg_plan wg_ptx wg_fmt)
target_link_libraries(wg_debug PRIVATE PkgConfig::dwarf)

wg_library(wg_instrument instrument wg_debug wg_plan wg_ptx wg_source wg_fmt)
target_sources(wg_instrument PRIVATE "${probes}_ptx.inc")
target_include_directories(wg_instrument SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

wg_library(wg_twin twin wg_instrument)

wg_library(wg_engine engine wg_verdicts wg_explain wg_plan wg_link wg_fmt CUDA::toolkit Threads::Threads ${CMAKE_DL_LIBS})
wg_library(wg_gpu gpu wg_engine ${CMAKE_DL_LIBS})
add_subdirectory(stand_ins)

# The hook lives in the user's program, whose compiler may not be ours. So it exports C functions only, and brings its
# own C++ library.
add_library(warpglass_hook SHARED)
wg_sources(warpglass_hook hook)
target_link_libraries(warpglass_hook PRIVATE wg_stand_ins wg_gpu)
# Each function of the runtime that can fail gets a stand-in. Those of this list give way to the hook's own.
find_file(WG_RUNTIME_HEADER cuda_runtime_api.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(READ "${WG_RUNTIME_HEADER}" runtime_header)
string(REGEX MATCHALL "cudaError_t CUDARTAPI cuda[A-Za-z0-9]+\\(" runtime_functions "${runtime_header}")
list(TRANSFORM runtime_functions REPLACE ".* (cuda.*)\\(" "WG_CHECKED(\\1)")
list(REMOVE_DUPLICATES runtime_functions)
list(JOIN runtime_functions "\n" runtime_functions)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/runtime_functions.inc" CONTENT "${runtime_functions}\n")
set_source_files_properties(hook/other_api.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_precompile_headers(warpglass_hook REUSE_FROM wg_headers)
target_link_options(warpglass_hook PRIVATE -static-libstdc++ -static-libgcc
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/stand_ins/exports.map")
set_target_properties(warpglass_hook PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/warpglass")

find_package(nlohmann_json CONFIG REQUIRED)
wg_library(wg_profile profile CUDA::toolkit)
target_link_libraries(wg_profile PRIVATE wg_fmt nlohmann_json::nlohmann_json)

add_subdirectory(cpu)
add_subdirectory(build)

add_library(warpglass_private_files MODULE private_files/private_files.cpp)
target_include_directories(warpglass_private_files PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(warpglass_private_files PRIVATE ${CMAKE_DL_LIBS})
target_link_options(warpglass_private_files PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
set_target_properties(warpglass_private_files PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/warpglass")
add_dependencies(wg_build warpglass_private_files)
