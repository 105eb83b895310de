#include "viz/views/motion/blocks_scene.h"

#include <algorithm>

#include "viz/model/motion/blocks_layout.h"
#include "viz/model/motion/motion_words.h"
#include "viz/views/answer.h"
#include "viz/views/motion/panel_picture.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

void paint_side(const Frame& frame, const BlockSide& side, std::uint64_t block, Rect title) {
  constexpr float kByteWidth = 76;
  Canvas& canvas = frame.canvas;
  const std::string name = "B" + block_and_sm(frame.navigator.recording(), frame.launch(), block).substr(1);
  fitted_text(canvas, title, name, font::kLarge, frame.theme.text);
  for (const CellPanel& panel : side.panels) paint(frame, panel);
  const auto count = static_cast<float>(side.bytes.size());
  const Rect bytes = side.bytes_row.centered(std::min(side.bytes_row.w, count * kByteWidth), side.bytes_row.h);
  if (!side.cell.empty()) {
    canvas.curve(side.cell.bottom_center(), bytes.top_center(), frame.theme.selection.faded(0.8F), size::kHair);
    selection_ring(canvas, side.cell, frame.theme.selection);
  }
  for (std::size_t index = 0; index < side.bytes.size(); ++index) {
    const Rect byte = bytes.column(static_cast<float>(index), count, size::kTight);
    canvas.fill(byte, frame.theme.raised, size::kCellRadius);
    paint_number(frame, byte, side.bytes[index], font::kValue, frame.theme.text);
  }
  canvas.outline(bytes.inset(-size::kLine), frame.theme.selection, size::kRadius, 2);
  paint_number(frame, side.meaning_row, side.meaning, font::kValue, frame.theme.working);
}

class BlocksScene final : public MapScene {
 public:
  [[nodiscard]] Headline headline(const Frame& frame) override {
    const Pair pair = pair_in(frame);
    return blocks_headline(pair.own, pair.second(), pair.place);
  }

  std::string draw(const Frame& frame, Rect area) override {
    const Pair pair = pair_in(frame);
    const BlocksLayout layout = BlocksLayout::of(pair.own, pair.second(), pair.place, area, frame.canvas.metrics());
    for (const BlockSide& side : layout.sides) paint_sm(frame, side.card);
    paint_side(frame, layout.sides[0], frame.selection().block, layout.sides[0].title);
    const Mouse mouse = frame.canvas.mouse();
    hovered_ = layout.place_at(mouse);
    answer(frame, respond(layout.sides[0].panels, pair.own, mouse));
    if (!pair.other) {
      offer_second_block(frame, layout.sides[1].card);
      return flow_remark(pair.own.flow());
    }
    Rect title = layout.sides[1].title;
    const std::uint64_t other = pair.other->flow().block();
    choose_other(frame, title);
    paint_side(frame, layout.sides[1], other, title);
    fitted_text(frame.canvas, layout.address_row, layout.address, font::kBody, frame.theme.text, Align::Center);
    answer(frame, respond(layout.sides[1].panels, *pair.other, mouse));
    return flow_remark(pair.own.flow());
  }

 private:
  struct Pair {
    BlockMoment own;
    std::optional<BlockMoment> other;
    SharedPlace place;

    [[nodiscard]] const BlockMoment* second() const { return other ? &*other : nullptr; }
  };

  [[nodiscard]] Pair pair_in(const Frame& frame) {
    const MapCursor& map = frame.navigator.map();
    const std::uint64_t block = frame.selection().block;
    // A click in the second block selects it, and the two change places.
    if (other_ == block) other_ = selected_;
    selected_ = block;
    if (!other_ || other_ == block || !map.steps()->has_block(*other_))
      other_ = next_other_block(*map.steps(), block, block, 1);
    Pair pair{.own = {own_blocks_.of(map, block), frame.launch(), map.moment()}};
    if (other_) pair.other.emplace(other_blocks_.of(map, *other_), frame.launch(), map.moment());
    if (std::exchange(hovered_in_, map.steps_revision()) != map.steps_revision()) hovered_.reset();
    pair.place = hovered_ ? *hovered_ : telling_place(pair.own, pair.second(), frame.selection().thread());
    return pair;
  }

  void choose_other(const Frame& frame, Rect& row) {
    const LaunchSteps& steps = *frame.navigator.map().steps();
    if (steps.blocks().size() <= 2) return;
    if (button_at_right(frame.canvas, row, "›", Look::Normal, "The next block that has steps"))
      other_ = next_other_block(steps, selected_, *other_, 1);
    if (button_at_right(frame.canvas, row, "‹", Look::Normal, "The previous block that has steps"))
      other_ = next_other_block(steps, selected_, *other_, -1);
  }

  /// Selecting a block fetches its steps, and those of this one stay.
  void offer_second_block(const Frame& frame, Rect card) const {
    const Dim3 grid = frame.launch().begin.grid;
    const std::uint64_t next = (selected_ + 1) % grid.volume();
    Rect room = card.centered(card.w - 2 * size::kPad, 3 * size::kControl);
    frame.canvas.text(room.cut_top(size::kControl), "No other block has steps", font::kBody, frame.theme.muted,
                      Align::Center);
    if (!frame.navigator.live()) return;
    const std::string label = "Follow block " + position_text(grid, next);
    if (button(frame.canvas, room.centered(button_width(frame.canvas, label), size::kControl), label, Look::Primary))
      frame.ask(action::SelectBlock{next});
  }

  FollowedBlockCache own_blocks_;
  FollowedBlockCache other_blocks_;
  std::uint64_t selected_ = 0;
  std::optional<std::uint64_t> other_;
  /// The cell under the mouse in the last frame, and the revision of the steps that it is a cell of.
  std::optional<SharedPlace> hovered_;
  std::uint64_t hovered_in_ = 0;
};

}  // namespace

std::unique_ptr<MapScene> make_blocks_scene() { return std::make_unique<BlocksScene>(); }

}  // namespace wg::viz
