find_package(tomlplusplus CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

wg_library(wg_exercises . wg_session wg_views)
target_link_libraries(wg_exercises PRIVATE wg_lesson_disk wg_export tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)
