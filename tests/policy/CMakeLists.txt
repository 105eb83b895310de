wg_test(policy_tests . wg_engine)
