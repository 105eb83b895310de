// The runtime's functions that copy or fill memory. All come down to boxes of rows of bytes.
#define CUDA_ENABLE_DEPRECATED
#include <cstring>

#include "cuda_backend/cpu/runtime/serve.h"
#include "cuda_backend/engine/link/host_calls.h"
#include "cuda_backend/plan/symbols.h"

namespace wg::engine::cpu {
namespace {

/// One side of a copy.
struct Box {
  std::uint64_t address = 0;
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;
};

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

std::uint64_t volume_of(cudaExtent extent) { return extent.width * extent.height * extent.depth; }

/// Absent for a call that blocks.
using InStream = std::optional<cudaStream_t>;

/// Calls `visit` with the y and z of each row.
void for_each_row(cudaExtent extent, const auto& visit) {
  for (std::uint64_t z = 0; z < extent.depth; ++z) {
    for (std::uint64_t y = 0; y < extent.height; ++y) visit(y, z);
  }
}

/// `name` is that of the variable, for a copy to or from one.
void copy(Runtime& runtime, InStream stream, Box to, Box from, cudaExtent extent, cudaMemcpyKind kind,
          const std::string& name = {}) {
  if (is_empty(extent)) return;
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  std::byte* target = locate(runtime, to, extent, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice);
  const std::byte* source =
      locate(runtime, from, extent, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
  const StreamKey key = runtime.key_of(stream.value_or(nullptr));
  // A driver is done with plain host memory when the call returns. And a copy within the device never blocks.
  std::shared_ptr<std::vector<std::byte>> staged;
  if (runtime.backlog().holds_up(key)) {
    if (runtime.memory().find(to.address) == nullptr || (!stream && kind != cudaMemcpyDeviceToDevice)) throw MustWait();
    if (runtime.memory().find(from.address) == nullptr)
      staged = std::make_shared<std::vector<std::byte>>(source, source + span_of(from, extent));
  }
  runtime.in_stream(key, [=, &runtime, origin = runtime.origin()] {
    if (runtime.drops_work()) return;
    for_each_row(extent, [&](std::uint64_t y, std::uint64_t z) {
      std::memmove(target + z * to.slice_pitch + y * to.row_pitch,
                   (staged ? staged->data() : source) + z * from.slice_pitch + y * from.row_pitch, extent.width);
    });
    runtime.memory().unwritten().note_written(to.address, span_of(to, extent));
    if (std::optional<HostCall> call = copy_call(runtime.memory().map(), to.address, from.address, volume_of(extent),
                                                 kind, {span_of(to, extent), span_of(from, extent)})) {
      if (!name.empty()) call->name = name;
      runtime.report(*call, origin);
    }
  });
}

template <class Body>
cudaError_t transfer(InStream stream, const Body& body) {
  return serve(stream ? Needs::Context : Needs::Wait, [&](Runtime& runtime) {
    runtime.context().stream(stream.value_or(nullptr));
    body(runtime);
  });
}

cudaError_t copy_2d(Box to, Box from, size_t width, size_t height, cudaMemcpyKind kind, InStream stream) {
  return transfer(stream, [&](Runtime& runtime) {
    require(height == 0 || width <= std::min(to.row_pitch, from.row_pitch),
            height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
    copy(runtime, stream, to, from, {width, height, 1}, kind);
  });
}

cudaError_t copy_1d(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, InStream stream) {
  return copy_2d(box_at(to, bytes), box_at(from, bytes), bytes, 1, kind, stream);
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

cudaError_t copy_3d(const cudaMemcpy3DParms* parameters, InStream stream) {
  return transfer(stream, [&](Runtime& runtime) {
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
    copy(runtime, stream, side(p.dstArray, p.dstPtr, p.dstPos), side(p.srcArray, p.srcPtr, p.srcPos), extent, p.kind);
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
cudaError_t copy_rectangle(auto to, auto from, size_t width, size_t height, cudaMemcpyKind kind, InStream stream) {
  return transfer(stream, [&](Runtime& runtime) {
    const cudaExtent extent{width, height, 1};
    if (is_empty(extent)) return;
    copy(runtime, stream, rectangle_at(runtime, to, extent), rectangle_at(runtime, from, extent), extent, kind);
  });
}

/// A run of bytes goes on from one row of an array to the next.
Box run_at(Runtime& runtime, InArray place) { return rectangle_at(runtime, place, {1, 1, 1}); }
Box run_at(Runtime& /*runtime*/, Box box) { return box; }

/// Each side is an InArray or a Box.
cudaError_t copy_run(auto to, auto from, size_t bytes, cudaMemcpyKind kind, InStream stream) {
  return transfer(stream, [&](Runtime& runtime) {
    copy(runtime, stream, run_at(runtime, to), run_at(runtime, from), {bytes, 1, 1}, kind);
  });
}

cudaError_t copy_between(void* to, int to_device, const void* from, int from_device, size_t bytes, InStream stream) {
  return transfer(stream, [&](Runtime& runtime) {
    require_device(to_device);
    require_device(from_device);
    copy(runtime, stream, box_at(to), box_at(from), {bytes, 1, 1}, cudaMemcpyDeviceToDevice);
  });
}

/// `with_host` is the direction between the symbol and the host.
cudaError_t copy_symbol(const void* symbol, const void* other, size_t bytes, size_t offset, cudaMemcpyKind kind,
                        cudaMemcpyKind with_host, InStream stream) {
  return transfer(stream, [&](Runtime& runtime) {
    if (bytes == 0) return;
    const Region variable = runtime.variable(symbol);
    const Box inside{variable.base + offset};
    require(variable.holds(inside.address, bytes));
    require(kind == with_host || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    const bool inwards = with_host == cudaMemcpyHostToDevice;
    copy(runtime, stream, inwards ? inside : box_at(other), inwards ? box_at(other) : inside, {bytes, 1, 1}, kind,
         variable_name_of(runtime.registry().variables.at(symbol).symbol));
  });
}

/// Even the blocking form does not wait for kernels.
cudaError_t fill(cudaPitchedPtr pitched, int value, cudaExtent extent, cudaStream_t stream) {
  return transfer(stream, [&](Runtime& runtime) {
    if (is_empty(extent)) return;
    require((extent.height == 1 || extent.width <= pitched.pitch) &&
            (extent.depth == 1 || extent.height <= pitched.ysize));
    const Box box = box_at(pitched, {});
    std::byte* target = locate(runtime, box, extent, true);
    runtime.in_stream(runtime.key_of(stream), [=, &runtime, origin = runtime.origin()] {
      if (runtime.drops_work()) return;
      for_each_row(extent, [&](std::uint64_t y, std::uint64_t z) {
        std::memset(target + z * box.slice_pitch + y * box.row_pitch, value, extent.width);
      });
      runtime.memory().unwritten().note_written(box.address, span_of(box, extent));
      runtime.report(
          host_call(runtime.memory().map(), HostCallKind::Fill, box.address, volume_of(extent), span_of(box, extent)),
          origin);
    });
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define WG_LIST(...) __VA_ARGS__

/// The blocking and the asynchronous function. `body` finds the stream in `stream`.
#define WG_TRANSFER(name, parameters, no_stream, body)                              \
  cudaError_t name parameters {                                                     \
    const auto stream = no_stream;                                                  \
    return body;                                                                    \
  }                                                                                 \
  cudaError_t name##Async(WG_LIST parameters, cudaStream_t stream) { return body; } \
  WG_PER_THREAD(name, _ptds);                                                       \
  WG_PER_THREAD(name##Async, _ptsz)
#define WG_COPY(name, parameters, body) WG_TRANSFER(name, parameters, std::nullopt, body)
#define WG_FILL(name, parameters, body) WG_TRANSFER(name, parameters, cudaStream_t{}, body)

extern "C" {

WG_COPY(cudaMemcpy, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
        copy_1d(to, from, bytes, kind, stream));
WG_COPY(cudaMemcpy2D,
        (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
         cudaMemcpyKind kind),
        copy_2d(box_at(to, to_pitch), box_at(from, from_pitch), width, height, kind, stream));
WG_COPY(cudaMemcpy3D, (const cudaMemcpy3DParms* parameters), copy_3d(parameters, stream));
WG_COPY(cudaMemcpyPeer, (void* to, int to_device, const void* from, int from_device, size_t bytes),
        copy_between(to, to_device, from, from_device, bytes, stream));
WG_COPY(cudaMemcpyToSymbol, (const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
        copy_symbol(symbol, from, bytes, offset, kind, cudaMemcpyHostToDevice, stream));
WG_COPY(cudaMemcpyFromSymbol, (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
        copy_symbol(symbol, to, bytes, offset, kind, cudaMemcpyDeviceToHost, stream));
WG_COPY(cudaMemcpyToArray, (cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind),
        copy_run(InArray{to, x, y}, box_at(from), bytes, kind, stream));
WG_COPY(cudaMemcpyFromArray, (void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes, cudaMemcpyKind kind),
        copy_run(box_at(to), InArray{from, x, y}, bytes, kind, stream));
WG_COPY(cudaMemcpy2DToArray,
        (cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height,
         cudaMemcpyKind kind),
        copy_rectangle(InArray{to, x, y}, box_at(from, pitch), width, height, kind, stream));
WG_COPY(cudaMemcpy2DFromArray,
        (void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width, size_t height,
         cudaMemcpyKind kind),
        copy_rectangle(box_at(to, pitch), InArray{from, x, y}, width, height, kind, stream));

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
                                     size_t from_y, size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rectangle(InArray{to, to_x, to_y}, InArray{from, from_x, from_y}, width, height, kind, std::nullopt);
}
WG_PER_THREAD(cudaMemcpy2DArrayToArray, _ptds);

WG_FILL(cudaMemset, (void* to, int value, size_t bytes), fill({to}, value, {bytes, 1, 1}, stream));
WG_FILL(cudaMemset2D, (void* to, size_t pitch, int value, size_t width, size_t height),
        fill({to, pitch}, value, {width, height, 1}, stream));
WG_FILL(cudaMemset3D, (cudaPitchedPtr to, int value, cudaExtent extent), fill(to, value, extent, stream));

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace wg::engine::cpu
