#include "viz/views/sizing/sizing_page.h"

#include <fmt/format.h>

#include "core/explain/comparison.h"
#include "viz/model/playback/launch_axis.h"
#include "viz/views/gpu/launch_facts.h"
#include "viz/views/sizing/sizing_tabs.h"
#include "viz/views/sizing/trial_facts.h"

namespace wg::viz {
namespace {

constexpr float kSweepHeight = 340;
constexpr float kFitWidth = 366;
constexpr float kLeastWavesHeight = 140;
constexpr float kRowLabelWidth = 68;
constexpr float kStepperWidth = 182;
constexpr float kSharedStepperWidth = 220;
constexpr float kSizeButtonWidth = 32;

/// Cuts "− x 32 +" off the left of `row`. `keys` are those that do the same.
void draw_size(const Frame& frame, Rect& row, SizeAxis axis, std::string_view name, std::string_view value,
               std::string_view keys) {
  Canvas& canvas = frame.canvas;
  Rect all = row.cut_left(axis == SizeAxis::Shared ? kSharedStepperWidth : kStepperWidth);
  row.cut_left(size::kGap);
  canvas.fill(all, frame.theme.panel, size::kRadius);
  const std::string tip = fmt::format("{}; with Shift, in small steps", keys);
  if (button(canvas, all.cut_left(kSizeButtonWidth), "−", Look::Normal, tip)) frame.ask(action::StepSize{axis, -1});
  if (button(canvas, all.cut_right(kSizeButtonWidth), "+", Look::Normal, tip)) frame.ask(action::StepSize{axis, 1});
  const Pointer pointer = canvas.pointer(all);
  if (pointer.wheel != 0) frame.ask(action::StepSize{axis, pointer.wheel > 0 ? 1 : -1, true});
  fact(canvas, all.inset(size::kTight, 0), name, value, font::kTitle, frame.theme.text);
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

void draw_way_back(const Frame& frame, Rect row) {
  const Sizing& sizing = frame.navigator.sizing();
  if (sizing.result() != &sizing.own() &&
      button_at_right(frame.canvas, row, "Back to " + shape_text(sizing.own().begin.block), Look::Normal,
                      "The program's own launch (Escape)"))
    frame.ask(action::SelectTrial{});
  if (sizing.snaps())
    frame.canvas.text(row, sizing.result() == &sizing.own() ? "Snaps to the recorded trials" : "Snaps", font::kSmall,
                      frame.theme.muted);
}

}  // namespace

ViewEntry SizingPage::entry() {
  return {.info = {.id = View::Sizing, .name = "Sizing", .key = 'S', .help = "Sizing view", .axis = &no_axis()},
          .layout = {.width = ViewWidth::Stage, .room = {1254, 910}},
          .keys = {.inside = shape_keys()},
          .make = make_page<SizingPage>};
}

void SizingPage::draw_over_source(const Frame& frame, Rect area) { veil_if_stale(frame, area); }

Headline SizingPage::headline(const Frame& frame) {
  const Sizing& sizing = frame.navigator.sizing();
  const LaunchBegin& begin = sizing.preview().begin;
  if (sizing.own().begin.grid.volume() == 0 && sizing.own().begin.block.volume() == 0) return {};
  const std::string shape = "With " + variant_name(begin);
  const Launch* result = sizing.result();
  if (!sizing.preview().broken.empty()) return {shape + ", the launch cannot run", Tone::Error};
  if (result == nullptr)
    return {shape + (frame.navigator.control().can_try(sizing.own()) ? ": trying…" : ": not tried, only calculated")};
  if (result == &sizing.own()) {
    return {begin.occupancy
                ? fmt::format("{} a block, one SM holds {}", shape, counted(begin.occupancy->blocks_per_sm, "block"))
                : shape + " a block, as written"};
  }
  const std::string speed = speed_relation(*result, sizing.own());
  switch (judgement_of(*result)) {
    case Judgement::Same:
      return {fmt::format("{}, the output is the same{}", shape,
                          speed.empty() ? "" : ", and it is " + speed + " the program's own")};
    case Judgement::Differs:
      return {shape + ", the output differs", Tone::Error};
    case Judgement::Failed:
      return {shape + ", the trial failed", Tone::Error};
    case Judgement::NotJudged:
    case Judgement::NothingToCompare:
      break;
  }
  return {fmt::format("{}: {}", shape, verdict_headline(*result).text)};
}

void SizingPage::draw_facts(const Frame& frame, Rect& column) { draw_trial_facts(frame, column); }

void SizingPage::draw(const Frame& frame, Rect area) {
  if (draw_if_unsized(frame, area)) return;
  const Sizing& sizing = frame.navigator.sizing();
  sweep_.draw(frame, panel(frame.canvas, area.cut_bottom(kSweepHeight)));
  area.cut_bottom(size::kGap);
  Rect fit = area.cut_right(kFitWidth);
  area.cut_right(size::kPad);
  draw_way_back(frame, draw_sizing_tabs(frame, area));
  draw_controls(frame, area);
  picture_.draw(frame, area);

  // What went wrong never waits in the drawer.
  if (sizing.result() != nullptr && is_wrong(*sizing.result())) {
    faults_.column(frame.canvas, fit, [&](Rect& column) { draw_verdict(frame, column); });
    return;
  }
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
