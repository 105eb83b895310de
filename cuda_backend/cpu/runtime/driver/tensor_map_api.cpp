// The driver's functions that make tensor maps.
#include <fmt/format.h>

#include <cstring>

#include "core/trace/tensor_map.h"
#include "cuda_backend/cpu/runtime/driver/driver_call.h"

namespace wg::engine::cpu {
namespace {

constexpr std::uint64_t kLeastTensorAlignment = 16;
constexpr std::uint64_t kMaxTensorExtent = std::uint64_t{1} << 32;
constexpr std::uint64_t kTensorStrideLimit = std::uint64_t{1} << 40;
constexpr std::uint32_t kMaxBoxSize = 256;
constexpr std::uint32_t kMaxBoxStep = 8;

template <class... Values>
void require_of_map(bool holds, fmt::format_string<Values...> cause, Values&&... values) {
  if (!holds) fail(cudaErrorInvalidValue, fmt::format(cause, std::forward<Values>(values)...));
}

TensorMap::Type tensor_type_of(CUtensorMapDataType type) {
  using enum TensorMap::Type;
  constexpr std::array kTypes{U8, U16, U32, S32, U64, S64, F16, F32, F64, Bf16, F32Ftz, Tf32, Tf32Ftz};
  require_of_map(static_cast<unsigned>(type) < kTypes.size(), "This GPU has no such data type.");
  return kTypes.at(type);
}

void require_map_place(const Runtime& runtime, const void* place) {
  if (runtime.profile().attribute(CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED) == 0)
    fail(cudaErrorNotSupported, "Tensor maps need compute capability 9.0.");
  require(place != nullptr);
}

std::uint64_t tensor_alignment(const TensorMap& map) {
  return std::max<std::uint64_t>(kLeastTensorAlignment, map.interleave_bytes);
}

void check_base(const TensorMap& map) {
  require_of_map(map.base % tensor_alignment(map) == 0, "The array must start at a multiple of {} bytes.",
                 tensor_alignment(map));
}

void check_axis(const TensorMap& map, std::uint32_t axis) {
  require_of_map(map.extents[axis] - 1 < kMaxTensorExtent, "globalDim[{}] is {}; it must be from 1 to 2^32.", axis,
                 map.extents[axis]);
  require_of_map(map.box[axis] - 1 < kMaxBoxSize, "boxDim[{}] is {}; it must be from 1 to {}.", axis, map.box[axis],
                 kMaxBoxSize);
  require_of_map(map.steps[axis] - 1 < kMaxBoxStep, "elementStrides[{}] is {}; it must be from 1 to {}.", axis,
                 map.steps[axis], kMaxBoxStep);
  if (axis == 0) return;
  const std::uint64_t stride = map.strides[axis - 1];
  require_of_map(stride % tensor_alignment(map) == 0 && stride < kTensorStrideLimit,
                 "globalStrides[{}] is {}; it must be a multiple of {} below 2^40. It counts the bytes of a step along "
                 "axis {}, since axis 0 has no stride.",
                 axis - 1, stride, tensor_alignment(map), axis);
}

void check_box(const Runtime& runtime, const TensorMap& map) {
  require_of_map(map.row_bytes() % kSwizzlePieceBytes == 0,
                 "A row of the box has {} bytes; it must be a multiple of {}.", map.row_bytes(), kSwizzlePieceBytes);
  require_of_map(map.interleave_bytes != 0 || map.swizzle_bytes == 0 || map.row_bytes() <= map.swizzle_bytes,
                 "A row of the box has {} bytes; this swizzle allows {}. boxDim[0] is the size that counts fastest.",
                 map.row_bytes(), map.swizzle_bytes);
  std::uint64_t bytes = map.row_bytes();
  for (std::uint32_t axis = 1; axis < map.axes; ++axis) bytes *= map.copied(axis);
  const std::uint64_t most = runtime.profile().attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  require_of_map(bytes <= most, "The box has {} bytes; an SM has {} of shared memory.", bytes, most);
}

/// The driver takes a place of any alignment.
void put_map(const TensorMap& map, void* place) {
  const TensorMapWords words = map.words();
  std::memset(place, 0, sizeof(CUtensorMap));
  std::memcpy(place, words.data(), sizeof words);
}

bool holds_floats(TensorMap::Type type) { return type >= TensorMap::Type::F16; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap* place, CUtensorMapDataType type, cuuint32_t axes, void* base,
                                const cuuint64_t* extents, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return serve_driver([&](Runtime& runtime) {
    require_map_place(runtime, place);
    require_of_map(axes - 1 < kMaxTensorAxes, "The rank is {}; it must be from 1 to {}.", axes, kMaxTensorAxes);
    require_of_map(extents != nullptr && strides != nullptr && box != nullptr && steps != nullptr,
                   "None of the four lists may be null, not even the strides of a single axis.");
    require_of_map(static_cast<unsigned>(swizzle) <= CU_TENSOR_MAP_SWIZZLE_128B, "This GPU has no such swizzle.");
    require(static_cast<unsigned>(interleave) <= CU_TENSOR_MAP_INTERLEAVE_32B &&
            static_cast<unsigned>(promotion) <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B &&
            static_cast<unsigned>(fill) <= CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA);
    TensorMap map{.base = address_of(base),
                  .type = tensor_type_of(type),
                  .axes = axes,
                  .swizzle_bytes = swizzle == CU_TENSOR_MAP_SWIZZLE_NONE ? 0 : kSwizzlePieceBytes << swizzle,
                  .interleave_bytes = kSwizzlePieceBytes * interleave,
                  .fills_with_nan = fill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE};
    std::copy_n(extents, axes, map.extents.begin());
    std::copy_n(strides, axes - 1, map.strides.begin());
    std::copy_n(box, axes, map.box.begin());
    std::copy_n(steps, axes, map.steps.begin());
    require_of_map(map.interleave_bytes == 0 || axes >= 3, "An interleaved array needs a rank of 3 or more.");
    require_of_map(!map.fills_with_nan || holds_floats(map.type), "Only floats can be filled with NaN.");
    check_base(map);
    for (std::uint32_t axis = 0; axis < axes; ++axis) check_axis(map, axis);
    check_box(runtime, map);
    put_map(map, place);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* place, void* base) {
  return serve_driver([&](Runtime& runtime) {
    require_map_place(runtime, place);
    TensorMapWords words;
    std::memcpy(words.data(), place, sizeof words);
    TensorMap map = TensorMap::of(words);
    map.base = address_of(base);
    check_base(map);
    put_map(map, place);
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
