// Compiled ahead, to machine code alone, for library_user.cu.
__global__ void fill_kernel(int* values, int value) { values[threadIdx.x] = value; }

void fill(int* values, int value) { fill_kernel<<<1, 32>>>(values, value); }
