#include "viz/views/sizing/trial_facts.h"

#include <fmt/format.h>

#include "core/explain/comparison.h"
#include "viz/model/cell_layout.h"
#include "viz/views/gpu/launch_facts.h"
#include "viz/views/panels/notices.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// The counters start here whatever the verdict says, so that they do not jump during a drag.
constexpr float kVerdictHeight = 210;
constexpr float kMapHeight = 56;
constexpr std::size_t kMaxExamples = 3;

void draw_state(const Frame& frame, Rect& column, std::string_view state, Color color, std::string_view text) {
  frame.canvas.text(column.cut_top(font::kLarge.size + size::kGap), state, font::kLarge, color);
  frame.canvas.paragraph(column, text, font::kSmall, frame.theme.text);
  column.cut_top(size::kTight);
}

std::string why_untried(const Frame& frame) {
  if (!frame.navigator.live()) return "This recording holds no trial of this shape. What is calculated still holds.";
  const std::string failure = frame.navigator.control().rerun_failure(frame.selection().launch);
  return failure.empty() ? "This launch cannot be replayed." : failure;
}

void draw_difference_map(const Frame& frame, Rect area, const ArrayDifference& difference) {
  if (difference.parts.empty()) return;
  Canvas& canvas = frame.canvas;
  const CellLayout layout(
      {static_cast<std::uint32_t>(difference.parts.size()), 1, 1}, area,
      {.min_pitch = 2 * canvas.pixel(), .max_pitch = size::kTextRow, .max_stretch = 3, .pixel = canvas.pixel()});
  std::vector<std::uint64_t> wrong(layout.cell_count());
  for (std::size_t part = 0; part < difference.parts.size(); ++part)
    wrong[layout.cell_of(part)] += difference.parts[part];
  for (std::uint32_t cell = 0; cell < wrong.size(); ++cell) {
    Rect rect = layout.cell_rect(cell);
    canvas.fill(rect, frame.theme.waiting);
    const float share = fraction(wrong[cell], difference.elements_per_part * layout.members_per_cell());
    if (wrong[cell] != 0) canvas.fill(rect.cut_bottom(std::max(size::kHair, rect.h * share)), frame.theme.error);
  }
  if (canvas.pointer(area).hovered)
    canvas.set_tooltip("The array in order, in equal parts. Each is as full as the share of its elements that differ.");
}

void draw_difference(const Frame& frame, Rect& column, const ArrayDifference& difference) {
  Canvas& canvas = frame.canvas;
  const Array& array = frame.launch().arrays[difference.array];
  canvas.text(column.cut_top(size::kTextRow), array.name, font::kLargeCode, frame.theme.global);
  draw_difference_map(frame, column.cut_top(kMapHeight), difference);
  for (const auto& [label, count] : {std::pair{"other value", difference.changed},
                                     {"not written", difference.missing},
                                     {"written in error", difference.extra},
                                     {"never read", difference.unread}}) {
    if (count != 0)
      fact(canvas, column.cut_top(size::kTextRow), label, counted(count, "element"), font::kSmall, frame.theme.error);
  }
  Site access;
  access.bytes = access.component_bytes = difference.element_bytes;
  const Component component = component_of(access, &array);
  for (const ElementDifference& example :
       std::span(difference.examples).first(std::min(difference.examples.size(), kMaxExamples))) {
    const std::string actual = example.actual_written() ? component_text(component, example.actual()) : "unwritten";
    const std::string expected =
        example.expected_written() ? component_text(component, example.expected()) : "unwritten";
    fact(canvas, column.cut_top(size::kTextRow),
         element_text(array, array.origin + static_cast<std::uint64_t>(example.element()) * difference.element_bytes),
         fmt::format("{}, not {}", actual, expected), font::kSmall, frame.theme.text);
  }
  column.cut_top(size::kGap);
}

}  // namespace

