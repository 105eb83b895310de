#include "viz/views/sizing/shape_picture.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/explain/comparison.h"
#include "viz/model/cell_layout.h"
#include "viz/model/sizing/limits_layout.h"
#include "viz/views/answer.h"
#include "viz/views/idle_lanes.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

Color idle_color(const Frame& frame) { return idle_lane_color(frame.theme, frame.navigator.sizing().preview().begin); }

void paint_handle(const Frame& frame, Point at) {
  const Rect knob = Rect{at.x, at.y, 0, 0}.centered(ShapeLayout::kHandle, ShapeLayout::kHandle);
  frame.canvas.fill(knob.inset(-size::kLine), frame.theme.background, ShapeLayout::kHandle);
  frame.canvas.fill(knob, frame.theme.accent, ShapeLayout::kHandle);
}

void paint_layer(const Frame& frame, const ShapeLayout& layout) {
  const Canvas::Clip clip(frame.canvas, layout.field);
  for (std::size_t thread = 0; thread < layout.threads.size(); ++thread) {
    frame.canvas.fill(layout.threads[thread],
                      thread / kWarpSize % 2 == 0 ? frame.theme.even_warp : frame.theme.odd_warp, size::kHair);
  }
  for (const Rect& stretch : layout.too_many) frame.canvas.hatch(stretch, frame.theme.error);
}

void paint_field(const Frame& frame, const ShapeLayout& layout) {
  Canvas& canvas = frame.canvas;
  canvas.fill(layout.field, frame.theme.panel, size::kCellRadius);
  paint_layer(frame, layout);
  if (layout.idle_lanes) canvas.hatch(*layout.idle_lanes, idle_color(frame));
  if (const std::optional<Rect> beyond = layout.beyond_any_block) {
    canvas.fill(Rect{*beyond}.cut_top(size::kHair), frame.theme.half(frame.theme.error));
    canvas.text(*beyond, "no block has more than 1,024 threads", font::kSmall, frame.theme.muted, Align::Center);
  }
  paint_handle(frame, layout.corner);
}

void paint_stack(const Frame& frame, const ShapeLayout& layout) {
  frame.canvas.text(layout.stack_label, "z", font::kCode, frame.theme.muted, Align::Center);
  for (std::uint32_t plate = 0; plate < layout.plates; ++plate) {
    const bool used = std::uint64_t{plate} * layout.scale.threads.z / layout.plates < layout.block.z;
    frame.canvas.fill(layout.stack.row(plate, layout.plates, size::kLine),
                      used ? frame.theme.even_warp : frame.theme.panel, size::kCellRadius);
  }
  paint_handle(frame, layout.stack_handle);
}

void paint_last_warp(const Frame& frame, const ShapeLayout::NamedRow& row, std::uint32_t idle) {
  frame.canvas.text(row.name, "Last warp", font::kSmall, frame.theme.muted);
  frame.canvas.text(row.value, idle == 0 ? "no idle lane" : counted(idle, "idle lane"), font::kSmall,
                    idle != 0 && idle_color(frame) == frame.theme.waste ? frame.theme.waste : frame.theme.text,
                    Align::Right);
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const Rect cell = row.middle.inset(0, size::kTight).column(lane, kWarpSize, size::kHair);
    if (lane + idle < kWarpSize) {
      frame.canvas.fill(cell, frame.theme.even_warp, size::kHair);
    } else {
      frame.canvas.hatch(cell, idle_color(frame), size::kHair);
    }
  }
}

void paint_shared_bar(const Frame& frame, const ShapeLayout::NamedRow& row, float filled) {
  frame.canvas.text(row.name, "Dynamic shared", font::kSmall, frame.theme.muted);
  frame.canvas.text(row.value, bytes_text(frame.navigator.sizing().shape().dynamic_shared_bytes), font::kSmall,
                    frame.theme.shared, Align::Right);
  meter(frame.canvas, row.middle.centered(row.middle.w, size::kMeter), filled, frame.theme.shared);
  paint_handle(frame, row.middle.span(filled, filled).center());
}

