wg_test(core_tests . wg_analysis)
