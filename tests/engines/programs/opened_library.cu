// Built apart, as a shared library that opens_library.cu opens while it runs.
__global__ void triple(int* numbers) {
  numbers[threadIdx.x] *= 3;
}

extern "C" void triple_all(int* values) { triple<<<1, 64>>>(values); }
