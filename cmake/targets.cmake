# Helpers that give every folder of the project the same kind of target.

# wg_precompiled(NAME HEADERS...): a target whose precompiled headers others can use.
function(wg_precompiled name)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cpp" CONTENT "")
  add_library(${name} OBJECT "${PROJECT_BINARY_DIR}/empty.cpp")
  target_precompile_headers(${name} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/precompiled.h" ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_include_directories(${name} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/generated")
  add_dependencies(${name} wg_events_schema)
endfunction()

wg_precompiled(wg_headers)
# GCC wants headers that were precompiled at the same level.
set(wg_light_optimisation $<$<NOT:$<CONFIG:Debug>>:-O1>)
wg_precompiled(wg_light_headers)
target_compile_options(wg_light_headers PRIVATE ${wg_light_optimisation})
if(BUILD_TESTING)
  wg_precompiled(wg_test_headers <gmock/gmock.h> <nlohmann/json.hpp> "${PROJECT_SOURCE_DIR}/tests/finding_names.h")
endif()

add_library(wg_fmt STATIC cmake/fmt.cpp)
target_include_directories(wg_fmt SYSTEM PUBLIC "$<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>")

# wg_sources(TARGET FOLDER): adds the .cpp files of FOLDER and of the folders in it, less `programs` and those with a
# CMakeLists.txt of their own. A unity build compiles them as one, so their private names must differ.
function(wg_sources target folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  string(REGEX REPLACE "/$" "" folder "${folder}")
  set(group ${target})
  if(WG_UNITY_BY_FOLDER)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE group)
    string(MAKE_C_IDENTIFIER "${group}" group)
  endif()
  file(GLOB entries CONFIGURE_DEPENDS "${folder}/*")
  foreach(path IN LISTS entries)
    cmake_path(GET path FILENAME entry)
    if(entry MATCHES "\\.cpp$")
      target_sources(${target} PRIVATE "${path}")
      set_source_files_properties("${path}" PROPERTIES UNITY_GROUP ${group})
    elseif(IS_DIRECTORY "${path}" AND NOT entry STREQUAL "programs" AND NOT EXISTS "${path}/CMakeLists.txt")
      wg_sources(${target} "${path}")
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}")
endfunction()

# wg_library(NAME FOLDER LINKS...): a static library of FOLDER's sources.
function(wg_library name folder)
  add_library(${name} STATIC)
  wg_sources(${name} "${folder}")
  target_link_libraries(${name} PUBLIC ${ARGN})
  target_precompile_headers(${name} REUSE_FROM wg_headers)
endfunction()

# wg_schema(TARGET FILE): compiles a FlatBuffers schema to <name>_generated.h, visible to TARGET and its users,
# and to <name>_generated.cpp, which is part of TARGET.
function(wg_schema target schema)
  cmake_path(GET schema STEM name)
  set(folder "${PROJECT_BINARY_DIR}/generated")
  set(splitter "${PROJECT_SOURCE_DIR}/cmake/split_schema.cmake")
  add_custom_command(
    OUTPUT "${folder}/${name}_generated.h" "${folder}/${name}_generated.cpp"
    COMMAND flatbuffers::flatc --cpp --cpp-std c++17 --scoped-enums --gen-object-api --gen-compare
            -I "${PROJECT_SOURCE_DIR}/core/trace" -o "${folder}/whole" "${CMAKE_CURRENT_SOURCE_DIR}/${schema}"
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${folder}/whole/${name}_generated.h" "-DFOLDER=${folder}" -P "${splitter}"
    DEPENDS "${schema}" "${PROJECT_SOURCE_DIR}/core/trace/events.fbs" "${splitter}")
  target_sources(${target} PRIVATE "${folder}/${name}_generated.cpp")
  set_source_files_properties("${folder}/${name}_generated.cpp" PROPERTIES COMPILE_OPTIONS -w)
  add_custom_target(wg_${name}_schema DEPENDS "${folder}/${name}_generated.h")
  add_dependencies(${target} wg_${name}_schema)
  target_include_directories(${target} SYSTEM PUBLIC "${folder}")
endfunction()

# wg_test(NAME FOLDER LINKS...): a GoogleTest program of FOLDER's sources.
function(wg_test name folder)
  add_executable(${name})
  wg_sources(${name} "${folder}")
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_precompile_headers(${name} REUSE_FROM wg_test_headers)
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE WG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_PREFIX "${name}."
                       PROPERTIES LABELS ${name} TIMEOUT 600)
endfunction()

# wg_seldom_hot(TARGETS...): for code that mostly waits for files, tools or the user. It is built at -O1, to save time.
function(wg_seldom_hot)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE ${wg_light_optimisation})
      set_target_properties(${target} PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM wg_light_headers)
    endif()
  endforeach()
endfunction()
