// Arrays whose names, types and shapes are not in their declarations. The argument chooses the kernel.
#include <string>

__global__ void carved(const float* in, float* out, int count) {
  extern __shared__ char pool[];
  float* halves = reinterpret_cast<float*>(pool);
  float* quarters = halves + count;
  for (int k = threadIdx.x; k < count; k += blockDim.x) {
    halves[k] = in[k] + 0.5f;
    quarters[k] = k + 0.25f;
  }
  __syncthreads();
  for (int k = threadIdx.x; k < count; k += blockDim.x) out[k] = halves[count - 1 - k] + quarters[count - 1 - k];
}

__global__ void flat(const float* in, float* out, int width) {
  __shared__ float patch[8 * 16];
  int y = threadIdx.x / 16, x = threadIdx.x % 16;
  int at = (blockIdx.y * 8 + y) * width + blockIdx.x * 16 + x;
  patch[y * 16 + x] = in[at];
  __syncthreads();
  out[at] = patch[(7 - y) * 16 + x];
}

struct Body {
  float mass, speed;
};
struct World {
  float* heat;
};
__constant__ World world;

__global__ void members(const Body* bodies) {
  float speed = bodies[threadIdx.x + 1].speed;
  world.heat[threadIdx.x + 1] = speed;
}

__global__ void corner(float* out) {
  __shared__ float board[6][7];
  board[threadIdx.y][threadIdx.x] = 11 + threadIdx.x + 10 * threadIdx.y;
  __syncthreads();
  out[threadIdx.y * 4 + threadIdx.x] = board[threadIdx.y + 2][threadIdx.x + 3];
}

template <typename T>
T* zeros(int count) {
  T* data;
  cudaMalloc(&data, count * sizeof(T));
  cudaMemset(data, 0, count * sizeof(T));
  return data;
}

int main(int, char** arguments) {
  const std::string name = arguments[1];
  if (name == "carved") carved<<<1, 32, 2 * 48 * sizeof(float)>>>(zeros<float>(48), zeros<float>(48), 48);
  if (name == "flat") flat<<<dim3(5, 6), 128>>>(zeros<float>(48 * 80), zeros<float>(48 * 80), 80);
  if (name == "corner") corner<<<1, dim3(4, 4)>>>(zeros<float>(16));
  if (name == "members") {
    const World own{zeros<float>(16)};
    cudaMemcpyToSymbol(world, &own, sizeof own);
    members<<<1, 16>>>(zeros<Body>(16));
  }
  return cudaDeviceSynchronize();
}
