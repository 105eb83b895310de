// The Block view, as the Viewer knows it.
#pragma once

#include "viz/views/block/share_picture.h"
#include "viz/views/view_page.h"

namespace wg::viz {

class BlockPage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;

 private:
  SharePicture shares_;
};

}  // namespace wg::viz
