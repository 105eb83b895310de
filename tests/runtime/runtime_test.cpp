// The CUDA runtime of the CPU engine.
#include "core/system/process.h"
#include "cuda_backend/build/toolkit/toolkit.h"
#include "tests/runtime/cpu_runtime.h"

namespace wg::test {

using namespace app;
using namespace build;

EngineChoice engine_under_test() { return EngineChoice::Cpu; }

namespace {

namespace fs = std::filesystem;

TEST_F(CpuRuntime, MemoryCallsAnswerAsOnAGpu) { expect_as_on_gpu("memory"); }

TEST_F(CpuRuntime, DeviceCallsAndFaultsAnswerAsOnAGpu) { expect_as_on_gpu("device"); }

// This has the measured residencies of the h100 profile.
TEST_F(CpuRuntime, LaunchesOccupancyStreamsAndEventsAnswerAsOnAGpu) {
  expect_as_on_gpu("execution");
  ASSERT_EQ(recording.diagnostics().size(), 1) << diagnostics();
  EXPECT_THAT(diagnostics(),
              AllOf(testing::StartsWith("execution.cu:"), HasSubstr("this CPU"), HasSubstr("nothing about a GPU")));
}

TEST_F(CpuRuntime, ManagedMemoryStaleHandlesAndLateLaunchesWithAStreamForEachThread) {
  options.build.nvcc_flags = {"--default-stream=per-thread"};
  EXPECT_EQ(output_of({program("cpu_only.cu")}),
            "cudaMemAdvise(p, 16, cudaMemAdviseSetPreferredLocation, gpu): cudaSuccess\n"
            "cudaMemPrefetchAsync(p, 16, gpu, 0): cudaSuccess\n"
            "cudaMemPrefetchAsync(p, 17, gpu, 0): cudaErrorInvalidValue\n"
            "cudaMemPrefetchAsync(p, 16, no_gpu, 0): cudaErrorInvalidDevice\n"
            "cudaMemcpyFromSymbol(&copied, results, 4, 8): cudaSuccess\n"
            "60 40 50 1\n"
            "cudaFree(results): cudaErrorInvalidValue\n"
            "cudaFree(p): cudaSuccess\n"
            "say<<<1, 1, 0, stream>>>(0): cudaErrorInvalidResourceHandle\n"
            "cudaEventRecord(event): cudaErrorInvalidResourceHandle\n"
            "child: cudaErrorInitializationError\n"
            "kernel 1\nkernel 2\nkernel 3\n");
  EXPECT_THAT(printed(OutputStream::Stderr), HasSubstr("not its children"));
}

TEST_F(CpuRuntime, TexturesAndSurfacesFollowTheProgrammingGuide) {
  options.build.nvcc_flags = {"--extended-lambda"};
  EXPECT_EQ(output_of({program("textures.cu")}), "67 checks\n");
  EXPECT_THAT(notices(1), HasSubstr("on line 69 are counted, but not their sectors"));

  for (const auto& [fault, error, words] : {std::array{"outside", "cudaErrorIllegalAddress", "outside a surface"},
                                            {"misaligned", "cudaErrorMisalignedAddress", "x counts bytes"},
                                            {"destroyed", "cudaErrorIllegalAddress", "does not exist"}}) {
    options.program_arguments = {fault};
    EXPECT_THAT(output_of({program("textures.cu")}), HasSubstr(error));
    EXPECT_THAT(recording.launches().back().findings.at(0).message, HasSubstr(words));
  }
}

TEST_F(CpuRuntime, AProfileSetsTheArchitectureAndAUnitMayHaveOnlyVariables) {
  options.gpu_profile = "t4";
  options.build.libraries = {"cudart", "cuda", "curand", "cublas"};
  const fs::path main = put("main.cu", R"(#include <cstdio>
    int stored();
    __global__ void say() {
    #ifdef __CUDA_ARCH__
      printf("%d ", __CUDA_ARCH__);
    #endif
    }
    int main() { say<<<1, 1>>>(); printf("%d", stored()); })");
  const fs::path store = put("store.cu", R"(__device__ int kept = 42;
    int stored() { int n = 0; cudaMemcpyFromSymbol(&n, kept, 4); return n; })");
  EXPECT_EQ(output_of({main, store}), "750 42");
  EXPECT_EQ(recording.device().value().name, "Tesla T4");
  EXPECT_EQ(recording.launches().at(0).begin.occupancy->blocks_per_sm, 16);
}

TEST_F(CpuRuntime, RelocatableUnitsShareVariablesAndWhatAKernelCannotAskTheRuntimeIsRefused) {
  options.build.nvcc_flags = {"-rdc=true"};
  options.record_to = path("run.wgr");
  const fs::path main = put("main.cu", R"(#include <cstdio>
    extern __managed__ int result;
    extern __constant__ int factor;
    __device__ int scaled(int);
    __global__ void child() { result = scaled(6); }
    __global__ void parent() { size_t n; cudaDeviceGetLimit(&n, cudaLimitStackSize); }
    int main() {
      const int seven = 7;
      cudaMemcpyToSymbol(factor, &seven, 4);
      child<<<1, 1>>>();
      cudaDeviceSynchronize();
      printf("%d\n", result);
      parent<<<1, 1>>>();
      puts("not reached");
    })");
  const fs::path part = put("part.cu", R"(__managed__ int result;
    __constant__ int factor;
    __device__ int scaled(int n) { return n * factor; })");
  EXPECT_THAT(refusal_of({main, part}),
              AllOf(HasSubstr("parent"), HasSubstr("cudaDeviceGetLimit"), HasSubstr("main.cu:6")));
  EXPECT_EQ(printed(), "42\n");
  EXPECT_TRUE(fs::exists(options.record_to)) << "the launch before the refusal is kept";
}

TEST_F(CpuRuntime, WithoutClustersEachBlockIsOneOfItsOwn) {
  const fs::path main = put("main.cu", R"(#include <cstdio>
    __global__ void plain() {
      __shared__ unsigned word;
      if (threadIdx.x == 63) word = __clusterIdx().y + 10 * __clusterGridDimInClusters().y;
      __cluster_barrier_arrive();
      __cluster_barrier_wait();
      if (threadIdx.x == 0)
        printf("%u %u %u %u %u,", word, __clusterSizeInBlocks(), __clusterDim().z, __clusterRelativeBlockRank(),
               __clusterDimIsSpecified());
    }
    int main() { plain<<<dim3(1, 2), 64>>>(); return cudaDeviceSynchronize(); })");
  EXPECT_EQ(output_of({main}), "20 1 1 0 0,21 1 1 0 0,");
  EXPECT_THAT(launch(1).findings, testing::IsEmpty());
}

TEST_F(CpuRuntime, ClustersAreTakenAndRefusedAsOnAGpu) {
  expect_as_on_gpu("clusters");
  EXPECT_EQ(launch(2).begin.cluster, (Dim3{2, 2, 2}));
  EXPECT_THAT(findings(), HasSubstr("The grid is 3 × 1 × 1 blocks; each size must be a multiple of the cluster's"));
}

TEST_F(CpuRuntime, TensorMapsAreCheckedAsByTheDriver) {
  expect_as_on_gpu("driver");
  EXPECT_THAT(findings(), HasSubstr("cuTensorMapEncodeTiled fails with \"invalid argument\". The rank is 0"));
}

TEST_F(CpuRuntime, ADriverFunctionThatIsLookedUpIsRefusedOnlyWhenItIsCalled) {
  const fs::path main = put("main.cpp", R"(#include <cuda_runtime.h>
    #include <cstdio>
    int main() {
      int (*function)();
      printf("%d", cudaGetDriverEntryPointByVersion("cuTensorMapEncodeIm2col", (void**)&function, 12000, 0));
      fflush(stdout);
      return function();
    })");
  EXPECT_THAT(refusal_of({main}), HasSubstr("needs the driver's cuTensorMapEncodeIm2col"));
  EXPECT_EQ(printed(), "0");
}

TEST_F(CpuRuntime, AClustersBarrierIsNotThatOfSyncthreads) {
  const fs::path main = put("main.cu", R"(#include <cstdio>
    __global__ void __cluster_dims__(1, 1, 1) split() {
      __shared__ volatile unsigned word;
      if (threadIdx.x == 0) word = 1;
      __cluster_barrier_arrive();
      if (threadIdx.x >= 32) __cluster_barrier_wait();
      if (threadIdx.x == 32) word = word + 6;
      __syncthreads();
      if (threadIdx.x == 0) printf("%u", word);
      if (threadIdx.x < 32) __cluster_barrier_wait();
    }
    int main() { split<<<1, 64>>>(); return cudaDeviceSynchronize(); })");
  EXPECT_EQ(output_of({main}), "7");
  for (const Finding& finding : launch(1).findings) EXPECT_NE(finding.severity, Severity::Error) << finding.message;
}

TEST_F(CpuRuntime, AKernelKnowsThatClustersOfOneBlockWereAskedFor) {
  const fs::path main = put("main.cu", R"(#include <cstdio>
    __global__ void plain() { printf("%u", __clusterDimIsSpecified()); }
    __global__ void __cluster_dims__(1, 1, 1) single() { printf("%u", __clusterDimIsSpecified()); }
    int main() {
      cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
      cluster.val.clusterDim = {1, 1, 1};
      const cudaLaunchConfig_t config{1, 1, 0, 0, &cluster, 1};
      cudaLaunchKernelEx(&config, plain);
      plain<<<1, 1>>>();
      single<<<1, 1>>>();
      return cudaDeviceSynchronize();
    })");
  EXPECT_EQ(output_of({main}), "101");
}

TEST_F(CpuRuntime, TheHeapKeepsItsSizeFromItsFirstUseUntilAReset) {
  const fs::path main = put("main.cu", R"(#include <cstdio>
    __device__ void* kept;
    __global__ void take() { kept = malloc(4); }
    void resize() { puts(cudaGetErrorName(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20))); }
    int main() { take<<<1, 1>>>(); resize(); cudaDeviceReset(); resize(); })");
  EXPECT_EQ(output_of({main}), "cudaErrorInvalidValue\ncudaSuccess\n");
}

TEST_F(CpuRuntime, AKernelWithNoSourceIsRefusedAndTheHostCannotReadDeviceMemory) {
  const fs::path part = put("part.cu", "__global__ void hidden() {}\nvoid launch() { hidden<<<1, 1>>>(); }");
  const Toolkit toolkit = find_toolkit();
  ASSERT_TRUE(run_to_end({.executable = toolkit.nvcc,
                          .arguments = {"-c", part, "-o", path("part.o")},
                          .environment = {{"NVCC_CCBIN", find_host_compiler(toolkit)}}})
                  .succeeded());
  const fs::path main = put("main.cpp", R"(#include <cuda_runtime.h>
    void launch();
    int main(int count, char**) { int* p; cudaMalloc(&p, 4); if (count > 1) return *p; launch(); })");
  EXPECT_THAT(refusal_of({main, path("part.o")}), HasSubstr("The kernel hidden comes from an object file"));
  options.program_arguments = {"read"};
  EXPECT_THAT(run({main, path("part.o")}).message, HasSubstr("line 3 uses device memory on the host"));
}

TEST_F(CpuRuntime, WhatTheEngineLacksIsNamedAtItsLine) {
  options.build.libraries = {"cuda", "curand"};
  const fs::path main = put("main.cpp", R"(#include <cuda.h>
    #include <cuda_runtime.h>
    #include <curand.h>
    extern "C" void cudaOfMyOwn();
    extern "C" int cufftDestroy(int);
    int main() {
      cudaIpcCloseMemHandle(nullptr);
      cuMemAlloc(nullptr, 4);
      curandDestroyDistribution(nullptr);
      cudaOfMyOwn();
      cufftDestroy(0);
    })");
  EXPECT_EQ(refusal_of({main}),
            "The program needs cuFFT, cuMemAlloc, cudaIpcCloseMemHandle, curandDestroyDistribution, which the CPU "
            "engine lacks. The GPU engine builds with NVIDIA's own libraries.");
  EXPECT_THAT(diagnostics(),
              AllOf(HasSubstr("main.cpp:7: the CPU engine lacks cudaIpcCloseMemHandle\n"),
                    HasSubstr("main.cpp:8: the CPU engine lacks cuMemAlloc\n"),
                    HasSubstr("main.cpp:10: undefined reference to `cudaOfMyOwn'"),
                    HasSubstr("main.cpp:11: cufftDestroy is part of cuFFT, which the CPU engine lacks")));
  // No toolkit has this header, so the GPU engine would not find it either.
  EXPECT_EQ(refusal_of({put("blas.cpp", "#include <cublas_v9.h>\n")}), "The program did not compile.");
}

}  // namespace
}  // namespace wg::test
