wg_test(runtime_tests . wg_local)
