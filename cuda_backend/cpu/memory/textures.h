// Texture and surface objects: ways of looking at device memory.
#pragma once

#include <array>
#include <cstdint>
#include <map>

namespace wg::engine::cpu {

inline constexpr std::uint32_t kCubeFaces = 6;

struct TexelFormat {
  enum class Kind : std::uint8_t { Signed, Unsigned, Float };

  Kind kind = Kind::Float;
  std::uint32_t channels = 1;
  std::uint32_t channel_bytes = 4;

  [[nodiscard]] std::uint32_t bytes() const { return channels * channel_bytes; }
};

/// Texels row by row, and then slice by slice.
struct Image {
  std::uint64_t address = 0;
  TexelFormat format;
  /// None is 0. The third counts the slices of a volume, or the layers; a cubemap has six for each cube.
  std::array<std::uint32_t, 3> size{1, 1, 1};
  std::uint64_t row_pitch = 0;

  [[nodiscard]] std::uint64_t row_bytes() const { return std::uint64_t{size[0]} * format.bytes(); }
  [[nodiscard]] std::uint64_t offset_of_row(std::uint64_t y, std::uint64_t slice) const {
    return (slice * size[1] + y) * row_pitch;
  }
  [[nodiscard]] std::uint64_t bytes() const { return offset_of_row(size[1] - 1, size[2] - 1) + row_bytes(); }
};

/// What lies beyond an image's edge.
enum class Edge : std::uint8_t { Wrap, Clamp, Mirror, Border };

/// A surface uses only the image.
struct Texture {
  Image image;
  std::array<Edge, 3> edges{};
  std::array<float, 4> border{};
  bool has_unit_coordinates = false;
  /// Whether integers are read as floats from 0 or -1 to 1.
  bool has_unit_values = false;
  bool is_filtered = false;
};

/// No handle is given out twice, so that a stale one is known for what it is.
class Textures {
 public:
  [[nodiscard]] std::uint64_t add(const Texture& texture) { return by_handle_.emplace(++last_, texture).first->first; }
  [[nodiscard]] bool remove(std::uint64_t handle) { return by_handle_.erase(handle) == 1; }
  void clear() { by_handle_.clear(); }

  [[nodiscard]] const Texture* find(std::uint64_t handle) const {
    const auto found = by_handle_.find(handle);
    return found == by_handle_.end() ? nullptr : &found->second;
  }

 private:
  std::uint64_t last_ = 0;
  std::map<std::uint64_t, Texture> by_handle_;
};

}  // namespace wg::engine::cpu
