// Thousands of blocks, each with a __shared__ array of its own.
__global__ void sign(int* out) {
  __shared__ int box[256];
  int t = threadIdx.x;
  box[t] = blockIdx.x;
  __syncthreads();
  out[blockIdx.x * 256 + t] =
      box[255 - t];
}

int main() {
  const int blocks = 8000;
  int* out;
  cudaMalloc(&out, blocks * 256 * sizeof(int));
  sign<<<blocks, 256>>>(out);
  return cudaDeviceSynchronize() != cudaSuccess;
}
