// What a texture holds at a place, by the rules of the CUDA Programming Guide's "Texture Fetching".
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cuda_backend/cpu/memory/textures.h"

namespace wg::engine::cpu {

/// The bits of four channels, as floats or as 32-bit integers. Those that the format lacks are 0.
using Texel = std::array<std::uint32_t, 4>;
using Coordinates = std::array<float, 3>;

class Sampler {
 public:
  /// `texels` are all of the texture's image. Both must outlive this.
  Sampler(const Texture& texture, const std::byte* texels) : texture_(texture), texels_(texels) {}

  /// Zeros outside the image.
  [[nodiscard]] Texel fetch(std::array<std::int32_t, 3> index, std::uint32_t layer) const;
  /// Uses the first `axes` coordinates. With all three there are no layers.
  [[nodiscard]] Texel sample(Coordinates at, std::uint32_t axes, std::uint32_t layer) const;
  /// Where a ray from the cube's centre meets it.
  [[nodiscard]] Texel sample_cube(Coordinates direction, std::uint32_t layer) const;

 private:
  /// Negative on an axis for the border.
  using Index = std::array<std::int64_t, 3>;

  [[nodiscard]] Texel read(Index index) const;
  [[nodiscard]] std::uint32_t channel_at(const std::byte* place) const;
  /// `at` is in texels.
  [[nodiscard]] Texel filter(std::array<double, 3> at, std::uint32_t axes, std::uint32_t slice) const;

  const Texture& texture_;
  const std::byte* texels_;
};

}  // namespace wg::engine::cpu
