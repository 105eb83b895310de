#include "viz/views/motion/tree_scene.h"

#include <fmt/format.h>

#include <algorithm>

#include "viz/model/motion/motion_words.h"
#include "viz/model/motion/tree_layout.h"
#include "viz/views/answer.h"
#include "viz/views/motion/panel_picture.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

void paint_tree_cell(const Frame& frame, const TreeLayout& layout, const TreeRowLayout& row, const TreeCell& cell) {
  const Theme& theme = frame.theme;
  const Rect rect = cell.rect.inset(cell.rect.w >= 40 ? size::kLine : cell.rect.w >= 7 ? 1 : 0, 0);
  const TreeNode& node = *cell.node;
  if (node.is_unwritten) {
    paint_unwritten(frame, rect, theme.error);
    if (layout.font.size > 0) frame.canvas.text(rect, "!", layout.font, theme.error, Align::Center);
    return;
  }
  const Color hue = row.is_registers ? theme.control : theme.of(row.space);
  const bool is_strong = cell.is_written && !node.is_spare;
  const Color color = is_strong && node.is_result ? theme.working
                                                  : theme.background.toward(hue, is_strong         ? 0.88F
                                                                                 : cell.is_written ? 0.36F
                                                                                                   : 0.13F);
  frame.canvas.fill(rect, color, row.is_registers ? rect.h / 3 : size::kTight);
  paint_number(frame, rect, cell.label, layout.font,
               is_strong         ? theme.ink_on(color)
               : cell.is_written ? theme.text
                                 : theme.muted.toward(theme.faint, 0.5F));
}

void paint_tree_row(const Frame& frame, const TreeLayout& layout, const TreeRowLayout& row) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  if (!row.barrier.empty()) canvas.fill(row.barrier, row.is_reached ? theme.half(theme.control) : theme.raised);
  if (!row.is_reached) return canvas.outline(row.band, theme.raised, size::kTight, size::kHair);
  const Color hue = row.is_registers ? theme.control : theme.of(row.space);
  Rect caption = row.caption;
  caption.cut_right(canvas.text(caption, row.workers, font::kSmall, theme.text, Align::Right) + size::kTight);
  canvas.text(caption, row.name, font::kSmallBold, hue);
  if (!row.threads.empty()) canvas.fill(row.threads, theme.raised);
  for (const Rect run : row.working) canvas.fill(run, hue);
  for (const TreeCell& cell : row.cells) paint_tree_cell(frame, layout, row, cell);
  for (const TreeCell& cell : row.cells) {
    if (cell.is_own)
      canvas.outline(cell.rect.inset(cell.rect.w >= 40 ? 0 : -size::kHair, -size::kLine), theme.selection,
                     size::kRadius, size::kLine);
  }
}

void paint_tree_arrows(const Frame& frame, const TreeLayout& layout, float phase) {
  const Theme& theme = frame.theme;
  const Rect first = layout.rows.front().band;
  const Canvas::Clip clip(frame.canvas, {first.x - size::kGap, first.y, first.w + 2 * size::kGap,
                                         layout.rows.back().band.bottom() - first.y});
  for (const bool own : {false, true}) {
    for (const TreeArrow& arrow : layout.arrows) {
      if (arrow.is_own != own) continue;
      const float share = arrow.is_current ? phase : 1;
      const Point tip{arrow.from.x + (arrow.to.x - arrow.from.x) * share,
                      arrow.from.y + (arrow.to.y - arrow.from.y) * share};
      const Color color = own ? theme.selection : theme.muted.faded(layout.font.size > 0 ? 0.9F : 0.7F);
      frame.canvas.arrow(arrow.from, tip, arrow.is_faint ? color.faded(0.3F) : color,
                         own ? std::max(size::kLine, 1.25F * layout.arrow_width) : layout.arrow_width);
    }
  }
}

