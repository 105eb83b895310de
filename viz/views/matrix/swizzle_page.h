// The Swizzle view: a shared tile in the order of its indices and in that of the banks, side by side.
#pragma once

#include <optional>

#include "viz/model/matrix/swizzle_scene.h"
#include "viz/views/view_page.h"

namespace wg::viz {

class SwizzlePage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  void prepare(Navigator& navigator) override;
  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;

 private:
  /// What the scene is of. Making one tries many swizzles on the whole block's requests.
  const TraceEvent* event_ = nullptr;
  std::optional<SwizzleScene> scene_;
};

}  // namespace wg::viz
