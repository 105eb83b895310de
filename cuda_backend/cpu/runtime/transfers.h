// Copies and fills, which all come down to boxes of rows of bytes.
#pragma once

#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::engine::cpu {

/// One side of a copy.
using Box = Rows;

[[nodiscard]] inline Box box_at(const void* pointer, std::uint64_t row_pitch = 0) {
  return {address_of(pointer), row_pitch};
}

/// The x of `position` and the width of `extent` are in bytes.
[[nodiscard]] Box box_within(const Image& image, cudaPos position, cudaExtent extent);

[[nodiscard]] inline bool is_empty(cudaExtent extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

/// All of these fail the call for what a driver would not take.
[[nodiscard]] TransferWork copy_work(Runtime& runtime, Box to, Box from, cudaExtent extent, cudaMemcpyKind kind);
[[nodiscard]] TransferWork copy_2d_work(Runtime& runtime, Box to, Box from, size_t width, size_t height,
                                        cudaMemcpyKind kind);
[[nodiscard]] TransferWork copy_1d_work(Runtime& runtime, void* to, const void* from, size_t bytes,
                                        cudaMemcpyKind kind);
[[nodiscard]] TransferWork copy_3d_work(Runtime& runtime, const cudaMemcpy3DParms* parameters);
[[nodiscard]] TransferWork to_symbol_work(Runtime& runtime, const void* symbol, const void* from, size_t bytes,
                                          size_t offset, cudaMemcpyKind kind);
[[nodiscard]] TransferWork from_symbol_work(Runtime& runtime, void* to, const void* symbol, size_t bytes, size_t offset,
                                            cudaMemcpyKind kind);
/// Repeats the lowest `value_bytes` of `value`.
[[nodiscard]] TransferWork fill_work(Runtime& runtime, cudaPitchedPtr pitched, int value, cudaExtent extent,
                                     std::uint32_t value_bytes = 1);

/// As perform().
void move_bytes(Runtime& runtime, StreamKey stream, const TransferWork& work, bool is_node);

}  // namespace wg::engine::cpu
