#include "viz/views/motion/tiles_scene.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "viz/model/motion/motion_words.h"
#include "viz/model/motion/tiles_layout.h"
#include "viz/views/answer.h"
#include "viz/views/motion/panel_picture.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// The ends of a curve between two things, at the edges that face each other.
std::pair<Point, Point> facing_edges(Rect from, Rect to) {
  return from.y < to.y ? std::pair{from.bottom_center(), to.top_center()}
                       : std::pair{from.top_center(), to.bottom_center()};
}

/// Along the curve that Canvas::curve() draws.
Rect part_way(Rect from, Rect to, float share) {
  const float across = share * share * (3 - 2 * share);
  const float down = share * (1.5F - 1.5F * share + share * share);
  const auto mix = [](float a, float b, float amount) { return a + (b - a) * amount; };
  return {mix(from.x, to.x, across), mix(from.y, to.y, down), mix(from.w, to.w, share), mix(from.h, to.h, share)};
}

void paint_register(const Frame& frame, const TileRegister& held) {
  Canvas& canvas = frame.canvas;
  if (held.output) {
    const auto [from, to] = facing_edges(held.output->y < held.rect.y ? held.rect : held.caption, *held.output);
    canvas.curve(from, to, frame.theme.selection.faded(0.8F), size::kHair);
  }
  canvas.fill(held.rect, frame.theme.raised, size::kRadius);
  canvas.outline(held.rect, frame.theme.selection, size::kRadius, 2);
  if (held.value.empty()) canvas.text(held.rect, "not yet", font::kSmall, frame.theme.muted, Align::Center);
  paint_number(frame, held.rect.inset(size::kGap), held.value, {Face::Mono, font::kHero.size}, frame.theme.working);
  const std::string caption = held.name + ", in a register";
  canvas.text(held.caption, canvas.text_width(caption, font::kSmall) <= held.caption.w ? caption : held.name,
              font::kSmall, frame.theme.muted, Align::Center);
}

void paint_travellers(const Frame& frame, const TilesLayout& layout, float phase) {
  frame.canvas.begin_layer();
  for (const TileTraveller& value : layout.travellers) {
    const Rect rect = part_way(value.from, value.to, phase).inset(value.from.h >= 20 ? size::kHair : 0);
    const Color color =
        value.is_own ? frame.theme.working
                     : frame.theme.global.toward(frame.theme.shared, value.to.y > value.from.y ? phase : 1 - phase);
    frame.canvas.fill(rect.inset(-1), frame.theme.background, size::kCellRadius);
    frame.canvas.fill(rect, color, size::kCellRadius);
    paint_number(frame, rect, value.label, value.font, frame.theme.ink_on(color));
  }
}

void paint_sm_caption(const Frame& frame, const TilesLayout& layout, const BlockMoment& now) {
  Canvas& canvas = frame.canvas;
  const bool uses_shared = now.staging().uses_shared;
  const std::string title = uses_shared ? "Shared memory" : "No shared memory";
  const std::string whose = (uses_shared ? "one copy for " : "in ") +
                            block_and_sm(frame.navigator.recording(), frame.launch(), now.flow().block());
  Rect room = layout.sm_caption;
  if (layout.is_caption_beside) {
    canvas.text(room.cut_top(size::kTextRow), title, font::kSmallBold, frame.theme.shared);
    // The block starts a line, so that its coordinates stay together.
    const std::size_t block = uses_shared ? whose.find("block") : 0;
    if (block > 0)
      canvas.text(room.cut_top(size::kTextRow), whose.substr(0, block - 1), font::kSmall, frame.theme.muted);
    return canvas.paragraph(room, whose.substr(block), font::kSmall, frame.theme.muted);
  }
  room.cut_left(canvas.text(room, title, font::kSmallBold, frame.theme.shared) + size::kGap);
  canvas.text(room, whose, font::kSmall, frame.theme.muted);
}

/// Returns where the band joins it. It lies under the words that are painted later.
Point paint_ribbon_head(const Frame& frame, const TileRibbon& ribbon) {
  const float length = std::max(size::kPad, 1.4F * ribbon.width);
  const Point neck{ribbon.to.x, ribbon.to.y + (ribbon.from.y < ribbon.to.y ? -length : length)};
  frame.canvas.arrow(neck, ribbon.to, frame.theme.background.toward(frame.theme.of(ribbon.space), 0.6F), length);
  return neck;
}

void paint(const Frame& frame, const TilesLayout& layout, const BlockMoment& now) {
  Canvas& canvas = frame.canvas;
  paint_sm(frame, layout.sm);
  paint_sm_caption(frame, layout, now);
  std::vector<Point> necks;
  necks.reserve(layout.ribbons.size());
  for (const TileRibbon& ribbon : layout.ribbons) necks.push_back(paint_ribbon_head(frame, ribbon));
  for (const CellPanel& panel : layout.panels) paint(frame, panel);
  for (std::size_t index = 0; index < necks.size(); ++index) {
    const TileRibbon& ribbon = layout.ribbons[index];
    canvas.curve(ribbon.from, necks[index], frame.theme.of(ribbon.space).faded(0.38F), 0.8F * ribbon.width);
  }
  if (layout.times) canvas.text(*layout.times, "×", font::kHero, frame.theme.text, Align::Center);
  if (layout.held) paint_register(frame, *layout.held);
  paint_key(frame, layout.panels, layout.legend);
  if (!has_arrived(now.moment()) && !layout.travellers.empty()) paint_travellers(frame, layout, now.moment().phase);
}

class TilesScene final : public MapScene {
 public:
  [[nodiscard]] Headline headline(const Frame& frame) override { return staging_headline(moment_in(frame)); }

  std::string draw(const Frame& frame, Rect area) override {
    const BlockMoment now = moment_in(frame);
    const std::uint32_t thread = frame.selection().thread();
    if (const std::pair whose{blocks_.revision(), thread}; std::exchange(accumulator_of_, whose) != whose)
      accumulator_ = Accumulator::of(now.flow(), thread);
    const StepMoment moment = now.moment();
    const Shown shown{blocks_.revision(),
                      thread,
                      moment.round,
                      moment.is_end,
                      has_arrived(moment),
                      frame.navigator.recording().revision(),
                      area,
                      frame.canvas.pixel()};
    if (std::exchange(shown_, shown) != shown) {
      layout_ = TilesLayout::of(now, thread, accumulator_, area, frame.canvas.metrics());
      if (frame.navigator.live() && !frame.navigator.playing()) {
        for (const action::WantCells& want : cells_wanted(layout_, now)) frame.ask(want);
      }
    }
    paint(frame, layout_, now);
    answer(frame, respond(layout_.panels, now, frame.canvas.mouse()));
    return flow_remark(now.flow());
  }

 private:
  /// What the layout is of.
  using Shown = std::tuple<std::uint64_t, std::uint32_t, std::uint32_t, bool, bool, std::uint64_t, Rect, float>;

  [[nodiscard]] BlockMoment moment_in(const Frame& frame) {
    const MapCursor& map = frame.navigator.map();
    return {blocks_.of(map, frame.selection().block), frame.launch(), map.moment()};
  }

  FollowedBlockCache blocks_;
  std::pair<std::uint64_t, std::uint32_t> accumulator_of_;
  std::optional<Accumulator> accumulator_;
  Shown shown_;
  TilesLayout layout_;
};

}  // namespace

std::unique_ptr<MapScene> make_tiles_scene() { return std::make_unique<TilesScene>(); }

}  // namespace wg::viz