void draw_verdict(const Frame& frame, Rect& column) {
  const Launch& trial = frame.launch();
  const Headline verdict = verdict_headline(trial);
  draw_state(frame, column, verdict.text, frame.theme.of(verdict.tone), trial.verdict ? trial.verdict->message : "");
  if (const std::string speed = speed_relation(trial, frame.navigator.sizing().own()); !speed.empty())
    frame.canvas.paragraph(column, fmt::format("It is {} the program's own.", speed), font::kSmallBold,
                           frame.theme.text);
  if (trial.verdict && !trial.verdict->checked && !is_wrong(trial))
    frame.canvas.paragraph(column, "It was recorded with no check for races.", font::kSmall, frame.theme.warning);
  if (!is_wrong(trial)) return;
  draw_alerts(frame, column);
  for (const ArrayDifference& difference : trial.verdict->arrays) draw_difference(frame, column, difference);
}

void draw_trial_facts(const Frame& frame, Rect& column) {
  const Sizing& sizing = frame.navigator.sizing();
  const RunControl& control = frame.navigator.control();
  const float counters_top = column.y + kVerdictHeight;
  const Launch* result = sizing.result();
  heading(frame.canvas, column, "Output", result == &sizing.own() ? "" : "against the program's own");
  if (result == &sizing.own()) {
    draw_state(frame, column, "as written", frame.theme.text,
               "This is the program's own launch. Other shapes are judged by its output.");
  } else if (result != nullptr) {
    draw_verdict(frame, column);
  } else if (!sizing.preview().broken.empty()) {
    draw_state(frame, column, "cannot run", frame.theme.error, "CUDA refuses this launch, so no thread starts.");
    return;
  } else if (control.can_try(sizing.own())) {
    draw_state(frame, column, "trying…", frame.theme.muted,
               control.holds_trials()            ? "It waits for the constant's runs, so that no two are timed at once."
               : control.can_rerun(sizing.own()) ? "The launch is over, so a second run of the program replays it."
                                                 : "");
  } else {
    draw_state(frame, column, "not tried", frame.theme.warning, why_untried(frame));
    return;
  }
  column.cut_top(std::max(0.0F, counters_top - column.y));
  const Rect top = column;
  draw_counters(frame, column);
  veil_if_stale(frame, {top.x, top.y, top.w, column.y - top.y});
}

void draw_trial_banner(const Frame& frame, Rect& area) {
  if (frame.selection().trial == 0) return;
  Canvas& canvas = frame.canvas;
  const Headline verdict = verdict_headline(frame.launch());
  Rect row = area.cut_top(size::kControl);
  area.cut_top(size::kTight);
  canvas.fill(row, frame.theme.dim(frame.theme.of(verdict.tone)), size::kRadius);
  if (button_at_right(canvas, row, "Back to the program's launch", Look::Normal, "Close the trial (Escape)"))
    frame.ask(action::SelectTrial{});
  row.cut_left(size::kPad);
  row.cut_left(
      canvas.text(row, "Trial with " + variant_name(frame.launch().begin) + ":", font::kBody, frame.theme.text) +
      size::kGap);
  canvas.text(row, verdict.text, font::kTitle, frame.theme.of(verdict.tone));
}

void veil_if_stale(const Frame& frame, Rect area) {
  if (frame.navigator.launch() == nullptr || frame.navigator.sizing().result() != nullptr) return;
  Canvas& canvas = frame.canvas;
  canvas.begin_layer();
  canvas.fill(area, frame.theme.panel.faded(0.78F), size::kPanelRadius);
  const std::string label = "Costs of another shape";
  const Rect tag = area.centered(canvas.text_width(label, font::kSmall) + 2 * size::kPad, size::kHeading);
  canvas.begin_layer();
  canvas.fill(tag, frame.theme.raised, tag.h / 2);
  canvas.text(tag, label, font::kSmall, frame.theme.text, Align::Center);
}

}  // namespace wg::viz
