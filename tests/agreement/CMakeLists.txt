wg_library(wg_agreement . wg_analysis wg_fmt)
add_subdirectory(main)
