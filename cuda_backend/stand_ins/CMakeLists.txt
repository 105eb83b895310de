# Both engines' libraries have these. Nothing else may, since they take the place of the C library's functions.
add_library(wg_stand_ins OBJECT)
wg_sources(wg_stand_ins .)
target_link_libraries(wg_stand_ins PRIVATE wg_engine)
target_precompile_headers(wg_stand_ins REUSE_FROM wg_headers)
