add_executable(stand_in_program programs/stand_in.cpp)
target_link_libraries(stand_in_program PRIVATE wg_plan)

wg_test(session_tests . wg_local)
target_compile_definitions(session_tests PRIVATE WG_STAND_IN_PROGRAM="$<TARGET_FILE:stand_in_program>"
                                                 WG_FAKE_DRIVER="$<TARGET_FILE:fake_driver>")
add_dependencies(session_tests stand_in_program fake_driver)
