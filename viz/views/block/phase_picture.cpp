#include <fmt/format.h>

#include "core/explain/wording.h"
#include "viz/model/block/bank_layout.h"
#include "viz/model/block/phase_layout.h"
#include "viz/views/answer.h"
#include "viz/views/block/event_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

void paint_phase(const EventStage& stage, const PhaseLayout& layout, std::uint32_t index) {
  Canvas& canvas = stage.frame.canvas;
  const Theme& theme = stage.frame.theme;
  const PhaseLayout::Phase& phase = layout.phases[index];
  if (phase.wavefronts == 0) {
    Rect note = phase.turns.inset(size::kGap, 0);
    canvas.paragraph(note, "These lanes give no address, but hold elements too", font::kSmall, theme.faint,
                     Align::Center);
    return;
  }
  for (std::uint32_t group = 0; group < phase.banks.count; ++group) {
    if (group % 2 == 0 || phase.banks.cell(group).w > font::kTitle.size)
      cell_label(canvas, phase.banks.cell(group), std::to_string(group * kBanks / phase.banks.count), theme.faint);
    for (std::uint32_t turn = 0; turn < kPhaseLanes; ++turn)
      canvas.fill(phase.cell(turn, group), turn < phase.wavefronts ? theme.dim(theme.shared) : theme.panel,
                  size::kHair);
  }
  const std::size_t served = stage.wavefronts_served();
  for (std::uint32_t lane = index * kPhaseLanes; lane < (index + 1) * kPhaseLanes; ++lane) {
    if (!has_lane(stage.event.request.mask, lane)) continue;
    const std::size_t wavefront = wavefront_of(stage.event, lane);
    const Color color = wavefront == phase.first_wavefront ? theme.shared : theme.waste;
    const Rect row = layout.rows[lane];
    canvas.fill(row,
                wavefront > served    ? theme.half(color)
                : wavefront == served ? theme.selection
                                      : color,
                size::kHair);
    // Lanes that give the same row share its cell.
    if (std::ranges::find(layout.rows, row) == layout.rows.begin() + lane)
      cell_label(canvas, row, std::to_string(lane), theme.on_color);
    stage.link(lane, {row.center().x, phase.banks.area.y}, wavefront > served ? color.faded(0.35F) : color,
               wavefront == served);
  }
  canvas.text(phase.title, fmt::format("Phase {}", index + 1), font::kSmall, theme.muted, Align::Center);
  canvas.text(phase.verdict, counted(phase.wavefronts, "wavefront"), font::kTitle,
              phase.wavefronts > 1 ? theme.waste : theme.text, Align::Center);
}

}  // namespace

void draw_phase_picture(const EventStage& stage) {
  const Frame& frame = stage.frame;
  const PhaseLayout layout = PhaseLayout::of(stage.event, stage.lanes, stage.area);
  for (std::uint32_t index = 0; index < layout.phases.size(); ++index) paint_phase(stage, layout, index);
  if (const Rect own = layout.rows[frame.selection().lane]; !own.empty())
    frame.canvas.outline(own.inset(-size::kLine), frame.theme.selection, size::kCellRadius, 2);
  Rect caption = layout.caption;
  heading(frame.canvas, caption, "Shared memory", "each column is 4 banks, and each line one wavefront");
  answer(frame, respond(layout, stage.event, *frame.navigator.block(), frame.canvas.mouse()));
}

}  // namespace wg::viz
