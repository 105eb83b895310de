// The runtime's functions that copy or fill memory. All come down to boxes of rows of bytes.
#define CUDA_ENABLE_DEPRECATED
#include <cstring>

#include "cuda_backend/cpu/runtime/serve.h"
#include "cuda_backend/plan/symbols.h"

namespace wg::engine::cpu {
namespace {

/// One side of a copy.
using Box = Rows;

Box box_at(const void* pointer, std::uint64_t row_pitch = 0) { return {address_of(pointer), row_pitch}; }

Box box_at(const cudaPitchedPtr& pitched, cudaPos position) {
  const std::uint64_t slice_pitch = checked_size(pitched.pitch, pitched.ysize);
  const std::uint64_t offset =
      checked_size(position.z, slice_pitch, checked_size(position.y, pitched.pitch, position.x));
  require(pitched.ptr != nullptr);
  return {checked_size(1, address_of(pitched.ptr), offset), pitched.pitch, slice_pitch};
}

bool is_empty(cudaExtent extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

/// From the box's first byte to its last.
std::uint64_t span_of(Box box, cudaExtent extent) {
  return checked_size(extent.depth - 1, box.slice_pitch, checked_size(extent.height - 1, box.row_pitch, extent.width));
}

/// Where the box's bytes really are. A side that the call says is the device's must be memory that kernels can use;
/// the other side may be anything, as with a real driver.
std::byte* locate(Runtime& runtime, Box box, cudaExtent extent, bool for_device) {
  const std::uint64_t bytes = span_of(box, extent);
  const DeviceMemory& memory = runtime.memory();
  if (const Region* region = memory.find(box.address)) {
    require(region->holds(box.address, bytes) && region->kind != MemoryKind::Heap);
    return region->at(box.address);
  }
  require(!for_device && box.address != 0 && !memory.is_among_device_memory(box.address));
  return static_cast<std::byte*>(pointer_to(box.address));
}

/// Which of a transfer's functions the program has called.
struct Asked {
  FunctionName function;
  /// Absent for the one that has no stream.
  std::optional<cudaStream_t> stream;
};

/// Calls `visit` with the y and z of each row.
void for_each_row(cudaExtent extent, const auto& visit) {
  for (std::uint64_t z = 0; z < extent.depth; ++z) {
    for (std::uint64_t y = 0; y < extent.height; ++y) visit(y, z);
  }
}

/// `name` is that of the variable, for a copy to or from one.
void copy(Runtime& runtime, Asked asked, Box to, Box from, cudaExtent extent, cudaMemcpyKind kind,
          const std::string& name = {}) {
  if (is_empty(extent)) return;
  const StreamKey key = runtime.key_of(asked.stream.value_or(nullptr));
  const Transfer transfer{to, from, extent, kind, key, asked.stream.has_value(), std::nullopt, name};
  ApiCall::subject().transfer = transfer;
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  std::byte* target = locate(runtime, to, extent, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice);
  const std::byte* source =
      locate(runtime, from, extent, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
  // A driver is done with plain host memory when the call returns. And a copy within the device never blocks.
  std::shared_ptr<std::vector<std::byte>> staged;
  if (runtime.backlog().holds_up(key)) {
    if (runtime.memory().find(to.address) == nullptr || (!asked.stream && kind != cudaMemcpyDeviceToDevice))
      throw MustWait();
    if (runtime.memory().find(from.address) == nullptr)
      staged = std::make_shared<std::vector<std::byte>>(source, source + span_of(from, extent));
  }
  runtime.host().transferred(transfer, runtime.memory().unwritten());
  runtime.in_stream(key, [=, &runtime] {
    if (runtime.drops_work()) return;
    for_each_row(extent, [&](std::uint64_t y, std::uint64_t z) {
      std::memmove(target + z * to.slice_pitch + y * to.row_pitch,
                   (staged ? staged->data() : source) + z * from.slice_pitch + y * from.row_pitch, extent.width);
    });
  });
}

template <class Body>
cudaError_t serve_transfer(Asked asked, const Body& body) {
  const auto checked = [&](Runtime& runtime) {
    runtime.context().stream(asked.stream.value_or(nullptr));
    body(runtime);
  };
  return serve(asked.stream ? Needs::Context : Needs::Wait, checked, asked.function);
}

cudaError_t copy_2d(Box to, Box from, size_t width, size_t height, cudaMemcpyKind kind, Asked asked) {
  return serve_transfer(asked, [&](Runtime& runtime) {
    require(height == 0 || width <= std::min(to.row_pitch, from.row_pitch),
            height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
    copy(runtime, asked, to, from, {width, height, 1}, kind);
  });
}

cudaError_t copy_1d(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, Asked asked) {
  return copy_2d(box_at(to, bytes), box_at(from, bytes), bytes, 1, kind, asked);
}

Box box_within(const cudaPitchedPtr& pitched, cudaPos position, cudaExtent extent) {
  const bool has_slices = extent.depth > 1 || position.z > 0;
  require(extent.width <= pitched.pitch && (!has_slices || extent.height <= pitched.ysize), cudaErrorInvalidPitchValue);
  require(position.x <= pitched.pitch - extent.width && (!has_slices || position.y <= pitched.ysize - extent.height));
  return box_at(pitched, position);
}

/// The x of `position` and the width of `extent` are in bytes.
Box box_within(const Image& image, cudaPos position, cudaExtent extent) {
  require(checked_size(1, position.x, extent.width) <= image.row_bytes() &&
          checked_size(1, position.y, extent.height) <= image.size[1] &&
          checked_size(1, position.z, extent.depth) <= image.size[2]);
  return box_at({pointer_to(image.address), image.row_pitch, image.size[0], image.size[1]}, position);
}

cudaError_t copy_3d(const cudaMemcpy3DParms* parameters, Asked asked) {
  return serve_transfer(asked, [&](Runtime& runtime) {
    const cudaMemcpy3DParms& p = required(parameters);
    // Where an array takes part, the width counts its texels.
    const auto texel_bytes = [&](cudaArray_t array) { return runtime.context().array(array).image.format.bytes(); };
    const std::uint32_t unit = p.dstArray != nullptr   ? texel_bytes(p.dstArray)
                               : p.srcArray != nullptr ? texel_bytes(p.srcArray)
                                                       : 1;
    const cudaExtent extent{checked_size(p.extent.width, unit), p.extent.height, p.extent.depth};
    if (is_empty(extent)) return;
    const auto side = [&](cudaArray_t array, const cudaPitchedPtr& pitched, cudaPos position) {
      if (array == nullptr) return box_within(pitched, position, extent);
      require(pitched.ptr == nullptr && texel_bytes(array) == unit);
      position.x = checked_size(position.x, unit);
      return box_within(runtime.context().array(array).image, position, extent);
    };
    copy(runtime, asked, side(p.dstArray, p.dstPtr, p.dstPos), side(p.srcArray, p.srcPtr, p.srcPos), extent, p.kind);
  });
}

/// A place in a CUDA array. `x` is in bytes.
struct InArray {
  cudaArray_const_t array = nullptr;
  size_t x = 0;
  size_t y = 0;
};

Box rectangle_at(Runtime& runtime, InArray place, cudaExtent extent) {
  return box_within(runtime.context().array(place.array).image, {place.x, place.y, 0}, extent);
}

Box rectangle_at(Runtime& /*runtime*/, Box box, cudaExtent extent) {
  require(extent.width <= box.row_pitch, cudaErrorInvalidPitchValue);
  return box;
}

/// Each side is an InArray or a Box.
cudaError_t copy_rectangle(auto to, auto from, size_t width, size_t height, cudaMemcpyKind kind, Asked asked) {
  return serve_transfer(asked, [&](Runtime& runtime) {
    const cudaExtent extent{width, height, 1};
    if (is_empty(extent)) return;
    copy(runtime, asked, rectangle_at(runtime, to, extent), rectangle_at(runtime, from, extent), extent, kind);
  });
}

/// A run of bytes goes on from one row of an array to the next.
Box run_at(Runtime& runtime, InArray place) { return rectangle_at(runtime, place, {1, 1, 1}); }
Box run_at(Runtime& /*runtime*/, Box box) { return box; }

/// Each side is an InArray or a Box.
cudaError_t copy_run(auto to, auto from, size_t bytes, cudaMemcpyKind kind, Asked asked) {
  return serve_transfer(asked, [&](Runtime& runtime) {
    copy(runtime, asked, run_at(runtime, to), run_at(runtime, from), {bytes, 1, 1}, kind);
  });
}

cudaError_t copy_between(void* to, int to_device, const void* from, int from_device, size_t bytes, Asked asked) {
  return serve_transfer(asked, [&](Runtime& runtime) {
    require_device(to_device);
    require_device(from_device);
    copy(runtime, asked, box_at(to), box_at(from), {bytes, 1, 1}, cudaMemcpyDeviceToDevice);
  });
}

/// `with_host` is the direction between the symbol and the host.
cudaError_t copy_symbol(const void* symbol, const void* other, size_t bytes, size_t offset, cudaMemcpyKind kind,
                        cudaMemcpyKind with_host, Asked asked) {
  return serve_transfer(asked, [&](Runtime& runtime) {
    if (bytes == 0) return;
    const Region variable = runtime.variable(symbol);
    const Box inside{variable.base + offset};
    const std::string name = variable_name_of(runtime.registry().variables.at(symbol).symbol);
    ApiCall::subject().transfer = {.extent = {bytes, 1, 1}, .variable = name};
    require(variable.holds(inside.address, bytes));
    require(kind == with_host || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    const bool inwards = with_host == cudaMemcpyHostToDevice;
    copy(runtime, asked, inwards ? inside : box_at(other), inwards ? box_at(other) : inside, {bytes, 1, 1},
         kind == cudaMemcpyDefault && runtime.memory().find(address_of(other)) == nullptr ? with_host : kind, name);
  });
}

/// Even the blocking form does not wait for kernels.
cudaError_t fill(cudaPitchedPtr pitched, int value, cudaExtent extent, Asked asked) {
  return serve_transfer(asked, [&](Runtime& runtime) {
    if (is_empty(extent)) return;
    require((extent.height == 1 || extent.width <= pitched.pitch) &&
            (extent.depth == 1 || extent.height <= pitched.ysize));
    const Box box = box_at(pitched, {});
    const Transfer transfer{
        .to = box, .extent = extent, .stream = runtime.key_of(asked.stream.value_or(nullptr)), .fill = value};
    ApiCall::subject().transfer = transfer;
    std::byte* target = locate(runtime, box, extent, true);
    runtime.host().transferred(transfer, runtime.memory().unwritten());
    runtime.in_stream(transfer.stream, [=, &runtime] {
      if (runtime.drops_work()) return;
      for_each_row(extent, [&](std::uint64_t y, std::uint64_t z) {
        std::memset(target + z * box.slice_pitch + y * box.row_pitch, value, extent.width);
      });
    });
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define WG_LIST(...) __VA_ARGS__

/// The blocking and the asynchronous function. `body` finds which it is in `asked`.
#define WG_TRANSFER(name, parameters, no_stream, body)               \
  cudaError_t name parameters {                                      \
    const Asked asked{#name, no_stream};                             \
    return body;                                                     \
  }                                                                  \
  cudaError_t name##Async(WG_LIST parameters, cudaStream_t stream) { \
    const Asked asked{#name "Async", stream};                        \
    return body;                                                     \
  }                                                                  \
  WG_PER_THREAD(name, _ptds);                                        \
  WG_PER_THREAD(name##Async, _ptsz)
#define WG_COPY(name, parameters, body) WG_TRANSFER(name, parameters, std::nullopt, body)
#define WG_FILL(name, parameters, body) WG_TRANSFER(name, parameters, cudaStream_t{}, body)

extern "C" {

WG_COPY(cudaMemcpy, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
        copy_1d(to, from, bytes, kind, asked));
WG_COPY(cudaMemcpy2D,
        (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
         cudaMemcpyKind kind),
        copy_2d(box_at(to, to_pitch), box_at(from, from_pitch), width, height, kind, asked));
WG_COPY(cudaMemcpy3D, (const cudaMemcpy3DParms* parameters), copy_3d(parameters, asked));
WG_COPY(cudaMemcpyPeer, (void* to, int to_device, const void* from, int from_device, size_t bytes),
        copy_between(to, to_device, from, from_device, bytes, asked));
WG_COPY(cudaMemcpyToSymbol, (const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
        copy_symbol(symbol, from, bytes, offset, kind, cudaMemcpyHostToDevice, asked));
WG_COPY(cudaMemcpyFromSymbol, (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
        copy_symbol(symbol, to, bytes, offset, kind, cudaMemcpyDeviceToHost, asked));
WG_COPY(cudaMemcpyToArray, (cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind),
        copy_run(InArray{to, x, y}, box_at(from), bytes, kind, asked));
WG_COPY(cudaMemcpyFromArray, (void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes, cudaMemcpyKind kind),
        copy_run(box_at(to), InArray{from, x, y}, bytes, kind, asked));
WG_COPY(cudaMemcpy2DToArray,
        (cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height,
         cudaMemcpyKind kind),
        copy_rectangle(InArray{to, x, y}, box_at(from, pitch), width, height, kind, asked));
WG_COPY(cudaMemcpy2DFromArray,
        (void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width, size_t height,
         cudaMemcpyKind kind),
        copy_rectangle(box_at(to, pitch), InArray{from, x, y}, width, height, kind, asked));

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
                                     size_t from_y, size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rectangle(InArray{to, to_x, to_y}, InArray{from, from_x, from_y}, width, height, kind,
                        {__func__, std::nullopt});
}
WG_PER_THREAD(cudaMemcpy2DArrayToArray, _ptds);

WG_FILL(cudaMemset, (void* to, int value, size_t bytes), fill({to}, value, {bytes, 1, 1}, asked));
WG_FILL(cudaMemset2D, (void* to, size_t pitch, int value, size_t width, size_t height),
        fill({to, pitch}, value, {width, height, 1}, asked));
WG_FILL(cudaMemset3D, (cudaPitchedPtr to, int value, cudaExtent extent), fill(to, value, extent, asked));

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace wg::engine::cpu
