# Helpers that give every folder of the project the same kind of target.

# wg_precompiled(NAME HEADERS...): a target whose precompiled headers others can use.
function(wg_precompiled name)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cpp" CONTENT "")
  add_library(${name} OBJECT "${PROJECT_BINARY_DIR}/empty.cpp")
  target_precompile_headers(${name} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/precompiled.h" ${ARGN})
endfunction()

wg_precompiled(wg_headers)
wg_precompiled(wg_test_headers <gmock/gmock.h>)

# wg_library(NAME FOLDER LINKS...): a static library of the .cpp files directly in FOLDER.
function(wg_library name folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PUBLIC ${ARGN})
  target_precompile_headers(${name} REUSE_FROM wg_headers)
endfunction()

# wg_schema(TARGET FILE): compiles a FlatBuffers schema to <name>_generated.h, visible to TARGET and its users.
function(wg_schema target schema)
  cmake_path(GET schema STEM name)
  set(folder "${PROJECT_BINARY_DIR}/generated")
  add_custom_command(
    OUTPUT "${folder}/${name}_generated.h"
    COMMAND flatbuffers::flatc --cpp --cpp-std c++17 --scoped-enums --gen-object-api --gen-compare
            -I "${PROJECT_SOURCE_DIR}/core/trace" -o "${folder}" "${CMAKE_CURRENT_SOURCE_DIR}/${schema}"
    DEPENDS "${schema}" "${PROJECT_SOURCE_DIR}/core/trace/events.fbs")
  target_sources(${target} PRIVATE "${folder}/${name}_generated.h")
  target_include_directories(${target} SYSTEM PUBLIC "${folder}")
endfunction()

# wg_test(NAME FOLDER LINKS...): a GoogleTest program of the .cpp files directly in FOLDER.
function(wg_test name folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_precompile_headers(${name} REUSE_FROM wg_test_headers)
  target_compile_definitions(${name} PRIVATE WG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_PREFIX "${name}."
                       PROPERTIES LABELS ${name} TIMEOUT 600)
endfunction()
