wg_library(wg_forms forms wg_cpu_arithmetic wg_build)
wg_test(arithmetic_tests . wg_forms)

# Remakes measured_forms.zst on a GPU.
add_executable(measure_forms measure/kernels.cpp measure/main.cpp)
target_link_libraries(measure_forms PRIVATE wg_forms wg_driver CUDA::cudart)