void paint(const Frame& frame, const TreeLayout& layout, float phase, Rect key) {
  const Theme& theme = frame.theme;
  for (const auto& [rect, index] : layout.indices)
    frame.canvas.text(rect, index, font::kTiny, theme.muted, Align::Center);
  for (const TreeRowLayout& row : layout.rows) paint_tree_row(frame, layout, row);
  paint_tree_arrows(frame, layout, phase);
  if (layout.result) {
    frame.canvas.fill(layout.result->first, theme.background, size::kTight);
    frame.canvas.text(layout.result->first, layout.result->second, font::kLargeCode, theme.working, Align::Center);
  }
  const auto add_key = [&](Color color, const std::string& label, Swatch swatch) {
    if (frame.canvas.text_width(label, font::kSmall) + size::kHeading < key.w)
      legend(frame.canvas, key, color, label, swatch);
  };
  const Color hue = layout.rows.back().is_registers ? theme.control : theme.of(layout.rows.back().space);
  add_key(theme.selection, "thread " + position_text(frame.launch().begin.block, frame.selection().thread()),
          Swatch::Hollow);
  const bool chooses = std::ranges::any_of(layout.rows, [](const TreeRowLayout& row) {
    return std::ranges::any_of(row.cells, [](const TreeCell& cell) { return cell.node->is_choice; });
  });
  add_key(hue, chooses ? "written or chosen" : "written", Swatch::Solid);
  add_key(theme.dim(hue), "left as it was", Swatch::Solid);
  if (std::ranges::any_of(layout.rows, [](const TreeRowLayout& row) { return !row.barrier.empty(); }))
    add_key(theme.control, "barrier", Swatch::Underline);
}

class TreeScene final : public MapScene {
 public:
  [[nodiscard]] Headline headline(const Frame& frame) override {
    follow(frame);
    return tree_ ? tree_headline(*tree_) : Headline{};
  }

  std::string draw(const Frame& frame, Rect area) override {
    const BlockFlow& flow = follow(frame);
    if (!tree_) return {};
    const StepMoment moment = frame.navigator.map().moment();
    const TreeLayout layout =
        TreeLayout::of(*tree_, flow, moment, frame.selection().thread(), sight_, area, frame.canvas.metrics());
    Rect controls = layout.legend;
    if (layout.is_crowded &&
        button_at_right(frame.canvas, controls, sight_.is_close ? "Whole tree" : "Show numbers", Look::Normal,
                        "Numbers fit for the columns around the selected thread's")) {
      sight_.is_close = !sight_.is_close;
    }
    const bool is_paged = layout.rows.size() < tree_->rows.size();
    if (is_paged && moment.is_end) turn_rows(frame, layout, controls, area);
    paint(frame, layout, moment.phase, controls);
    answer(frame, respond(layout, *tree_, flow, frame.launch().begin, frame.canvas.mouse()));
    if (is_paged)
      return fmt::format("Rows {} to {} of {}", layout.rows.front().row + 1, layout.rows.back().row + 1,
                         tree_->rows.size());
    return layout.thinning > 1 && !flow.is_cut() ? "Long rows show a sample of their arrows" : flow_remark(flow);
  }

 private:
  const BlockFlow& follow(const Frame& frame) {
    const BlockFlow& flow = blocks_.of(frame.navigator.map(), frame.selection().block).flow;
    if (std::exchange(tree_of_, blocks_.revision()) != blocks_.revision()) tree_ = ValueTree::of(flow);
    return flow;
  }

  void turn_rows(const Frame& frame, const TreeLayout& layout, Rect& controls, Rect area) {
    const auto page = static_cast<std::int64_t>(layout.rows.size() - 1);
    std::int64_t first = layout.rows.front().row - static_cast<std::int64_t>(frame.canvas.pointer(area).wheel);
    if (button_at_right(frame.canvas, controls, "Later rows")) first += page;
    if (button_at_right(frame.canvas, controls, "Earlier rows")) first -= page;
    sight_.first_row = static_cast<std::uint32_t>(std::max<std::int64_t>(first, 0));
  }

  FollowedBlockCache blocks_;
  std::uint64_t tree_of_ = 0;
  std::optional<ValueTree> tree_;
  TreeSight sight_;
};

}  // namespace

std::unique_ptr<MapScene> make_tree_scene() { return std::make_unique<TreeScene>(); }

}  // namespace wg::viz
