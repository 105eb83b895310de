#include "viz/views/pipeline/pipeline_page.h"

#include <fmt/format.h>

#include "viz/model/navigation/navigator_parts.h"
#include "viz/model/pipeline/pipeline_layout.h"
#include "viz/model/playback/block_axis.h"
#include "viz/views/answer.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

void pose_in_pipeline(NavigatorParts& parts) {
  const TracedBlock* block = parts.derived.block();
  if (block == nullptr || block->pipeline().fills.empty()) return;
  const EventId id = block->order().interleaved()[most_telling_time(block->pipeline())];
  parts.playhead.on(action::GoToEvent{id, parts.selection().lane}, parts);
}

Color state_color(const Theme& theme, BufferState state) {
  switch (state) {
    case BufferState::Filling:
    case BufferState::InFlight:
      return theme.global;
    case BufferState::Ready:
    case BufferState::InUse:
      return theme.shared;
    case BufferState::UsedEarly:
      return theme.error;
    case BufferState::Empty:
      break;
  }
  return theme.muted;
}

void paint_bar(const Frame& frame, const PipelineLayout::Bar& bar) {
  Canvas& canvas = frame.canvas;
  const Color color = state_color(frame.theme, bar.state);
  const Rect rect = bar.rect.inset(bar.rect.w > size::kGap ? size::kHair / 2 : 0, 0);
  if (bar.state == BufferState::InFlight) {
    canvas.fill(rect, frame.theme.dim(color), size::kCellRadius);
    canvas.hatch(rect, frame.theme.half(color), size::kCellRadius);
  } else if (bar.state == BufferState::Ready) {
    canvas.outline(rect, color, size::kCellRadius, size::kHair);
  } else {
    // What is used early is still in flight, which shows above and below.
    canvas.fill(bar.state == BufferState::UsedEarly ? rect.inset(0, rect.h / 6) : rect, color, size::kCellRadius);
  }
  if (bar.state != BufferState::InUse && bar.state != BufferState::UsedEarly) return;
  for (const std::string& label : {fmt::format("turn {}", bar.turn + 1), std::to_string(bar.turn + 1)}) {
    if (canvas.text_width(label, font::kTitle) + size::kGap > rect.w) continue;
    canvas.text(rect, label, font::kTitle, frame.theme.on_color, Align::Center);
    break;
  }
}

void paint_label(const Frame& frame, const PipelineLayout::Row& row) {
  Canvas& canvas = frame.canvas;
  const Color color = state_color(frame.theme, row.now);
  Rect label = row.label;
  if (label.h < 3 * size::kTextRow) {
    label.cut_right(canvas.text(label, state_name(row.now), font::kSmallBold, color, Align::Right) + size::kGap);
    fitted_text(canvas, label, row.name, font::kCode, frame.theme.text);
    return;
  }
  label = label.centered(label.w, 3 * size::kTextRow);
  fitted_text(canvas, label.row(0, 3), row.name, font::kLargeCode, frame.theme.text);
  canvas.text(label.row(1, 3), bytes_text(row.bytes), font::kSmall, frame.theme.muted);
  canvas.text(label.row(2, 3), state_name(row.now), font::kTitle, color);
}

void paint(const Frame& frame, const PipelineLayout& layout) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  Rect key = layout.key;
  legend(canvas, key, theme.global, "filling: copies start");
  legend(canvas, key, theme.global, "in flight, until a wait", Swatch::Hatched);
  legend(canvas, key, theme.shared, "ready", Swatch::Hollow);
  legend(canvas, key, theme.shared, "in use");
  for (const PipelineLayout::Row& row : layout.rows) {
    paint_label(frame, row);
    canvas.fill(row.track, theme.panel, size::kCellRadius);
    for (const PipelineLayout::Bar& bar : row.bars) paint_bar(frame, bar);
  }
  if (!layout.cursor.empty()) canvas.fill(layout.cursor, theme.selection);
  const std::string more =
      layout.hidden_rows == 0 ? "" : fmt::format("; {} not drawn", counted(layout.hidden_rows, "buffer"));
  fitted_text(canvas, layout.axis,
              fmt::format("Events {} to {} of the block, from left to right{}", grouped(layout.first + 1),
                          grouped(layout.end), more),
              font::kSmall, theme.muted, Align::Center);
}

}  // namespace

ViewEntry PipelinePage::entry() {
  return {.info = {.id = View("pipeline"),
                   .name = "Pipeline",
                   .key = 'B',
                   .help = "Pipeline view (buffers)",
                   .axis = &block_axis(),
                   .pose = pose_in_pipeline,
                   .needs_shift = true},
          .layout = {.needs_trace = true, .is_under_more = true},
          .make = make_page<PipelinePage>};
}

Headline PipelinePage::headline(const Frame& frame) {
  return pipeline_headline(frame.navigator.block()->pipeline(), *frame.navigator.block());
}

void PipelinePage::draw(const Frame& frame, Rect area) {
  const TracedBlock& block = *frame.navigator.block();
  if (block.pipeline().fills.empty()) {
    frame.canvas.paragraph(
        area, "For cp.async and bulk copies, this view shows when each buffer is filling, in flight and in use.",
        font::kBody, frame.theme.muted);
    return;
  }
  const std::size_t now = std::max<std::size_t>(frame.navigator.events_begun(), 1) - 1;
  const PipelineLayout layout = PipelineLayout::of(block.pipeline(), block, now, area, frame.canvas.metrics());
  paint(frame, layout);
  answer(frame, respond(layout, block, frame.selection().lane, frame.canvas.mouse()));
}

}  // namespace wg::viz
