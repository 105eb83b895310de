add_subdirectory(forms)
add_subdirectory(measure)
wg_test(arithmetic_tests . wg_forms)
