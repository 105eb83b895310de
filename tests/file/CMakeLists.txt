wg_test(file_tests . wg_file wg_system)
