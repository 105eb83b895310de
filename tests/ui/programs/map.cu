// Launches for the Map. The argument chooses among them.
#include <string>
#include <utility>
#include <vector>

__global__ void scale(const int* from, int* to, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    to[i] = 3 * from[i];
}

__global__ void label(int* board, int across, int down) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < across && y < down) board[y * across + x] = 100 + 10 * y + x;
}

__global__ void stack(int* box, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  box[(z * side + y) * side + x] = 100 * (z + 1) + 10 * y + x;
}

__global__ void stride(int* to, int count) {
  for (int k = blockIdx.x * blockDim.x + threadIdx.x; k < count; k += gridDim.x * blockDim.x) to[k] += 100;
}

__global__ void pairs(int* to) { to[(blockIdx.x * blockDim.x + threadIdx.x) / 2] = threadIdx.x; }

__global__ void evens(int* to) {
  if (threadIdx.x % 2 == 0) to[threadIdx.x] = 7;
}

__global__ void twice(volatile int* to) {
  to[threadIdx.x] = 1;
  if (threadIdx.x < 2) to[threadIdx.x] = 2;
}

__global__ void spare(int* to) { to[threadIdx.x] = 50 + threadIdx.x; }

__global__ void diffuse(const float* now, float* next, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x == side - 1 || y == side - 1) return;
  int at = y * side + x;
  next[at] = 0.2f * (now[at] + now[at - 1] + now[at + 1] + now[at - side] + now[at + side]);
}

__global__ void paint(uchar3* picture, int across) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  picture[y * across + x] = x < across / 2 ? make_uchar3(200, 10, 90) : make_uchar3(20, 220, 30);
}

__global__ void number(int* wide, int across) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  wide[y * across + x] = 10000 * y + x;
}

template <typename T>
T* fresh(int count) {
  T* array;
  cudaMalloc(&array, count * sizeof(T));
  return array;
}

template <typename T>
T* holding(const std::vector<T>& values) {
  T* array = fresh<T>(values.size());
  cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}

template <typename T>
void take_back(const T* array, int count) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), array, count * sizeof(T), cudaMemcpyDeviceToHost);
}

int main(int, char** words) {
  const std::string what = words[1];
  if (what == "blackboard") {
    int *to = fresh<int>(10), *board = fresh<int>(35), *box = fresh<int>(64);
    scale<<<3, 4>>>(holding<int>({20, 21, 22, 23, 24, 25, 26, 27, 28, 29}), to, 10);
    label<<<dim3(2, 2), dim3(4, 4)>>>(board, 7, 5);
    stack<<<dim3(2, 2, 2), dim3(2, 2, 2)>>>(box, 4);
    stride<<<2, 2>>>(to, 10);
    take_back(to, 10);
  } else if (what == "marks") {
    int* to = fresh<int>(8);
    evens<<<1, 8>>>(to);
    take_back(to, 8);
    twice<<<1, 8>>>(to);
    take_back(to, 8);
    pairs<<<4, 4>>>(to);
    take_back(to, 8);
    spare<<<1, 8>>>(to);
    take_back(to, 5);
  } else if (what == "plate") {
    std::vector<float> plate(48 * 48);
    for (int at = 0; at < 48 * 48; ++at) plate[at] = at / 48 / 8 == 2 && at % 48 / 8 == 3 ? 80 : 0;
    float *now = holding(plate), *next = holding(plate);
    for (int step = 0; step < 40; ++step) {
      diffuse<<<dim3(3, 3), dim3(16, 16)>>>(now, next, 48);
      std::swap(now, next);
    }
    take_back(now, 48 * 48);
  } else if (what == "picture") {
    paint<<<dim3(64, 40), dim3(16, 16)>>>(fresh<uchar3>(1024 * 640), 1024);
  } else if (what == "wide") {
    number<<<dim3(96, 64), dim3(16, 16)>>>(fresh<int>(1536 * 1024), 1536);
  }
  return cudaDeviceSynchronize();
}
