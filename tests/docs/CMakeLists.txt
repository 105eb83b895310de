add_test(NAME Docs.EveryLinkLeadsSomewhere
         COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/links.cmake")
add_test(NAME Docs.BrokenLinksAreFound
         COMMAND "${CMAKE_COMMAND}" "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/broken" -P
                 "${CMAKE_CURRENT_SOURCE_DIR}/broken_links.cmake")
add_test(NAME Docs.TheWalkThroughQuotesTheProgram
         COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DPROGRAM=$<TARGET_FILE:warpglass>"
                 "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/walk" -P "${CMAKE_CURRENT_SOURCE_DIR}/walk_through.cmake")
