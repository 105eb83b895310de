wg_test(cpu_tests . wg_engine_tests wg_cpu)
