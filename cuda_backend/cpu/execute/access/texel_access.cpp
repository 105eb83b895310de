#include "cuda_backend/cpu/execute/access/texel_access.h"

#include <algorithm>
#include <bit>

#include "cuda_backend/cpu/execute/access/sampler.h"

namespace wg::engine::cpu {
namespace {

enum TexelOperand : std::size_t { kObject, kLayer, kX, kY, kZ, kFirstValue };

/// One execution of an op, by lanes that all name the same object.
class TexelAccess {
 public:
  TexelAccess(const Op& op, U32 leader, WarpState& warp, const Turn& turn)
      : op_(op),
        mode_(std::bit_cast<TexelMode>(op.operands.mode)),
        warp_(warp),
        turn_(turn),
        texture_(turn.launch.textures->find(input<U64>(kObject, leader))),
        region_(texture_ != nullptr ? turn.launch.memory->find(texture_->image.address) : nullptr) {
    if (region_ == nullptr || !region_->holds(texture_->image.address, texture_->image.bytes()))
      throw failure(BlockFailure::Cause::BadTexture, leader);
  }

  void run(U32 lane) const {
    if (op_.code == Code::Fetch) return fetch(lane);
    op_.code == Code::SurfaceLoad ? load(lane) : store(lane);
  }

 private:
  template <class T>
  [[nodiscard]] T input(std::size_t operand, U32 lane) const {
    return read_lane<T>(warp_.operand(op_, operand), lane);
  }

  template <class T>
  [[nodiscard]] std::array<T, 3> coordinates(U32 lane) const {
    return {input<T>(kX, lane), input<T>(kY, lane), input<T>(kZ, lane)};
  }

  [[nodiscard]] BlockFailure failure(BlockFailure::Cause cause, U32 lane) const {
    return warp_.failure(turn_, op_, 1U << lane, cause);
  }

  void fetch(U32 lane) const {
    const Sampler sampler(*texture_, region_->at(texture_->image.address));
    const U32 layer = input<U32>(kLayer, lane);
    const Texel texel = mode_.has_whole_coordinates ? sampler.fetch(coordinates<S32>(lane), layer)
                        : mode_.is_cube             ? sampler.sample_cube(coordinates<float>(lane), layer)
                                                    : sampler.sample(coordinates<float>(lane), mode_.axes, layer);
    for (std::size_t channel = 0; channel < texel.size(); ++channel)
      write_lane(warp_.operand(op_, kFirstValue + channel), lane, texel[channel]);
  }

  /// Null if the lane's access is to be left out. Its x is in bytes.
  [[nodiscard]] std::byte* surface_place(U32 lane) const {
    const Image& image = texture_->image;
    const auto [x, y, z] = coordinates<S32>(lane);
    if (x % static_cast<S32>(op_.bytes()) != 0) throw failure(BlockFailure::Cause::MisalignedSurface, lane);
    const std::array<S64, 3> wanted{x, y, S64{z} + input<U32>(kLayer, lane)};
    const S64 last_x = (static_cast<S64>(image.row_bytes() / op_.bytes()) - 1) * op_.bytes();
    const std::array<S64, 3> nearest{std::min(std::max<S64>(x, 0), last_x), std::clamp<S64>(y, 0, image.size[1] - 1),
                                     std::clamp<S64>(wanted[2], 0, image.size[2] - 1)};
    if (last_x >= 0 && (nearest == wanted || mode_.beyond == TexelMode::Beyond::Clamp))
      return region_->at(image.address + image.offset_of_row(nearest[1], nearest[2]) + nearest[0]);
    if (mode_.beyond == TexelMode::Beyond::Trap) throw failure(BlockFailure::Cause::OutsideSurface, lane);
    return nullptr;
  }

  void load(U32 lane) const {
    const std::byte* place = surface_place(lane);
    for (U32 component = 0; component < op_.components; ++component) {
      U64 value = 0;
      if (place != nullptr) {
        const std::byte* part = place + component * op_.component_bytes;
        std::memcpy(&value, part, op_.component_bytes);
        // A row may start anywhere in a sector.
        for (U32 byte = 0; byte < op_.component_bytes; ++byte)
          turn_.block.global.pending().overlay(part + byte, {reinterpret_cast<std::byte*>(&value) + byte, 1});
      }
      warp_.fill(
          {op_.operands.offsets[kFirstValue + component], op_.component_bytes == 8 ? Width::Wide : Width::Narrow},
          1U << lane, value);
    }
  }

  void store(U32 lane) const {
    std::byte* place = surface_place(lane);
    for (U32 component = 0; place != nullptr && component < op_.components; ++component) {
      const U64 value = read_word(warp_.operand(op_, kFirstValue + component), lane, op_.component_bytes == 8);
      turn_.block.global.pending().write(*region_, place + component * op_.component_bytes,
                                         std::as_bytes(std::span(&value, 1)).first(op_.component_bytes));
    }
  }

  const Op& op_;
  TexelMode mode_;
  WarpState& warp_;
  const Turn& turn_;
  const Texture* texture_;
  const Region* region_;
};

}  // namespace

void execute_texel_access(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn) {
  warp.note(turn, op, lanes, 0);
  const std::byte* objects = warp.operand(op, kObject);
  while (lanes != 0) {
    const U32 leader = std::countr_zero(lanes);
    const LaneMask part =
        lanes_where(lanes, [&](U32 lane) { return read_lane<U64>(objects, lane) == read_lane<U64>(objects, leader); });
    lanes &= ~part;
    const TexelAccess access(op, leader, warp, turn);
    for (LaneMask rest = part; rest != 0; rest &= rest - 1) access.run(std::countr_zero(rest));
  }
}

}  // namespace wg::engine::cpu
