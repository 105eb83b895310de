#include "cuda_backend/profile/profile.h"

#include <cuda_occupancy.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "core/file/profile_speeds.h"

namespace wg {
namespace {

using Json = nlohmann::json;
using Attributes = std::map<CUdevice_attribute, int>;

constexpr std::size_t kMaxNameBytes = 255;
constexpr int kWarpLanes = 32;
constexpr int kMaxBlockThreads = 1024;

/// The same on every GPU that CUDA 13 runs on, under Linux.
Attributes common_attributes() {
  Attributes attributes = {
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, kWarpLanes},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, kMaxBlockThreads},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, kMaxBlockThreads},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10},
      {CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 64 << 10},
      {CU_DEVICE_ATTRIBUTE_MAX_PITCH, INT32_MAX},
      {CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, 512},
      {CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT, 32},
      {CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT, 512},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH, 131072},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, 131072},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT, 65536},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH, 16384},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT, 16384},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH, 16384},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH, 32768},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS, 2048},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH, 32768},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT, 32768},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS, 2048},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH, 268435456},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH, 131072},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT, 65000},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH, 2097120},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH, 32768},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH, 32768},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS, 2046},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH, 32768},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH, 131072},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT, 65536},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH, 16384},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT, 16384},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH, 16384},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH, 32768},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS, 2048},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH, 32768},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT, 32768},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS, 2048},
      {CU_DEVICE_ATTRIBUTE_NUMA_ID, -1},
  };
  for (const CUdevice_attribute feature :
       {CU_DEVICE_ATTRIBUTE_GPU_OVERLAP, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY,
        CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING,
        CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED, CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED,
        CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY,
        CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED,
        CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH,
        CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED}) {
    attributes[feature] = 1;
  }
  return attributes;
}

/// The fields of one file.
class Fields {
 public:
  Fields(const std::string& text, std::string file_name) : file_name_(std::move(file_name)) {
    try {
      object_ = parse_json(text);
    } catch (const JsonError& error) {
      throw ProfileError(fmt::format("The GPU profile {} is not JSON: {}.", file_name_, error.what()));
    }
    if (!object_.is_object()) throw ProfileError(fmt::format("The GPU profile {} is not a JSON object.", file_name_));
  }

  [[noreturn]] void reject(const char* field, std::string_view demand) const {
    throw ProfileError(fmt::format("In the GPU profile {}, \"{}\" must be {}.", file_name_, field, demand));
  }

  /// Empty if it is not a string.
  std::string text(const char* field) {
    const Json& value = take(field);
    return value.is_string() ? value.get<std::string>() : "";
  }

  bool flag(const char* field) {
    const Json& value = take(field);
    if (!value.is_boolean()) reject(field, "true or false");
    return value.get<bool>();
  }

  template <class Number>
  Number number(const char* field, Number least, Number most, Number step = 1) {
    const Json& value = take(field);
    const auto given = value.is_number_unsigned() ? value.get<std::uint64_t>() : UINT64_MAX;
    if (std::cmp_less(given, least) || std::cmp_greater(given, most) || given % step != 0) {
      reject(field, fmt::format("{} from {} to {}",
                                step == 1 ? "a whole number" : fmt::format("a multiple of {}", step), least, most));
    }
    return static_cast<Number>(given);
  }

  /// Empty if the profile has not been calibrated.
  std::vector<double> rates() {
    if (!object_.contains("speeds")) return {};
    try {
      return rates_in(take("speeds"));
    } catch (const JsonError& error) {
      reject("speeds", error.what());
    }
  }

  void reject_others() const {
    for (const auto& item : object_.items()) {
      if (taken_.contains(item.key())) continue;
      throw ProfileError(fmt::format("The GPU profile {} has an unknown field {:?}.", file_name_, item.key()));
    }
  }

 private:
  const Json& take(const char* field) {
    if (!object_.contains(field)) {
      throw ProfileError(fmt::format("The GPU profile {} lacks the field \"{}\".", file_name_, field));
    }
    taken_.insert(field);
    return object_.at(field);
  }

  std::string file_name_;
  Json object_;
  std::set<std::string> taken_;
};

