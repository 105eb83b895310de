// Draws screens with no display. There can be one at a time, and none beside a window.
#pragma once

#include <filesystem>
#include <functional>

#include "app/gui/offscreen/offscreen.h"
#include "viz/render/canvas.h"

namespace wg::app {

class Studio {
 public:
  using Drawing = std::function<void(viz::Canvas&)>;

  /// Throws GraphicsError.
  Studio(int width, int height, const std::filesystem::path& data_folder, bool is_light = false)
      : offscreen_(width, height), canvas_(data_folder / "fonts") {
    if (is_light) canvas_.set_theme(viz::Theme::light());
  }

  /// Scroll bars take their size from the frame before, so a new screen is rehearsed once.
  void rehearse(const Drawing& draw) {
    offscreen_.prepare_frame(1);
    canvas_.begin_frame();
    draw(canvas_);
    canvas_.end_frame();
  }

  [[nodiscard]] Image shoot(const Drawing& draw) {
    rehearse(draw);
    return offscreen_.read();
  }

  [[nodiscard]] Image shoot_new(const Drawing& draw) {
    rehearse(draw);
    return shoot(draw);
  }

 private:
  Offscreen offscreen_;
  viz::Canvas canvas_;
};

}  // namespace wg::app
