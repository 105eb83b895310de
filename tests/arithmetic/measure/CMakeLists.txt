# Remakes measured_forms.zst on a GPU.
add_executable(measure_forms kernels.cpp main.cpp)
target_link_libraries(measure_forms PRIVATE wg_forms wg_driver CUDA::cudart)
