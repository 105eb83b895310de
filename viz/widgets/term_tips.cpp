#include "viz/widgets/term_tips.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <string_view>

#include "core/explain/terms.h"

namespace wg::viz {

void explain_term(Canvas& canvas, std::size_t first_text) {
  const Mouse mouse = canvas.mouse();
  const std::optional<Point> point = mouse.point();
  if (!point || mouse.held_from || !canvas.tooltip().empty()) return;
  auto texts = canvas.drawn_texts() | std::views::drop(first_text) | std::views::reverse;
  const auto drawn = std::ranges::find_if(texts, [&](const DrawnText& text) { return text.bounds.contains(*point); });
  if (drawn == texts.end() || drawn->font.face == Face::Mono) return;

  // Text that was drawn through a camera was measured at another size, so only proportions carry over.
  const std::string_view text = drawn->text;
  const float scale = drawn->bounds.w / canvas.text_width(text, drawn->font);
  const auto x_of = [&](std::size_t byte) {
    return drawn->bounds.x + scale * canvas.text_width(text.substr(0, byte), drawn->font);
  };
  std::size_t byte = 0;
  while (byte + 1 < text.size() && x_of(byte + 1) <= point->x) ++byte;
  const std::optional<TermInText> found = term_at(text, byte);
  if (!found) return;
  canvas.begin_layer();
  canvas.fill({x_of(found->begin), drawn->bounds.bottom(), x_of(found->end) - x_of(found->begin), size::kLine},
              canvas.theme().accent);
  canvas.set_tooltip(fmt::format("{}\n{}.", found->term->name, found->term->meaning));
}

}  // namespace wg::viz
