#include "viz/render/theme.h"

namespace wg::viz {

Theme Theme::light() {
  return {
      .is_light = true,
      .background = Color::hex(0xFFFFFF),
      .panel = Color::hex(0xEEF0F4),
      .raised = Color::hex(0xD3D8E2),
      .highlight = Color::hex(0xCFE2F8),
      .text = Color::hex(0x101218),
      .muted = Color::hex(0x444B5A),
      .faint = Color::hex(0x6B7384),
      .on_color = Color::hex(0xFFFFFF),
      .accent = Color::hex(0x0062B8),
      .selection = Color::hex(0x000000),
      .global = Color::hex(0x0062B8),
      .shared = Color::hex(0x007A66),
      .local = Color::hex(0x463A00),
      .constant = Color::hex(0x701858),
      .control = Color::hex(0x556080),
      .waste = Color::hex(0xC23F00),
      .good = Color::hex(0x007A66),
      .warning = Color::hex(0x7A5C00),
      .error = Color::hex(0xC4122F),
      .working = Color::hex(0x6B5000),
      .overhang = Color::hex(0xE6C9B4),
      .waiting = Color::hex(0xD5D9E2),
      .running = Color::hex(0x1B1F2A),
      .finished = Color::hex(0x7FAFD6),
      .busy_sm = Color::hex(0xA3ACBF),
      .even_warp = Color::hex(0x66738F),
      .odd_warp = Color::hex(0xA9B3C8),
      .keyword = Color::hex(0x6A2FB8),
      .type = Color::hex(0x006A78),
      .builtin = Color::hex(0x1B4FB0),
      .literal = Color::hex(0x8A4B00),
      .comment = Color::hex(0x5C6577),
      .owners = {0x2F62C4, 0x9A6400, 0x0B7A57, 0x8E3FA8, 0x5C7400, 0xB23B3B, 0x565F73},
  };
}

}  // namespace wg::viz
