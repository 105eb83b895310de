wg_test(engine_tests . wg_engine)
