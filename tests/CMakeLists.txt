find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Each folder with a CMakeLists.txt is one test program.
file(GLOB suites CONFIGURE_DEPENDS "*/CMakeLists.txt")
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
