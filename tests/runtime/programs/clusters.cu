// The shapes that a cluster may have, and what the runtime tells of them.
#include "show.h"

__device__ unsigned seen;

__device__ void note() {
  const dim3 size = __clusterDim();
  seen = 1000000 * __clusterDimIsSpecified() + 10000 * size.x + 100 * size.y + size.z;
}

__global__ void plain() { if (threadIdx.x + blockIdx.x + blockIdx.y + blockIdx.z == 0) note(); }
__global__ void later() { if (threadIdx.x + blockIdx.x + blockIdx.y + blockIdx.z == 0) note(); }
__global__ void __cluster_dims__(2, 2) fixed() { if (threadIdx.x + blockIdx.x + blockIdx.y + blockIdx.z == 0) note(); }
__global__ void __cluster_dims__() open() { if (threadIdx.x + blockIdx.x + blockIdx.y + blockIdx.z == 0) note(); }
__global__ void __launch_bounds__(32, 1, 2) capped() { if (threadIdx.x + blockIdx.x + blockIdx.y + blockIdx.z == 0) note(); }

unsigned take_seen() {
  unsigned value = 0;
  const unsigned zero = 0;
  cudaMemcpyFromSymbol(&value, seen, sizeof value);
  cudaMemcpyToSymbol(seen, &zero, sizeof zero);
  return value;
}

struct Configuration : cudaLaunchConfig_t {
  Configuration(dim3 grid, dim3 cluster, unsigned threads = 32, size_t shared = 0)
      : cudaLaunchConfig_t{grid, threads, shared, nullptr, &attribute, 1} {
    attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  }
  cudaLaunchAttribute attribute{cudaLaunchAttributeClusterDimension};
};

cudaError_t launch(void (*kernel)(), dim3 grid, dim3 cluster) {
  const Configuration configuration(grid, cluster);
  return cudaLaunchKernelEx(&configuration, kernel);
}

#define RUN(...) SHOW(__VA_ARGS__), VALUE(take_seen())

void describe(void (*kernel)()) {
  cudaFuncAttributes a;
  cudaFuncGetAttributes(&a, kernel);
  printf("must be set %d, required %d %d %d, non-portable %d, policy %d\n", a.clusterDimMustBeSet,
         a.requiredClusterWidth, a.requiredClusterHeight, a.requiredClusterDepth, a.nonPortableClusterSizeAllowed,
         a.clusterSchedulingPolicyPreference);
}

/// How many clusters fit depends on how the card's SMs are grouped, which differs from one card to the next.
void occupancy(void (*kernel)(), dim3 grid, dim3 cluster, unsigned threads, size_t shared, bool is_given = true) {
  Configuration configuration(grid, cluster, threads, shared);
  configuration.numAttrs = is_given;
  int clusters = -1;
  int size = -1;
  const cudaError_t active = cudaOccupancyMaxActiveClusters(&clusters, kernel, &configuration);
  const cudaError_t potential = cudaOccupancyMaxPotentialClusterSize(&size, kernel, &configuration);
  cudaGetLastError();
  printf("grid %u, cluster %u of %u threads and %zu bytes: %s %d, %s %d\n", grid.x, is_given ? cluster.x : 0, threads,
         shared, cudaGetErrorName(active), clusters > 0 ? 1 : clusters, cudaGetErrorName(potential), size);
}

int main() {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  VALUE(properties.clusterLaunch);
  RUN(launch(plain, 4, 2));
  RUN(launch(plain, {2, 2, 4}, {2, 2, 2}));
  RUN(launch(plain, 6, 3));
  RUN(launch(plain, 3, 2));
  RUN(launch(plain, 4, {1, 2}));
  RUN(launch(plain, 4, {0, 0, 0}));
  RUN(launch(plain, 4, {2, 0, 0}));
  RUN(launch(plain, 0, 2));
  RUN(launch(plain, 9, 9));
  RUN(launch(plain, 16, 16));
  occupancy(plain, 64, 2, 128, 0);
  occupancy(plain, 64, 8, 1024, 0);
  occupancy(plain, 64, 16, 128, 0);
  occupancy(plain, 3, 2, 128, 0);
  occupancy(plain, 64, 2, 128, 0, false);
  occupancy(plain, 64, 2, 128, 100000);
  occupancy(plain, 64, 2, 2048, 0);
  occupancy(fixed, {64, 2}, 2, 128, 0, false);
  occupancy(fixed, {64, 2}, 2, 128, 0);
  occupancy(capped, 64, 2, 32, 0);
  SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributeClusterSchedulingPolicyPreference, 1));
  SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributeClusterSchedulingPolicyPreference, 9));
  describe(plain);
  RUN(launch(plain, 16, 16));
  RUN(launch(plain, 17, 17));
  occupancy(plain, 64, 16, 128, 0);

  describe(fixed);
  LAUNCH(fixed<<<dim3(4, 2), 32>>>());
  VALUE(take_seen());
  LAUNCH(fixed<<<4, 32>>>());
  RUN(launch(fixed, {4, 2}, {2, 2}));
  RUN(launch(fixed, {4, 2}, 4));
  SHOW(cudaFuncSetAttribute(fixed, cudaFuncAttributeRequiredClusterWidth, 4));
  describe(open);
  LAUNCH(open<<<4, 32>>>());
  RUN(launch(open, 4, 4));
  RUN(launch(capped, 4, 2));
  RUN(launch(capped, 4, 4));

  SHOW(cudaFuncSetAttribute(later, cudaFuncAttributeClusterDimMustBeSet, 1));
  SHOW(cudaFuncSetAttribute(later, cudaFuncAttributeRequiredClusterWidth, -1));
  SHOW(cudaFuncSetAttribute(later, cudaFuncAttributeRequiredClusterWidth, 2));
  LAUNCH(later<<<4, 32>>>());
  VALUE(take_seen());
  SHOW(cudaFuncSetAttribute(later, cudaFuncAttributeRequiredClusterHeight, 1));
  SHOW(cudaFuncSetAttribute(later, cudaFuncAttributeRequiredClusterDepth, 1));
  describe(later);
  LAUNCH(later<<<4, 32>>>());
  VALUE(take_seen());
  RUN(launch(later, 4, 4));
}
