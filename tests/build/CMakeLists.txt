wg_test(build_tests . wg_build wg_driver)