void paint(const Frame& frame, const ShapeLayout& layout) {
  Rect title = layout.title;
  heading(frame.canvas, title, variant_name(frame.navigator.sizing().preview().begin),
          fmt::format("in {}{}; drag the dot", counted(warps_in(layout.block), "warp"),
                      layout.scale.by_warps ? ", one to a row" : ""));
  paint_shared_bar(frame, layout.shared, layout.shared_filled);
  paint_last_warp(frame, layout.last_warp, idle_lanes(layout.block));
  paint_stack(frame, layout);
  paint_field(frame, layout);
}

void paint(const Frame& frame, const WavesLayout& layout, const Waves& waves) {
  Canvas& canvas = frame.canvas;
  Rect title = layout.title;
  heading(canvas, title, counted(waves.count, "wave"), "room for " + grouped(waves.blocks_each) + " each");
  const float last = fraction(waves.last_blocks, waves.blocks_each);
  const std::string tail =
      last == 1 ? "The last is full: no tail."
                : fmt::format("{} has {}, so {} of the GPU's room stays empty.", waves.count == 1 ? "It" : "The last",
                              counted(waves.last_blocks, "block"), percent_text(std::min(0.99F, 1 - last)));
  Rect words = layout.words;
  canvas.paragraph(words, tail, font::kSmall, frame.theme.text);
  for (std::uint32_t wave = 0; wave < layout.bars.count; ++wave) {
    Rect bar = layout.bars.cell(wave);
    if (wave + 1 == layout.bars.count)
      canvas.hatch(bar.cut_top(bar.h * (1 - last)), frame.theme.half(idle_color(frame)), size::kHair);
    canvas.fill(bar, frame.theme.finished, size::kHair);
  }
}

void paint(const Frame& frame, const LimitsLayout& layout) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  for (const auto& [limit, title, bar, split, place, sentence] : layout.limits) {
    canvas.text(title, limit->what, font::kSmallBold, theme.text);
    canvas.fill(bar.span(0, split), limit->resource == Resource::SharedMemory ? theme.shared : theme.even_warp,
                size::kCellRadius);
    canvas.hatch(bar.span(split, 1), theme.error, size::kCellRadius);
    canvas.fill(bar.span(split, split).inset(-size::kHair, -size::kTight), theme.selection);
    Rect words = place;
    canvas.paragraph(words, sentence, font::kSmall, theme.error);
  }
  if (!layout.overhang) return;
  auto [sms, block, words] = *layout.overhang;
  canvas.paragraph(words, "A block cannot span SMs: its threads share one SM's shared memory and barriers.",
                   font::kSmall, theme.text);
  for (const int sm : {0, 1}) {
    canvas.fill(sms[sm], theme.raised, size::kRadius);
    canvas.text(sms[sm].cut_top(size::kTextRow), sm == 0 ? "one SM" : "the next", font::kSmall, theme.muted,
                Align::Center);
  }
  canvas.fill(block.span(0, 0.45F), theme.even_warp, size::kCellRadius);
  canvas.hatch(block.span(0.45F, 0.8F), theme.half(theme.error), size::kCellRadius);
  canvas.text(block.span(0.45F, 0.8F), "×", font::kHero, theme.error, Align::Center);
}

}  // namespace

void ShapePicture::draw(const Frame& frame, Rect area) {
  const Sizing& sizing = frame.navigator.sizing();
  const Mouse mouse = frame.canvas.mouse();
  const ShapeScale scale = held_.value_or(ShapeScale::fitting(sizing));
  held_ = mouse.over(area).dragging ? std::optional(scale) : std::nullopt;
  const ShapeLayout layout = ShapeLayout::of(sizing, frame.device(), scale, area, frame.canvas.metrics());
  paint(frame, layout);
  answer(frame, respond(layout, mouse));
}

void draw_waves(const Frame& frame, Rect area) {
  const LaunchBegin& begin = frame.navigator.sizing().preview().begin;
  const Waves waves = waves_of(frame.device(), *begin.occupancy, begin.grid.volume());
  if (waves.count == 0) return;
  const WavesLayout layout = WavesLayout::of(waves.count, area);
  paint(frame, layout, waves);
  answer(frame, respond(layout, begin.grid, frame.canvas.mouse()));
}

void draw_broken_limits(const Frame& frame, Rect area) {
  paint(frame, LimitsLayout::of(frame.navigator.sizing().preview().broken, area, frame.canvas.metrics()));
}

}  // namespace wg::viz
