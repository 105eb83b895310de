#include "viz/views/sizing/sizing_view.h"

#include <fmt/format.h>

#include "core/explain/comparison.h"
#include "viz/views/gpu/launch_facts.h"
#include "viz/views/panels/notices.h"
#include "viz/views/sizing/trial_facts.h"

namespace wg::viz {
namespace {

constexpr float kSweepHeight = 346;
constexpr float kFitWidth = 330;
constexpr float kLeastWavesHeight = 100;
constexpr float kRowLabelWidth = 66;
constexpr float kStepperWidth = 196;
constexpr float kArrowWidth = 36;

/// Cuts "− x 32 +" off the left of `row`. `keys` are those that do the same.
void draw_size(const Frame& frame, Rect& row, SizeAxis axis, std::string_view name, std::string_view value,
               std::string_view keys) {
  Canvas& canvas = frame.canvas;
  Rect all = row.cut_left(kStepperWidth);
  row.cut_left(size::kGap);
  canvas.fill(all, frame.theme.panel, size::kRadius);
  const std::string tip = fmt::format("{}; with Shift, in small steps", keys);
  if (button(canvas, all.cut_left(kArrowWidth), "−", Look::Normal, tip)) frame.ask(action::StepSize{axis, -1});
  if (button(canvas, all.cut_right(kArrowWidth), "+", Look::Normal, tip)) frame.ask(action::StepSize{axis, 1});
  const Pointer pointer = canvas.pointer(all);
  if (pointer.wheel != 0) frame.ask(action::StepSize{axis, pointer.wheel > 0 ? 1 : -1, true});
  fact(canvas, all.inset(size::kGap, 0), name, value, font::kTitle, frame.theme.text);
}

void draw_controls(const Frame& frame, Rect& area) {
  Canvas& canvas = frame.canvas;
  const Sizing& sizing = frame.navigator.sizing();
  const ShapeChoice& shape = sizing.shape();
  Rect row = area.cut_top(size::kControl);
  area.cut_top(size::kTight);
  canvas.text(row.cut_left(kRowLabelWidth), "Block", font::kSmall, frame.theme.muted);
  draw_size(frame, row, SizeAxis::X, "x", grouped(shape.block.x), "Left, Right");
  draw_size(frame, row, SizeAxis::Y, "y", grouped(shape.block.y), "Up, Down");
  draw_size(frame, row, SizeAxis::Z, "z", grouped(shape.block.z), "Page Up, Page Down");
  draw_size(frame, row, SizeAxis::Shared, "dyn.", bytes_text(shape.dynamic_shared_bytes),
            "Dynamic shared memory: -, +");

  row = area.cut_top(size::kControl);
  area.cut_top(size::kTight);
  canvas.text(row.cut_left(kRowLabelWidth), "Grid", font::kSmall, frame.theme.muted);
  draw_size(frame, row, SizeAxis::GridX, "x", grouped(shape.grid.x), "Ctrl+Left, Right");
  draw_size(frame, row, SizeAxis::GridY, "y", grouped(shape.grid.y), "Ctrl+Up, Down");
  draw_size(frame, row, SizeAxis::GridZ, "z", grouped(shape.grid.z), "Ctrl+Page Up, Page Down");
  constexpr std::array kModes{"Follows", "By hand"};
  const Rect modes = row.cut_left(choices_width(canvas, kModes));
  if (canvas.pointer(modes).hovered)
    canvas.set_tooltip("A grid that follows covers the work of the program's own launch (H)");
  const std::size_t mode = sizing.grid_follows() ? 0 : 1;
  if (choices(canvas, modes, kModes, mode) != mode)
    frame.ask(sizing.grid_follows() ? action::Resize{.grid = shape.grid} : action::Resize{.grid_follows = true});
}

void draw_tabs(const Frame& frame, Rect& row) {
  constexpr std::array kPages{"Shape", "Occupancy calculator"};
  const std::size_t page = frame.navigator.view() == View::Sizing ? 0 : 1;
  if (choices(frame.canvas, row.cut_left(choices_width(frame.canvas, kPages, font::kBody)), kPages, page,
              font::kBody) != page)
    frame.ask(action::Show{page == 0 ? View::Calculator : View::Sizing});
  row.cut_left(size::kPad);
}

void draw_way_back(const Frame& frame, Rect row) {
  const Sizing& sizing = frame.navigator.sizing();
  if (sizing.result() != &sizing.own() &&
      button_at_right(frame.canvas, row, "Back to " + shape_text(sizing.own().begin.block), Look::Normal,
                      "The program's own launch (Escape)"))
    frame.ask(action::SelectTrial{});
  if (sizing.snaps()) frame.canvas.text(row, "Snaps to the recorded trials", font::kSmall, frame.theme.muted);
}

}  // namespace

void SizingView::draw(const Frame& frame, Rect area, float side_width) {
  const Sizing& sizing = frame.navigator.sizing();
  if (sizing.own().begin.grid.volume() == 0 && sizing.own().begin.block.volume() == 0) {
    draw_shapeless_launch(frame, area);
    return;
  }
  const bool calculates = frame.navigator.view() == View::Calculator;
  if (!calculates) {
    sweep_.draw(frame, panel(frame.canvas, area.cut_bottom(kSweepHeight)));
    area.cut_bottom(size::kGap);
    facts_.column(frame.canvas, panel(frame.canvas, area.cut_right(side_width)),
                  [&](Rect& column) { draw_trial_facts(frame, column); });
    area.cut_right(size::kGap);
  }
  area = area.inset(size::kGap, 0);
  draw_failure_banner(frame, area);
  Rect top = area.cut_top(size::kControl);
  area.cut_top(size::kGap);
  draw_tabs(frame, top);
  if (calculates) {
    calculator_.draw(frame, top, area);
    return;
  }
  draw_way_back(frame, top);
  draw_controls(frame, area);

  Rect fit = area.cut_right(kFitWidth);
  area.cut_right(size::kTextRow);
  picture_.draw(frame, area);
  const LaunchBegin& begin = sizing.preview().begin;
  if (!begin.occupancy) {
    draw_broken_limits(frame, fit);
    return;
  }
  fit.cut_top(-size::kTight);
  draw_occupancy(frame, fit, begin);
  fact(frame.canvas, fit.cut_top(size::kHeading), "Theoretical occupancy",
       percent_text(warp_share(frame.device(), *begin.occupancy, begin.block.volume())), font::kLarge,
       frame.theme.text);
  fit.cut_top(size::kTight);
  if (fit.h >= kLeastWavesHeight) draw_waves(frame, fit);
}

}  // namespace wg::viz
