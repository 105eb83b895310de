wg_library(wg_lesson_disk . wg_lesson wg_file)
target_link_libraries(wg_lesson_disk PRIVATE libzip::zip)
