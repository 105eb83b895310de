# With Debian's own Python, which has its Selenium.
foreach(suite Lessons Runs)
  add_test(NAME Pages.${suite} COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/pages_test.py" ${suite})
  set_tests_properties(Pages.${suite} PROPERTIES ENVIRONMENT "WG_PROGRAM=$<TARGET_FILE:warpglass>" SKIP_RETURN_CODE 77
                                                 TIMEOUT 1500 COST 300)
endforeach()
