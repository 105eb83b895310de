wg_test(viz_tests . wg_model)
