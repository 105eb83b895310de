// The program around a file that has no main function. It registers the file's code as nvcc's own start-up code would,
// makes the arguments, launches once, and prints the start of each array that the kernel may have written.
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fatbinary_section.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <random>

#include "cuda_backend/build/host/job.h"

// NOLINTBEGIN(readability-identifier-naming, clang-diagnostic-reserved-identifier)
extern "C" {
void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** handle);
void __cudaRegisterFunction(void** handle, const char* host_function, char* device_function, const char* symbol,
                            int thread_limit, uint3* thread, uint3* block, dim3* block_size, dim3* grid_size,
                            int* warp_size);
}
// NOLINTEND(readability-identifier-naming, clang-diagnostic-reserved-identifier)

namespace wg::build {
namespace {

constexpr std::uint64_t kPrintedNumbers = 8;
constexpr std::uint64_t kDefaultSharedLimit = 48 << 10;

void check(cudaError_t result, const std::string& what) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "%s: %s\n", what.c_str(), cudaGetErrorString(result));
  std::exit(1);
}

/// This takes about as long as the build, which runs meanwhile. If it fails, so will the runtime, and say why.
void start_gpu() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) return;
  auto* init = reinterpret_cast<decltype(&cuInit)>(dlsym(driver, "cuInit"));
  auto* retain = reinterpret_cast<decltype(&cuDevicePrimaryCtxRetain)>(dlsym(driver, "cuDevicePrimaryCtxRetain"));
  CUcontext context = nullptr;
  if (init != nullptr && retain != nullptr && init(0) == CUDA_SUCCESS) retain(&context, 0);
}

/// Calls `use` with a number of the array's own type.
template <class Use>
void with_type(const HostArgument& array, Use use) {
  if (array.kind == NumberKind::Half) return use(__half{});
  if (array.kind == NumberKind::Bfloat) return use(__nv_bfloat16{});
  if (array.kind == NumberKind::Float) return array.bytes == 4 ? use(float{}) : use(double{});
  const bool is_signed = array.kind == NumberKind::Signed;
  if (array.bytes == 1) return is_signed ? use(std::int8_t{}) : use(std::uint8_t{});
  if (array.bytes == 2) return is_signed ? use(std::int16_t{}) : use(std::uint16_t{});
  if (array.bytes == 4) return is_signed ? use(std::int32_t{}) : use(std::uint32_t{});
  return is_signed ? use(std::int64_t{}) : use(std::uint64_t{});
}

void* make_array(const HostArgument& array, std::minstd_rand& random) {
  void* device = nullptr;
  check(cudaMalloc(&device, array.count * array.bytes), "Allocating " + array.name);
  if (array.fill == Fill::Zeros) {
    check(cudaMemset(device, 0, array.count * array.bytes), "Filling " + array.name);
    return device;
  }
  with_type(array, [&]<class Number>(Number /*type*/) {
    std::vector<Number> numbers(array.count);
    for (std::uint64_t i = 0; i < array.count; ++i) {
      const unsigned long long whole = array.fill == Fill::Ones    ? 1
                                       : array.fill == Fill::Index ? i
                                                                   : random() % kRandomValues;
      numbers[i] = static_cast<Number>(whole);
    }
    check(cudaMemcpy(device, numbers.data(), array.count * array.bytes, cudaMemcpyHostToDevice),
          "Filling " + array.name);
  });
  return device;
}

void print_array(const HostArgument& array, const void* device) {
  with_type(array, [&]<class Number>(Number /*type*/) {
    std::vector<Number> numbers(array.count);
    check(cudaMemcpy(numbers.data(), device, array.count * array.bytes, cudaMemcpyDeviceToHost),
          "Reading " + array.name);
    std::printf("%s:", array.name.c_str());
    double sum = 0;
    for (std::uint64_t i = 0; i < array.count; ++i) {
      sum += static_cast<double>(numbers[i]);
      if (i < kPrintedNumbers) std::printf(" %.8g", static_cast<double>(numbers[i]));
    }
    std::printf("%s (sum %.15g)\n", array.count > kPrintedNumbers ? " ..." : "", sum);
  });
}

/// Returns what stands for the kernel in calls of the runtime.
const void* register_kernel(HostJob& job) {
  // The runtime keeps these until the process ends.
  static std::vector<unsigned long long> image;
  static __fatBinC_Wrapper_t wrapper;
  static const char kStandIn = 0;
  std::ifstream file(job.image_file, std::ios::binary | std::ios::ate);
  const std::streamsize bytes = std::max<std::streamsize>(file.tellg(), 0);
  image.resize(static_cast<std::size_t>(bytes) / sizeof image[0] + 1);
  if (!file.seekg(0).read(reinterpret_cast<char*>(image.data()), bytes)) check(cudaErrorFileNotFound, job.image_file);
  wrapper = {FATBINC_MAGIC, FATBINC_VERSION, image.data(), nullptr};
  void** handle = __cudaRegisterFatBinary(&wrapper);
  __cudaRegisterFunction(handle, &kStandIn, job.symbol.data(), job.symbol.c_str(), -1, nullptr, nullptr, nullptr,
                         nullptr, nullptr);
  __cudaRegisterFatBinaryEnd(handle);
  return &kStandIn;
}

void run(HostJob& job) {
  const void* kernel = register_kernel(job);
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): every run is to get the same numbers.
  std::vector<void*> arrays(job.arguments.size());
  std::vector<std::vector<std::uint64_t>> values(job.arguments.size());
  std::vector<void*> arguments;
  for (std::size_t i = 0; i < job.arguments.size(); ++i) {
    const HostArgument& argument = job.arguments[i];
    values[i].resize(argument.bytes / sizeof(std::uint64_t) + 1);
    values[i][0] = argument.bits;
    if (argument.count > 0) arrays[i] = make_array(argument, random);
    arguments.push_back(argument.count > 0 ? static_cast<void*>(&arrays[i]) : values[i].data());
  }
  if (job.shared_bytes > kDefaultSharedLimit) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(job.shared_bytes)),
          "Asking for dynamic shared memory");
  }
  check(cudaLaunchKernel(kernel, {job.grid.x, job.grid.y, job.grid.z}, {job.block.x, job.block.y, job.block.z},
                         arguments.data(), job.shared_bytes, nullptr),
        "The launch");
  check(cudaDeviceSynchronize(), "The kernel");
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (job.arguments[i].is_output) print_array(job.arguments[i], arrays[i]);
  }
}

}  // namespace
}  // namespace wg::build

/// With any argument, it starts the GPU while it waits for its job.
int main(int argc, char** /*argv*/) try {
  if (argc > 1) wg::build::start_gpu();
  static wg::build::HostJob job;
  if (!(std::cin >> job)) return 1;
  wg::build::run(job);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "The arguments could not be made: %s\n", error.what());
  return 1;
}
