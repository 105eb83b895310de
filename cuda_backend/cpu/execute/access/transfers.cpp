#include "cuda_backend/cpu/execute/access/transfers.h"

namespace wg::engine::cpu {
namespace {

constexpr LaneOffsets kLaneBytesOffsets = [] {
  LaneOffsets offsets{};
  for (U32 lane = 0; lane < kWarpSize; ++lane) offsets[lane] = lane * kMaxLaneBytes;
  return offsets;
}();

template <class T>
T value_at(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

/// Calls `move` with a value of the components' type, and each one's register and offset in memory.
/// As a call it would pass `move` through the stack, which slows a matrix product by a tenth.
template <class Move>
[[gnu::always_inline]] inline void for_each_component(const Op& op, WarpState& warp, Move move) {
  for (U32 component = 0; component < op.components; ++component) {
    std::byte* values = warp.operand(op, 1 + component);
    const U32 offset = component * op.component_bytes;
    if (op.component_bytes == 4) {
      move(U32{}, values, offset);
    } else if (op.component_bytes == 8) {
      move(U64{}, values, offset);
    } else if (op.component_bytes == 2) {
      op.is_signed ? move(S16{}, values, offset) : move(U16{}, values, offset);
    } else {
      op.is_signed ? move(S8{}, values, offset) : move(U8{}, values, offset);
    }
  }
}

}  // namespace

Places::Places(LaneBytes& bytes) : Places(bytes.data(), kLaneBytesOffsets) {}

void load_lanes(const Op& op, WarpState& warp, LaneMask lanes, Places places) {
  for_each_component(op, warp, [=]<class T>(T, std::byte* values, U32 offset) {
    for_each_lane(lanes, [=](U32 lane) { write_lane(values, lane, value_at<T>(places[lane] + offset)); });
  });
}

void load_broadcast(const Op& op, WarpState& warp, const std::byte* place) {
  for_each_component(op, warp, [=]<class T>(T, std::byte* values, U32 offset) {
    const T value = value_at<T>(place + offset);
    for (U32 lane = 0; lane < kWarpSize; ++lane) write_lane(values, lane, value);
  });
}

void store_lanes(const Op& op, WarpState& warp, LaneMask lanes, Places places) {
  for_each_component(op, warp, [=]<class T>(T, const std::byte* values, U32 offset) {
    for_each_lane(lanes, [=](U32 lane) {
      const T value = read_lane<T>(values, lane);
      std::memcpy(places[lane] + offset, &value, sizeof value);
    });
  });
}

}  // namespace wg::engine::cpu
