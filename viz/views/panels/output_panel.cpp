#include "viz/views/panels/output_panel.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace wg::viz {
namespace {

constexpr float kOutputRowHeight = 30;

}  // namespace

void OutputPanel::draw(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const Recording& recording = frame.navigator.recording();
  const bool exited = recording.end() && recording.end()->outcome == Outcome::Exited;
  if (exited) {
    canvas.text(area.cut_top(size::kTextRow), fmt::format("exit status {}", recording.end()->exit_code), font::kSmall,
                frame.theme.muted);
  }
  if (recording.device()) {
    const std::string_view caveat = recording.device()->simulated
                                        ? "Simulated: the program's own timers give CPU time, not GPU time."
                                        : "Host clocks include pauses and replays; streams were serialised.";
    Rect footer = area.cut_bottom(canvas.paragraph_height(caveat, font::kSmall, area.w));
    canvas.paragraph(footer, caveat, font::kSmall, frame.theme.comment);
  }
  area.h = std::floor(area.h / kOutputRowHeight) * kOutputRowHeight;

  const std::size_t rows_before = rows_.rows().size();
  rows_.update(recording.output(), static_cast<std::size_t>(area.w / canvas.text_width(" ", font::kCode)));
  const auto& rows = rows_.rows();
  if (rows.empty()) canvas.text(area, "Nothing printed", font::kSmall, frame.theme.faint, Align::Center);
  if (rows.size() != rows_before && scroll_.at_end()) scroll_.jump_to(std::numeric_limits<float>::max());
  scroll_.rows(canvas, area, rows.size(), kOutputRowHeight, [&](std::size_t index, Rect row) {
    const bool is_error = rows[index].stream == OutputStream::Stderr;
    canvas.text(row, rows[index].text, font::kCode, is_error ? frame.theme.warning : frame.theme.text);
  });
}

}  // namespace wg::viz
