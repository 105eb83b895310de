// Graphs, and launches from kernels.
#include "tests/runtime/cpu_runtime.h"

namespace wg::test {
namespace {

TEST_F(CpuRuntime, GraphsAndCapturesAnswerAsOnAGpu) {
  expect_as_on_gpu("graphs");
  EXPECT_THAT(notices(1), HasSubstr("node of a CUDA graph"));
  std::vector<std::uint32_t> branches;
  for (const HostCall& call : recording.other_calls()) {
    if (call.kind == HostCallKind::Launch && branches.size() < 3) branches.push_back(call.branch);
  }
  EXPECT_THAT(branches, testing::ElementsAre(1, 2, 1));
  EXPECT_THAT(findings(), HasSubstr("The default stream cannot be captured"));
  for (const Finding& finding : recording.findings()) EXPECT_EQ(finding.kind, FindingKind::ApiError) << finding.message;
}

TEST_F(CpuRuntime, NodesWithNoEdgeBetweenThemRaceAndLaunchesOfOneGraphDoNot) {
  const std::filesystem::path main = put("main.cu", R"(#include <cstdio>
    __global__ void raise(int* p) { ++*p; }
    int main(int count, char**) {
      int* p;
      cudaMalloc(&p, 4);
      cudaMemset(p, 0, 4);
      void* arguments[] = {&p};
      const cudaKernelNodeParams kernel{(void*)raise, 1, 1, 0, arguments};
      cudaGraph_t graph;
      cudaGraphNode_t first, second;
      cudaGraphCreate(&graph, 0);
      cudaGraphAddKernelNode(&first, graph, nullptr, 0, &kernel);
      cudaGraphAddKernelNode(&second, graph, &first, count == 1, &kernel);
      cudaGraphExec_t executable;
      cudaGraphInstantiate(&executable, graph);
      for (int i = 0; i < 2; ++i) {
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        cudaGraphLaunch(executable, stream);
      }
      cudaMemcpy(&count, p, 4, cudaMemcpyDeviceToHost);
      printf("%d", count);
    })");
  EXPECT_EQ(output_of({main}), "4");
  EXPECT_EQ(findings(), "");
  options.program_arguments = {"unordered"};
  run({main});
  EXPECT_THAT(findings(), HasSubstr("launch of raise"));
}

TEST_F(CpuRuntime, KernelsLaunchKernelsAsOnAGpuAndEachIsCounted) {
  expect_as_on_gpu("children");
  EXPECT_THAT(notices(2), HasSubstr("ordered made this launch"));
  EXPECT_TRUE(launch(2).counts.has_value());
  const std::vector<Finding> found = errors_and_warnings();
  ASSERT_EQ(found.size(), 3);
  for (const Finding& finding : found) EXPECT_EQ(finding.kind, FindingKind::InvalidLaunch) << finding.message;
  EXPECT_THAT(found[0].message, HasSubstr("2048"));
  EXPECT_THAT(found[0].lines, testing::ElementsAre(61));
}

}  // namespace
}  // namespace wg::test
