add_executable(warpglass_guard main.cpp ../temp_folder.cpp ../files.cpp)
target_include_directories(warpglass_guard PRIVATE "${PROJECT_SOURCE_DIR}")
set_target_properties(warpglass_guard PROPERTIES OUTPUT_NAME warpglass-guard
                                                 RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/warpglass")
