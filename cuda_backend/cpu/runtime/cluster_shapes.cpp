#include "cuda_backend/cpu/runtime/cluster_shapes.h"

#include <fmt/format.h>

#include <algorithm>

namespace wg::engine::cpu {
namespace {

constexpr std::uint32_t kMostPortableBlocks = 8;
/// On an H100.
constexpr std::uint32_t kMostClusterBlocks = 16;

std::string sizes_text(Dim3 shape) { return fmt::format("{} × {} × {}", shape.x, shape.y, shape.z); }

[[noreturn]] void fail_for_cluster(const std::string& cause) { fail(cudaErrorInvalidClusterSize, cause); }

}  // namespace

std::uint32_t most_blocks_in_cluster(const Runtime& runtime, const RegisteredKernel& kernel) {
  if (runtime.profile().attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) == 0) return 0;
  return kernel.allows_large_clusters ? kMostClusterBlocks : kMostPortableBlocks;
}

Dim3 cluster_of(const Runtime& runtime, const RegisteredKernel& kernel, Dim3 grid, Dim3 asked) {
  const Dim3 cluster = asked != Dim3{} ? asked : kernel.cluster;
  if (cluster == Dim3{}) {
    if (kernel.facts->needs_cluster)
      fail_for_cluster("The kernel has __cluster_dims__(), so it needs a cluster's size.");
    return cluster;
  }
  if (kernel.cluster != Dim3{} && cluster != kernel.cluster) {
    fail_for_cluster(fmt::format("It asks for clusters of {} blocks, but the kernel requires {}.", sizes_text(cluster),
                                 sizes_text(kernel.cluster)));
  }
  if (cluster.volume() == 0)
    fail_for_cluster(fmt::format("The cluster is {} blocks; each size must be at least 1.", sizes_text(cluster)));
  if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0) {
    fail_for_cluster(fmt::format("The grid is {} blocks; each size must be a multiple of the cluster's, which is {}.",
                                 sizes_text(grid), sizes_text(cluster)));
  }
  const std::uint32_t most = most_blocks_in_cluster(runtime, kernel);
  if (most == 0) fail_for_cluster("Clusters need compute capability 9.0.");
  if (const std::uint32_t bound = kernel.facts->bound_cluster_blocks; bound != 0 && cluster.volume() > bound) {
    fail_for_cluster(
        fmt::format("The cluster has {} blocks; this kernel's __launch_bounds__ allow {}.", cluster.volume(), bound));
  }
  if (cluster.volume() > most) {
    const bool can_opt_in = most == kMostPortableBlocks && cluster.volume() <= kMostClusterBlocks;
    fail_for_cluster(fmt::format("The cluster has {} blocks; this kernel is allowed {}.{}", cluster.volume(), most,
                                 can_opt_in ? " cudaFuncAttributeNonPortableClusterSizeAllowed allows more." : ""));
  }
  return cluster;
}

}  // namespace wg::engine::cpu
