#include "cuda_backend/cpu/runtime/transfers.h"

#include <cstring>

#include "cuda_backend/plan/symbols.h"

namespace wg::engine::cpu {
namespace {

Box box_in(const cudaPitchedPtr& pitched, cudaPos position) {
  const std::uint64_t slice_pitch = checked_size(pitched.pitch, pitched.ysize);
  const std::uint64_t offset =
      checked_size(position.z, slice_pitch, checked_size(position.y, pitched.pitch, position.x));
  require(pitched.ptr != nullptr);
  return {checked_size(1, address_of(pitched.ptr), offset), pitched.pitch, slice_pitch};
}

Box pitched_box_within(const cudaPitchedPtr& pitched, cudaPos position, cudaExtent extent) {
  const bool has_slices = extent.depth > 1 || position.z > 0;
  require(extent.width <= pitched.pitch && (!has_slices || extent.height <= pitched.ysize), cudaErrorInvalidPitchValue);
  require(position.x <= pitched.pitch - extent.width && (!has_slices || position.y <= pitched.ysize - extent.height));
  return box_in(pitched, position);
}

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

struct Places {
  std::byte* target = nullptr;
  /// Null for a fill.
  const std::byte* source = nullptr;
};

Places places_of(Runtime& runtime, const Transfer& transfer) {
  ApiCall::subject().transfer = transfer;
  if (transfer.fill) return {locate(runtime, transfer.to, transfer.extent, true)};
  const cudaMemcpyKind kind = transfer.kind;
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  const bool is_within = kind == cudaMemcpyDeviceToDevice;
  return {locate(runtime, transfer.to, transfer.extent, is_within || kind == cudaMemcpyHostToDevice),
          locate(runtime, transfer.from, transfer.extent, is_within || kind == cudaMemcpyDeviceToHost)};
}

TransferWork checked(Runtime& runtime, TransferWork work) {
  if (!is_empty(work.transfer.extent)) places_of(runtime, work.transfer);
  return work;
}

void write_rows(const TransferWork& work, Places places) {
  const Transfer& transfer = work.transfer;
  const std::uint64_t width = transfer.extent.width;
  for (std::uint64_t z = 0; z < transfer.extent.depth; ++z) {
    for (std::uint64_t y = 0; y < transfer.extent.height; ++y) {
      std::byte* row = places.target + z * transfer.to.slice_pitch + y * transfer.to.row_pitch;
      if (!transfer.fill) {
        std::memmove(row, places.source + z * transfer.from.slice_pitch + y * transfer.from.row_pitch, width);
      } else if (transfer.fill != Transfer::kUntoldFill) {
        std::memset(row, *transfer.fill, width);
      } else {
        for (std::uint64_t x = 0; x < width; x += work.pattern_bytes)
          std::memcpy(row + x, &work.pattern, work.pattern_bytes);
      }
    }
  }
}

/// `with_host` is the direction between the symbol and the host.
TransferWork symbol_work(Runtime& runtime, const void* symbol, const void* other, size_t bytes, size_t offset,
                         cudaMemcpyKind kind, cudaMemcpyKind with_host) {
  if (bytes == 0) return {};
  const Region variable = runtime.variable(symbol);
  const Box inside{variable.base + offset};
  const std::string name = variable_name_of(runtime.registry().variables.at(symbol).symbol);
  ApiCall::subject().transfer = {.extent = {bytes, 1, 1}, .variable = name};
  require(variable.holds(inside.address, bytes));
  require(kind == with_host || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
          cudaErrorInvalidMemcpyDirection);
  const bool inwards = with_host == cudaMemcpyHostToDevice;
  const bool is_with_host = kind == cudaMemcpyDefault && runtime.memory().find(address_of(other)) == nullptr;
  return checked(runtime, {{.to = inwards ? inside : box_at(other),
                            .from = inwards ? box_at(other) : inside,
                            .extent = {bytes, 1, 1},
                            .kind = is_with_host ? with_host : kind,
                            .variable = name}});
}

}  // namespace

Box box_within(const Image& image, cudaPos position, cudaExtent extent) {
  require(checked_size(1, position.x, extent.width) <= image.row_bytes() &&
          checked_size(1, position.y, extent.height) <= image.size[1] &&
          checked_size(1, position.z, extent.depth) <= image.size[2]);
  return box_in({pointer_to(image.address), image.row_pitch, image.size[0], image.size[1]}, position);
}

TransferWork copy_work(Runtime& runtime, Box to, Box from, cudaExtent extent, cudaMemcpyKind kind) {
  return checked(runtime, {{to, from, extent, kind}});
}

TransferWork copy_2d_work(Runtime& runtime, Box to, Box from, size_t width, size_t height, cudaMemcpyKind kind) {
  require(height == 0 || width <= std::min(to.row_pitch, from.row_pitch),
          height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
  return copy_work(runtime, to, from, {width, height, 1}, kind);
}

TransferWork copy_1d_work(Runtime& runtime, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy_2d_work(runtime, box_at(to, bytes), box_at(from, bytes), bytes, 1, kind);
}

TransferWork copy_3d_work(Runtime& runtime, const cudaMemcpy3DParms* parameters) {
  const cudaMemcpy3DParms& p = required(parameters);
  // Where an array takes part, the width counts its texels.
  const auto texel_bytes = [&](cudaArray_t array) { return runtime.context().array(array).image.format.bytes(); };
  const std::uint32_t unit = p.dstArray != nullptr   ? texel_bytes(p.dstArray)
                             : p.srcArray != nullptr ? texel_bytes(p.srcArray)
                                                     : 1;
  const cudaExtent extent{checked_size(p.extent.width, unit), p.extent.height, p.extent.depth};
  if (is_empty(extent)) return {};
  const auto side = [&](cudaArray_t array, const cudaPitchedPtr& pitched, cudaPos position) {
    if (array == nullptr) return pitched_box_within(pitched, position, extent);
    require(pitched.ptr == nullptr && texel_bytes(array) == unit);
    position.x = checked_size(position.x, unit);
    return box_within(runtime.context().array(array).image, position, extent);
  };
  return copy_work(runtime, side(p.dstArray, p.dstPtr, p.dstPos), side(p.srcArray, p.srcPtr, p.srcPos), extent, p.kind);
}

TransferWork to_symbol_work(Runtime& runtime, const void* symbol, const void* from, size_t bytes, size_t offset,
                            cudaMemcpyKind kind) {
  return symbol_work(runtime, symbol, from, bytes, offset, kind, cudaMemcpyHostToDevice);
}

TransferWork from_symbol_work(Runtime& runtime, void* to, const void* symbol, size_t bytes, size_t offset,
                              cudaMemcpyKind kind) {
  return symbol_work(runtime, symbol, to, bytes, offset, kind, cudaMemcpyDeviceToHost);
}

TransferWork fill_work(Runtime& runtime, cudaPitchedPtr pitched, int value, cudaExtent extent,
                       std::uint32_t value_bytes) {
  // Only a value that is the same in each byte can be told.
  TransferWork work{{.fill = value_bytes == 1 || value == 0 ? value & UINT8_MAX : Transfer::kUntoldFill},
                    static_cast<std::uint32_t>(value),
                    value_bytes};
  if (is_empty(extent)) return work;
  require((extent.height == 1 || extent.width <= pitched.pitch) &&
          (extent.depth == 1 || extent.height <= pitched.ysize));
  work.transfer.to = box_in(pitched, {});
  work.transfer.extent = extent;
  return checked(runtime, work);
}

void move_bytes(Runtime& runtime, StreamKey stream, const TransferWork& work, bool is_node) {
  Transfer transfer = work.transfer;
  if (is_empty(transfer.extent)) return;
  transfer.stream = stream;
  transfer.is_async = transfer.is_async || is_node;
  Places places = places_of(runtime, transfer);
  // A driver is done with plain host memory when the call returns. And a copy within the device never blocks.
  std::shared_ptr<std::vector<std::byte>> staged;
  if (!is_node && !transfer.fill && runtime.backlog().holds_up(stream)) {
    if (runtime.memory().find(transfer.to.address) == nullptr ||
        (!transfer.is_async && transfer.kind != cudaMemcpyDeviceToDevice))
      throw MustWait();
    if (runtime.memory().find(transfer.from.address) == nullptr) {
      staged = std::make_shared<std::vector<std::byte>>(places.source,
                                                        places.source + span_of(transfer.from, transfer.extent));
      places.source = staged->data();
    }
  }
  runtime.host().transferred(transfer, runtime.memory().unwritten());
  runtime.in_stream(stream, [&runtime, work, places, staged] {
    if (!runtime.drops_work()) write_rows(work, places);
  });
}

}  // namespace wg::engine::cpu
