// measure_forms OUTPUT_FILE [RANDOM_CASES]: runs every supported form on a GPU, and saves the results.
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <stdexcept>

#include "core/system/files.h"
#include "core/system/process.h"
#include "core/system/temp_folder.h"
#include "cuda_backend/build/driver/driver.h"
#include "cuda_backend/build/toolkit/in_parallel.h"
#include "cuda_backend/build/toolkit/toolkit.h"
#include "tests/arithmetic/forms/measurements.h"
#include "tests/arithmetic/measure/kernels.h"

namespace wg::test {
namespace {

using namespace build;

constexpr std::uint32_t kDefaultRandomCases = 256;
constexpr std::size_t kFormsInModule = 100;

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

GpuIdentity find_gpu() {
  const DriverFacts facts = query_driver();
  if (const auto problem = find_problem(facts)) throw std::runtime_error(problem->message());
  if (facts.gpu->compute_major < kComputeMajor)
    throw std::runtime_error(fmt::format("{} lacks some forms: they need sm_{}0.", facts.gpu->name, kComputeMajor));
  return *facts.gpu;
}

std::string assemble(std::span<const Form> forms, const Toolkit& toolkit, const GpuIdentity& gpu) {
  const TempFolder folder;
  write_file(folder.path() / "forms.ptx", module_text(forms));
  const ToolResult result = run_to_end({.executable = toolkit.nvcc.parent_path() / "ptxas",
                                        .arguments = {"-arch=" + gpu.arch(), "forms.ptx", "-o", "forms.cubin"},
                                        .working_folder = folder.path()});
  if (!result.succeeded()) throw std::runtime_error(result.err);
  return read_file(folder.path() / "forms.cubin");
}

std::unique_ptr<void, decltype(&cudaFree)> allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

std::vector<Values> run(cudaKernel_t kernel, std::span<const Values> inputs) {
  const auto memory = allocate(2 * inputs.size_bytes());
  void* in = memory.get();
  void* out = static_cast<Values*>(in) + inputs.size();
  auto cases = static_cast<unsigned>(inputs.size());
  std::array<void*, 3> arguments{static_cast<void*>(&in), static_cast<void*>(&out), &cases};
  std::vector<Values> results(cases);
  check(cudaMemcpy(in, inputs.data(), inputs.size_bytes(), cudaMemcpyHostToDevice));
  check(cudaLaunchKernel(kernel, dim3(cases / kBlockThreads + 1), dim3(kBlockThreads), arguments.data(), 0, nullptr));
  check(cudaMemcpy(results.data(), out, inputs.size_bytes(), cudaMemcpyDeviceToHost));
  return results;
}

/// Fills in `packed` for each of `forms`.
void measure_module(std::span<const Form> forms, const std::string& cubin, std::uint32_t random_cases,
                    std::span<std::string> packed) {
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  const std::unique_ptr<CUlib_st, decltype(&cudaLibraryUnload)> owner(library, cudaLibraryUnload);
  for (std::size_t i = 0; i < forms.size(); ++i) {
    cudaKernel_t kernel = nullptr;
    check(cudaLibraryGetKernel(&kernel, library, fmt::format("form_{}", i).c_str()));
    const std::vector<Values> inputs = cases_of(forms[i], random_cases);
    packed[i] = pack(forms[i], inputs, run(kernel, inputs));
  }
}

Measurements measure(std::uint32_t random_cases) {
  const GpuIdentity gpu = find_gpu();
  const Toolkit toolkit = find_toolkit();
  const std::vector<Form> forms = all_forms();
  std::vector<std::string> packed(forms.size());
  in_parallel((forms.size() + kFormsInModule - 1) / kFormsInModule, [&](std::size_t module) {
    const std::size_t first = module * kFormsInModule;
    const auto some = std::span(forms).subspan(first, std::min(kFormsInModule, forms.size() - first));
    measure_module(some, assemble(some, toolkit, gpu), random_cases, std::span(packed).subspan(first));
  });
  Measurements measurements{fmt::format("{}, CUDA {}", gpu.name, cuda_version_text(toolkit.version)), random_cases};
  for (std::size_t i = 0; i < forms.size(); ++i) measurements.results[forms[i].text] = std::move(packed[i]);
  return measurements;
}

bool read_number(std::string_view text, std::uint32_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

}  // namespace
}  // namespace wg::test

int main(int argc, char** argv) try {
  using namespace wg::test;
  std::uint32_t random_cases = kDefaultRandomCases;
  if (argc != 2 && (argc != 3 || !read_number(argv[2], random_cases)))
    throw std::runtime_error("Usage: measure_forms OUTPUT_FILE [RANDOM_CASES]");
  const Measurements measurements = measure(random_cases);
  save(measurements, argv[1]);
  fmt::println("Measured {} forms on {}.", measurements.results.size(), measurements.gpu);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
