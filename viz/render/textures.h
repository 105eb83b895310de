// Pictures made of cells, and the OpenGL textures that hold those which are being drawn.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "viz/render/shape_renderer.h"

namespace wg::viz {

struct Bitmap {
  /// Of a side. Every card that has OpenGL 3.3 takes this.
  static constexpr std::uint32_t kMostPixels = 4096;

  std::uint32_t width = 0;
  std::uint32_t height = 0;
  /// Row by row, from the top.
  std::vector<Color> pixels;
};

class Textures {
 public:
  /// Uploads a bitmap that the last frame did not use.
  [[nodiscard]] unsigned name_of(const std::shared_ptr<const Bitmap>& bitmap);
  /// Between frames. Drops those that were not asked for since the call before.
  void drop_unused();

 private:
  struct Entry {
    std::unique_ptr<GlObject> texture;
    bool is_used = false;
  };

  std::map<std::shared_ptr<const Bitmap>, Entry> entries_;
};

}  // namespace wg::viz
