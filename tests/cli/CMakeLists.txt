find_package(nlohmann_json CONFIG REQUIRED)

add_library(stand_in_driver SHARED programs/stand_in_driver.cpp)
target_include_directories(stand_in_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

wg_test(cli_tests . wg_cli wg_gui wg_local nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE WG_PROGRAM="$<TARGET_FILE:warpglass>"
                                             WG_STAND_IN_DRIVER_DIR="$<TARGET_FILE_DIR:stand_in_driver>")
add_dependencies(cli_tests warpglass stand_in_driver)
