// cuBLAS and cuRAND.
#include "core/text/regex.h"
#include "tests/runtime/cpu_runtime.h"

namespace wg::test {
namespace {

TEST_F(CpuRuntime, CublasAnswersAsOnAGpu) {
  // Where NVIDIA's library prints a line about a bad argument, the engine gives a finding.
  const std::string expected = Regex(R"( \*\* On entry to .*\n)").replace_all(read_file(program("blas.txt")), "");
  EXPECT_EQ(output_of({program("blas.cu")}), expected);
  EXPECT_THAT(findings(), HasSubstr("The leading dimension of A is 4, but A lies in memory as 5 rows by 7 columns"));
  for (const Finding& finding : recording.findings()) EXPECT_EQ(finding.kind, FindingKind::ApiError) << finding.message;
}

TEST_F(CpuRuntime, CurandGivesAGpusNumbers) { expect_as_on_gpu("random"); }

TEST_F(CpuRuntime, ALibrarysWorkIsListedWritesItsResultAndIsOrderedInItsStream) {
  const std::filesystem::path main = put("main.cu", R"(#include <cublas_v2.h>
    #include <cstdio>
    #include <string>
    __global__ void fill(float* p) { p[threadIdx.x] = 1; }
    __global__ void raise(float* p) { p[threadIdx.x] += 1; }
    int main(int, char** words) {
      const std::string way = words[1];
      float *a, *c, host[16], one = 1, zero = 0;
      cudaMalloc(&a, sizeof host);
      cudaMalloc(&c, sizeof host);
      cudaStream_t own, other;
      cudaStreamCreate(&own);
      cudaStreamCreate(&other);
      cublasHandle_t handle;
      cublasCreate(&handle);
      cublasSetStream(handle, own);
      fill<<<1, 16, 0, own>>>(a);
      const int k = way == "large" ? 5 : 4;
      cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, 4, 4, k, &one, a, 4, way == "host" ? host : a, 4, &zero, c, 4);
      raise<<<1, 16, 0, way == "race" ? other : own>>>(c);
      const cudaError_t result = cudaMemcpy(host, c, sizeof host, cudaMemcpyDeviceToHost);
      result == cudaSuccess ? printf("%g", host[15]) : printf("%s", cudaGetErrorName(result));
    })");
  options.program_arguments = {"right"};
  EXPECT_EQ(output_of({main}), "5");
  EXPECT_THAT(errors_and_warnings(), testing::IsEmpty());
  EXPECT_EQ(recording.launches().size(), 2);
  const HostCall& call = recording.host_calls_after(1).front();
  EXPECT_EQ(std::tuple(call.kind, call.function, call.label, call.line, call.bytes, call.stream),
            std::tuple(HostCallKind::Library, "cublasSgemm", "c", 19, 64, 1));

  options.program_arguments = {"race"};
  run({main});
  EXPECT_THAT(findings(), AllOf(HasSubstr("launch of raise"), HasSubstr("cublasSgemm")));
  options.program_arguments = {"host"};
  EXPECT_EQ(output_of({main}), "cudaErrorIllegalAddress");
  EXPECT_THAT(findings(), testing::StartsWith("19: cublasSgemm reads B, but that is host memory."));
  options.program_arguments = {"large"};
  run({main});
  EXPECT_THAT(findings(), HasSubstr("cublasSgemm reads A up to byte 80 of a, which was given 64 bytes on line 9"));
}

TEST_F(CpuRuntime, TheBlasIsLoadedOnlyWhenNeededAndLeavesTheProgramsOwnAlone) {
  options.build.nvcc_flags = {"-Xlinker=--export-dynamic"};
  const std::filesystem::path main = put("main.c", R"(#include <cublasXt.h>
    #include <cublasLt.h>
    #include <curand.h>
    #include <dlfcn.h>
    #include <stdio.h>
    #include <stdlib.h>
    void sgemm_(void) { abort(); }
    void cblas_sgemm(void) { abort(); }
    int has(const char* file) { return dlopen(file, RTLD_LAZY | RTLD_NOLOAD) != NULL; }
    int main(void) {
      float a[2] = {2, 3}, c = 0, one = 1;
      cublasXtHandle_t handle;
      cublasXtCreate(&handle);
      printf("%d %d ", has("libblis.so"), has("libcurand.so"));
      cublasXtSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 2, &one, a, 1, a, 2, &one, &c, 1);
      printf("%d %g", has("libblis.so"), c);
      return 0;
    })");
  EXPECT_EQ(output_of({main}), "0 0 1 13");
}

TEST_F(CpuRuntime, WhatTheEnginesCublasLacksIsNamedAndAMissingIncludeIsNot) {
  const std::string body = "\nint main() { return cublasStrsm(0, {}, {}, {}, {}, 0, 0, 0, 0, 0, 0, 0); }";
  EXPECT_THAT(refusal_of({put("solve.cpp", "#include <cublas_v2.h>" + body)}), HasSubstr("needs cublasStrsm"));
  EXPECT_THAT(diagnostics(), HasSubstr("solve.cpp:2: the CPU engine lacks cublasStrsm"));
  EXPECT_EQ(refusal_of({put("forgot.cpp", "int main() { cublasHandle_t handle; }")}), "The program did not compile.");
}

}  // namespace
}  // namespace wg::test
