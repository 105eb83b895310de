// Kernels that change CUDA arrays through surfaces, so that a replay that is not undone shows.
#include <cstdio>
#include <vector>

__global__ void flat(cudaSurfaceObject_t surface, int* old) {
  old[threadIdx.x] = surf2Dread<int>(surface, 4 * threadIdx.x, 2);
  surf2Dwrite(old[threadIdx.x] + 1, surface, 4 * threadIdx.x, 2);
}

__global__ void deep(cudaSurfaceObject_t surface) {
  surf3Dwrite(surf3Dread<int>(surface, 4 * threadIdx.x, 2, 1) + 1, surface, 4 * threadIdx.x, 2, 1);
}

// Fills an array of 32 x 3 x layers with 7, and prints its last value after `launch`.
template <class Launch>
void with_surface(cudaArray_t array, size_t layers, Launch launch) {
  std::vector<int> values(32 * 3 * layers, 7);
  const cudaPitchedPtr host{values.data(), 32 * sizeof(int), 32, 3};
  const cudaMemcpy3DParms in{nullptr, {}, host, array, {}, {}, {32, 3, layers}, cudaMemcpyHostToDevice};
  const cudaMemcpy3DParms out{array, {}, {}, nullptr, {}, host, {32, 3, layers}, cudaMemcpyDeviceToHost};
  cudaMemcpy3D(&in);
  cudaResourceDesc resource{};
  resource.res.array.array = array;
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &resource);
  launch(surface);
  cudaMemcpy3D(&out);
  printf("%d\n", values.back());
}

int main() {
  int* old;
  cudaMalloc(&old, 32 * sizeof(int));
  const cudaChannelFormatDesc texel = cudaCreateChannelDesc<int>();
  const auto launch_flat = [&](cudaSurfaceObject_t surface) { flat<<<1, 32>>>(surface, old); };
  cudaArray_t array;
  cudaMallocArray(&array, &texel, 32, 3, cudaArraySurfaceLoadStore);
  with_surface(array, 1, launch_flat);
  cudaFreeArray(array);
  cudaMalloc3DArray(&array, &texel, {32, 3, 2}, cudaArraySurfaceLoadStore);
  with_surface(array, 2, [](cudaSurfaceObject_t surface) { deep<<<1, 32>>>(surface); });

  cudaMipmappedArray_t levels;
  cudaMallocMipmappedArray(&levels, &texel, {32, 3, 0}, 1, cudaArraySurfaceLoadStore);
  cudaGetMipmappedArrayLevel(&array, levels, 0);
  with_surface(array, 1, launch_flat);
  return cudaGetLastError();
}
