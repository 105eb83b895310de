// The Matrix view: the selected warp's matrix instructions, one at a time.
#pragma once

#include <optional>

#include "viz/model/matrix/matrix_scene.h"
#include "viz/views/view_page.h"

namespace wg::viz {

class MatrixPage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  void prepare(Navigator& navigator) override;
  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;

 private:
  std::optional<MatrixScene> scene_;
};

}  // namespace wg::viz
