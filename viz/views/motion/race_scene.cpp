#include "viz/views/motion/race_scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "viz/model/motion/race_layout.h"
#include "viz/views/answer.h"
#include "viz/views/motion/panel_picture.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

void paint_race_row(const Frame& frame, const RaceRow& row, Space space) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const bool writes = row.move != nullptr && row.move->kind != SiteKind::Load;
  const Color color = theme.panel.toward(theme.of(space), writes ? 0.88F : 0.2F);
  const Rect cell = row.cell.inset(size::kTight, 0);
  if (row.is_unwritten) {
    paint_unwritten(frame, cell, theme.faint);
    fitted_text(canvas, cell, "not written", font::kSmall, theme.muted, Align::Center);
  } else {
    canvas.fill(cell, color, size::kRadius);
    paint_number(frame, cell.inset(size::kTight), row.value, {Face::Mono, font::kHero.size},
                 writes ? theme.ink_on(color) : theme.text);
  }
  if (row.move == nullptr) return;
  const Color party = theme.owner(1 + 2 * row.move->party);
  const bool is_left = row.move->party == 0;
  const Point at_thread{is_left ? row.deed.right() + size::kLine : row.deed.x - size::kLine, cell.center().y};
  const Point at_cell{is_left ? cell.x - size::kLine : cell.right() + size::kLine, cell.center().y};
  canvas.arrow(writes ? at_thread : at_cell, writes ? at_cell : at_thread, party, size::kTight);
  canvas.fill(row.deed, theme.panel.toward(party, 0.14F), size::kRadius);
  canvas.outline(row.deed, row.move->is_lost ? theme.error : party, size::kRadius,
                 row.move->is_lost ? size::kLine : size::kHair);
  Rect words = row.deed.inset(size::kTight, size::kLine);
  canvas.text(words.cut_bottom(font::kSmall.size + size::kLine), row.place, font::kSmall,
              row.move->is_lost ? theme.error : theme.muted, Align::Center);
  fitted_text(canvas, words, row.words, font::kLarge, theme.text, Align::Center);
}

void paint(const Frame& frame, const RaceLayout& layout, Space space) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  for (const RaceCard& card : layout.cards) {
    canvas.fill(card.card, theme.panel, size::kPanelRadius);
    Rect title = card.title_row;
    const Rect tag =
        title.cut_right(canvas.text_width(card.source, font::kSmallBold) + 2 * size::kPad).inset(0, size::kGap);
    card.is_recorded ? canvas.fill(tag, theme.text, tag.h / 2)
                     : canvas.outline(tag, theme.muted, tag.h / 2, size::kHair);
    canvas.text(tag, card.source, font::kSmallBold, card.is_recorded ? theme.background : theme.muted, Align::Center);
    fitted_text(canvas, title, card.title, font::kLarge, theme.text);
    for (std::size_t party = 0; party < 2; ++party) {
      Rect head = card.heads[2 * party];
      const auto& [thread, block] = layout.parties[party];
      if (!block.empty())
        fitted_text(canvas, head.cut_bottom(size::kTextRow), block, font::kSmall, theme.owner(1 + 2 * party),
                    Align::Center);
      fitted_text(canvas, head, thread, font::kTitle, theme.owner(1 + 2 * party), Align::Center);
    }
    fitted_text(canvas, card.heads[1].inset(-size::kPad, 0), layout.cell_name, font::kLargeCode, theme.of(space),
                Align::Center);
    const Rect first = card.rows.front().cell;
    canvas.fill(Rect{first.x, first.bottom(), first.w, card.rows.back().cell.y - first.bottom()}.inset(
                    first.w / 2 - size::kHair, 0),
                theme.raised);
    for (const RaceRow& row : card.rows) {
      canvas.fill(row.cell, theme.panel);
      paint_race_row(frame, row, space);
    }
    fitted_text(canvas, card.result_row, card.result, card.is_known ? font::kHero : font::kLarge, theme.working,
                Align::Center);
  }
}

class RaceScene final : public MapScene {
 public:
  [[nodiscard]] Headline headline(const Frame& frame) override {
    follow(frame);
    return race_headline(race_, frame.launch());
  }

  std::string draw(const Frame& frame, Rect area) override {
    const std::size_t races = follow(frame);
    if (races > 1) {
      Rect row = area.cut_bottom(size::kControl);
      area.cut_bottom(size::kGap);
      if (button_at_right(frame.canvas, row, "Next race")) chosen_ = (chosen_ + 1) % races;
      frame.canvas.text(row, fmt::format("Race {} of {}", chosen_ + 1, races), font::kSmall, frame.theme.muted,
                        Align::Right);
    }
    const RaceLayout layout = RaceLayout::of(race_, frame.launch(), area);
    paint(frame, layout, race_.space);
    answer(frame, respond(layout, race_, frame.launch(), frame.canvas.mouse()));
    return race_remark(race_);
  }

 private:
  /// Returns how many races there are. Opening one among the findings shows it.
  std::size_t follow(const Frame& frame) {
    const Navigator& navigator = frame.navigator;
    const std::vector<const Finding*> races = races_to_show(navigator.kernel(), frame.launch());
    const Finding* opened = navigator.findings().opened();
    if (std::exchange(opened_, navigator.findings().open_index()) != navigator.findings().open_index() &&
        opened != nullptr) {
      const auto same = std::ranges::find(races, opened->message, &Finding::message);
      if (same != races.end()) chosen_ = static_cast<std::size_t>(same - races.begin());
    }
    if (chosen_ >= races.size()) chosen_ = 0;
    const std::tuple shown{frame.selection().shown(), chosen_, navigator.recording().revision()};
    if (std::exchange(shown_, shown) != shown)
      race_ = RaceOrders::of(navigator.recording(), frame.launch(), *races[chosen_]);
    return races.size();
  }

  std::size_t chosen_ = 0;
  std::optional<std::size_t> opened_;
  /// The launch, the race and the recording's revision that `race_` is of.
  std::tuple<std::uint32_t, std::size_t, std::uint64_t> shown_;
  RaceOrders race_;
};

}  // namespace

std::unique_ptr<MapScene> make_race_scene() { return std::make_unique<RaceScene>(); }

}  // namespace wg::viz
