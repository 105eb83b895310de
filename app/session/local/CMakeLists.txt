wg_library(wg_local . wg_session wg_build wg_driver wg_profile)
target_compile_definitions(wg_local PRIVATE WG_VERSION="${PROJECT_VERSION}")
target_link_libraries(wg_local PRIVATE wg_engine)
