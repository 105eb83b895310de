// Two launches over more threads and elements than a recording keeps whole.
#include <unistd.h>

constexpr int kCount = 1 << 17;

__global__ void scale(int* data, int factor) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int* mine = data + i;
  *mine = i * factor;
}

// With an argument that names a file which exists, its memory lies elsewhere.
int main(int count, char** words) {
  int* data;
  if (count > 1) {
    cudaMalloc(&data, access(words[1], F_OK) == 0 ? 64 << 20 : 4);
    cudaFree(data);
  }
  cudaMalloc(&data, kCount * sizeof(int));
  scale<<<kCount / 64, 64>>>(data, 2);
  scale<<<kCount / 64, 64>>>(data, 3);
  return cudaDeviceSynchronize();
}
