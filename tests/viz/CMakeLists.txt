wg_test(viz_tests . wg_views wg_file)