/// The toolkit's calculator decides residency, so the profile must be one that it knows, and agree with it.
void read_architecture(Fields& fields, Attributes& attributes) {
  cudaOccDeviceProp gpu;
  const std::string capability = fields.text("compute_capability");
  const char* end = capability.data() + capability.size();
  const char* dot = std::from_chars(capability.data(), end, gpu.computeMajor).ptr;
  if (end - dot == 2 && dot[0] == '.' && dot[1] >= '0' && dot[1] <= '9') {
    gpu.computeMinor = dot[1] - '0';
  } else {
    gpu.computeMajor = 0;
  }
  std::size_t rounded = 0;
  if (std::pair(gpu.computeMajor, gpu.computeMinor) < std::pair(7, 5) ||
      cudaOccAlignUpShmemSizeVoltaPlus(&rounded, &gpu) != CUDA_OCC_SUCCESS) {
    fields.reject("compute_capability",
                  R"(a string such as "9.0", from "7.5" up to the newest that the toolkit knows)");
  }
  attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = gpu.computeMajor;
  attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = gpu.computeMinor;
  attributes[CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH] = gpu.computeMajor >= 9 ? 1 : 0;
  attributes[CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED] = gpu.computeMajor >= 9 ? 1 : 0;
  cudaOccMaxBlocksPerMultiprocessor(&attributes[CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR], &gpu);

  // The smallest that holds a block with all the static shared memory that the compiler allows.
  std::vector<int> sizes;
  for (std::size_t size = 64 << 10; cudaOccAlignUpShmemSizeVoltaPlus(&size, &gpu) == CUDA_OCC_SUCCESS; ++size) {
    sizes.push_back(static_cast<int>(size));
  }
  const int shared = fields.number("shared_bytes_per_sm", 0, INT32_MAX);
  if (std::ranges::find(sizes, shared) == sizes.end()) {
    fields.reject("shared_bytes_per_sm",
                  fmt::format("a size that compute capability {} has: {}", capability, fmt::join(sizes, ", ")));
  }
  const int reserved = gpu.computeMajor >= 8 ? 1024 : 0;
  attributes[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = shared;
  attributes[CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK] = reserved;
  attributes[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = shared - reserved;
}

void read_figures(Fields& fields, Attributes& attributes) {
  const int threads = fields.number("threads_per_sm", kWarpLanes, 2048, kWarpLanes);
  attributes[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = threads;
  attributes[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = std::min(threads, kMaxBlockThreads);
  const int registers = fields.number("registers_per_sm", 1024, 65536, 1024);
  attributes[CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR] = registers;
  attributes[CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK] = registers;
  attributes[CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = fields.number("sm_count", 1, 1024);
  attributes[CU_DEVICE_ATTRIBUTE_ECC_ENABLED] = fields.flag("ecc") ? 1 : 0;
  for (const auto& [field, attribute] :
       {std::pair{"l2_bytes", CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
        {"clock_khz", CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
        {"memory_clock_khz", CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
        {"memory_bus_bits", CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
        {"copy_engines", CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT},
        {"single_to_double_ratio", CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO}}) {
    attributes[attribute] = fields.number(field, 1, INT32_MAX);
  }
}

}  // namespace

int GpuProfile::attribute(CUdevice_attribute which) const {
  const auto found = attributes.find(which);
  return found == attributes.end() ? 0 : found->second;
}

int GpuProfile::architecture() const {
  return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

GpuProfile parse_profile(std::string json, const std::string& file_name) {
  Fields fields(json, file_name);
  GpuProfile profile{.name = fields.text("name"), .attributes = common_attributes(), .json = std::move(json)};
  if (profile.name.empty() || profile.name.size() > kMaxNameBytes ||
      std::ranges::any_of(profile.name, [](unsigned char c) { return c < ' '; })) {
    fields.reject("name", fmt::format("one line of text, of 1 to {} bytes", kMaxNameBytes));
  }
  profile.memory_bytes = fields.number("memory_bytes", std::uint64_t{1} << 20, std::uint64_t{1} << 40);
  read_architecture(fields, profile.attributes);
  read_figures(fields, profile.attributes);
  profile.rates = fields.rates();
  fields.reject_others();
  return profile;
}

}  // namespace wg
