add_subdirectory(fake)

wg_test(driver_tests . wg_local wg_gpu ${CMAKE_DL_LIBS})
target_compile_definitions(driver_tests PRIVATE WG_FAKE_DRIVER="$<TARGET_FILE:fake_driver>"
                                                WG_FAKE_RUNTIME_DIR="$<TARGET_FILE_DIR:fake_runtime>")
add_dependencies(driver_tests fake_driver fake_runtime)
