find_package(GTest CONFIG REQUIRED)
# Tests spend their time in the product and the toolkit, and build twice as fast unoptimised.
target_compile_options(wg_test_headers PUBLIC -O0)
target_link_libraries(wg_test_headers PRIVATE GTest::gmock)
include(GoogleTest)

# Each folder with a CMakeLists.txt is one test program.
file(GLOB suites CONFIGURE_DEPENDS "*/CMakeLists.txt")
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()

# The targets that `target` links, directly or not, with itself.
function(wg_link_closure target result)
  set(found ${target})
  set(waiting ${target})
  while(waiting)
    list(POP_FRONT waiting next)
    get_property(links TARGET ${next} PROPERTY LINK_LIBRARIES)
    foreach(link IN LISTS links)
      if(NOT link IN_LIST found AND link MATCHES "^wg_")
        list(APPEND waiting ${link})
      endif()
      list(APPEND found ${link})
    endforeach()
  endwhile()
  list(REMOVE_DUPLICATES found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()

wg_link_closure(wg_player player_links)
wg_link_closure(warpglass-viewer viewer_links)
list(FILTER viewer_links INCLUDE REGEX "^(wg_|CUDA::)")
set(player_archives ${player_links})
list(FILTER player_archives INCLUDE REGEX "^wg_")
list(TRANSFORM player_archives REPLACE "(.+)" "$<TARGET_FILE:\\1>")
add_test(NAME Layers.IncludeOnlyWhatLiesBelow
         COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DNM=${CMAKE_NM}" "-DPLAYER_LINKS=${player_links}"
                 "-DPLAYER_ARCHIVES=${player_archives}" "-DVIEWER_LINKS=${viewer_links}"
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake")
add_test(NAME ViewerAlone.OpensRecordingsAndRunsProgramsOnlyElsewhere
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/viewer" "$<TARGET_FILE:warpglass-viewer>" "$<TARGET_FILE:warpglass_backend>")
add_test(NAME Setup.TakesCondaForgeAloneWhateverTheDriver COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/setup")
add_test(NAME Install.RunsElsewhereWithNoEnvironment COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install" "${PROJECT_BINARY_DIR}")
