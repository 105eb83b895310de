#include "cuda_backend/cpu/execute/access/sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "cuda_backend/cpu/arithmetic/float_format.h"

namespace wg::engine::cpu {
namespace {

/// A GPU keeps 8 bits of a coordinate's fraction.
constexpr double kWeightSteps = 256;

/// Safe to turn into an integer. A NaN counts as 0.
double bounded(double coordinate) { return std::isnan(coordinate) ? 0 : std::clamp(coordinate, -0x1p48, 0x1p48); }

/// -1 for the border.
std::int64_t within(std::int64_t index, std::int64_t size, Edge edge) {
  if (index >= 0 && index < size) return index;
  if (edge == Edge::Border) return -1;
  if (edge == Edge::Clamp) return index < 0 ? 0 : size - 1;
  const std::int64_t period = edge == Edge::Wrap ? size : 2 * size;
  index = (index % period + period) % period;
  return index < size ? index : period - 1 - index;
}

std::uint32_t bits_of(double value) { return std::bit_cast<std::uint32_t>(static_cast<float>(value)); }

}  // namespace

std::uint32_t Sampler::channel_at(const std::byte* place) const {
  const auto [kind, channels, bytes] = texture_.image.format;
  std::uint32_t bits = 0;
  if (bytes == sizeof bits) {
    std::memcpy(&bits, place, sizeof bits);
    return bits;
  }
  std::memcpy(&bits, place, bytes);
  if (kind == TexelFormat::Kind::Float) return bits_of(kF16.value_of(bits));
  const std::uint32_t sign = kind == TexelFormat::Kind::Signed ? 1U << (8 * bytes - 1) : 0;
  const auto value = static_cast<std::int32_t>((bits ^ sign) - sign);
  if (!texture_.has_unit_values) return value;
  const double largest = (sign != 0 ? sign : 1U << 8 * bytes) - 1;
  return bits_of(std::max(value / largest, -1.0));
}

Texel Sampler::read(Index index) const {
  const Image& image = texture_.image;
  Texel texel{};
  if (std::ranges::min(index) < 0) {
    std::memcpy(texel.data(), texture_.border.data(), image.format.channels * sizeof(float));
    return texel;
  }
  const std::byte* place = texels_ + image.offset_of_row(index[1], index[2]) + index[0] * image.format.bytes();
  for (std::uint32_t channel = 0; channel < image.format.channels; ++channel)
    texel[channel] = channel_at(place + channel * image.format.channel_bytes);
  return texel;
}

Texel Sampler::fetch(std::array<std::int32_t, 3> index, std::uint32_t layer) const {
  const Index place{index[0], index[1], std::int64_t{index[2]} + layer};
  for (std::size_t axis = 0; axis < place.size(); ++axis) {
    if (within(place[axis], texture_.image.size[axis], Edge::Border) < 0) return {};
  }
  return read(place);
}

Texel Sampler::filter(std::array<double, 3> at, std::uint32_t axes, std::uint32_t slice) const {
  const std::array<Edge, 3>& edges = texture_.edges;
  const std::array<std::uint32_t, 3>& size = texture_.image.size;
  Index low{0, 0, std::min(slice, size[2] - 1)};
  Index high = low;
  std::array<double, 3> shares{};
  for (std::uint32_t axis = 0; axis < axes; ++axis) {
    // A texel's value lies at its centre.
    const double place = bounded(at[axis]) - (texture_.is_filtered ? 0.5 : 0);
    const auto index = static_cast<std::int64_t>(std::floor(place));
    low[axis] = within(index, size[axis], edges[axis]);
    if (!texture_.is_filtered) continue;
    high[axis] = within(index + 1, size[axis], edges[axis]);
    shares[axis] = std::round((place - static_cast<double>(index)) * kWeightSteps) / kWeightSteps;
  }
  if (!texture_.is_filtered) return read(low);

  std::array<double, 4> sums{};
  for (std::uint32_t corner = 0; corner < 1U << axes; ++corner) {
    Index index = low;
    double weight = 1;
    for (std::uint32_t axis = 0; axis < axes; ++axis) {
      const bool is_high = (corner >> axis & 1) != 0;
      if (is_high) index[axis] = high[axis];
      weight *= is_high ? shares[axis] : 1 - shares[axis];
    }
    if (weight == 0) continue;
    const Texel texel = read(index);
    for (std::size_t channel = 0; channel < sums.size(); ++channel)
      sums[channel] += weight * std::bit_cast<float>(texel[channel]);
  }
  return {bits_of(sums[0]), bits_of(sums[1]), bits_of(sums[2]), bits_of(sums[3])};
}

Texel Sampler::sample(Coordinates at, std::uint32_t axes, std::uint32_t layer) const {
  std::array<double, 3> in_texels{};
  for (std::uint32_t axis = 0; axis < axes; ++axis)
    in_texels[axis] = double{at[axis]} * (texture_.has_unit_coordinates ? texture_.image.size[axis] : 1);
  // A GPU reads a 1D texture as a 2D one at y = 0, which is halfway to the border if that axis has one.
  return filter(in_texels, std::max(axes, 2U), layer);
}

Texel Sampler::sample_cube(Coordinates direction, std::uint32_t layer) const {
  const auto [x, y, z] = direction;
  const std::uint32_t axis = std::abs(z) >= std::max(std::abs(x), std::abs(y)) ? 2 : std::abs(y) >= std::abs(x) ? 1 : 0;
  const std::uint32_t face = 2 * axis + (direction[axis] < 0 ? 1 : 0);
  const std::array<float, kCubeFaces> across{-z, z, x, x, x, -x};
  const std::array<float, kCubeFaces> down{-y, -y, z, -z, -y, -y};
  const auto in_texels = [&](double offset) {
    return (offset / std::abs(direction[axis]) + 1) / 2 * texture_.image.size[0];
  };
  const std::uint32_t cube = std::min(layer, (texture_.image.size[2] - 1) / kCubeFaces);
  return filter({in_texels(across[face]), in_texels(down[face])}, 2, cube * kCubeFaces + face);
}

}  // namespace wg::engine::cpu
