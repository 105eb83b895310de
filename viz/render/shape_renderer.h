// Draws a frame's rectangles and curves with one instanced call for each run of a kind. Needs OpenGL 3.3 core.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "viz/model/geometry.h"
#include "viz/render/theme.h"

namespace wg::viz {

enum class ShapeKind : std::uint8_t { Box, Curve };

/// The shaders' attributes, in window pixels. shaders/box.vert and curve.vert say what each means.
struct Shape {
  std::array<float, 4> geometry{};
  std::array<float, 4> clip{};
  std::array<float, 4> style{};
  Color color;
};

/// Owns one OpenGL object.
class GlObject {
 public:
  using Deleter = void (*)(unsigned);

  GlObject(unsigned name, Deleter deleter) : name_(name), deleter_(deleter) {}
  GlObject(const GlObject&) = delete;
  GlObject& operator=(const GlObject&) = delete;
  ~GlObject() { deleter_(name_); }

  [[nodiscard]] unsigned name() const { return name_; }

 private:
  unsigned name_;
  Deleter deleter_;
};

class ShapeRenderer {
 public:
  /// Throws std::runtime_error if the driver rejects a shader.
  ShapeRenderer();

  void clear();
  /// Later shapes go into a new layer, whose number is returned.
  std::size_t begin_layer();
  void add(ShapeKind kind, const Shape& shape);

  void upload(Point window_size);
  void draw_layer(std::size_t layer) const;

  [[nodiscard]] std::size_t shape_count() const { return shapes_.size(); }

 private:
  struct Run {
    ShapeKind kind = ShapeKind::Box;
    std::size_t first = 0;
    int count = 0;
  };

  GlObject box_program_;
  GlObject curve_program_;
  GlObject vertex_array_;
  GlObject buffer_;
  std::vector<Shape> shapes_;
  std::vector<std::vector<Run>> layers_;
};

}  // namespace wg::viz
