// The user's source, which follows the cursor. viz/views/source has its rows.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "viz/views/frame.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class SourceRows;

class SourcePanel {
 public:
  SourcePanel();
  SourcePanel(const SourcePanel&) = delete;
  SourcePanel& operator=(const SourcePanel&) = delete;
  ~SourcePanel();

  void draw(const Frame& frame, Rect area);
  /// A bare panel has no messages or costs. Unless it shows the cursor's line and the working, it gives no answer away.
  void set_bare(bool is_bare, bool shows_cursor) {
    is_bare_ = is_bare;
    shows_cursor_ = shows_cursor;
  }
  /// Whether the line under the mouse is the one that is lit, here and in the view.
  void set_linked(bool is_linked) { is_linked_ = is_linked; }

 private:
  void draw_tabs(const Frame& frame, Rect row);
  void reveal(const Frame& frame, SourceLine line, float height);

  std::unique_ptr<SourceRows> rows_;
  std::int32_t file_ = 0;
  std::uint32_t launch_ = 0;
  std::optional<SourceLine> followed_;
  SourceLine followed_function_;
  Scroll scroll_;
  bool is_bare_ = false;
  bool is_linked_ = false;
  bool shows_cursor_ = true;
};

}  // namespace wg::viz
