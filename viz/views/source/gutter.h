// What stands left of a line of the source: its number, its breakpoint, and the warps that are at it.
#pragma once

#include <span>

#include "viz/model/variables/thread_lines.h"
#include "viz/views/frame.h"

namespace wg::viz {

struct Gutter {
  SourceLine line;
  Rect marks;
  Rect number;
  bool shows_warps = true;
  /// In the Map, where a click goes to one of this thread's steps.
  const ThreadLines* thread = nullptr;
};

inline constexpr Font kLineNumberFont{Face::Mono, font::kTiny.size};

/// `lines` are those of the file.
void draw_gutter(const Frame& frame, const Gutter& gutter, std::span<const CodeLine> lines);

}  // namespace wg::viz
