#include "viz/views/memory/memory_view.h"

#include <fmt/format.h>

#include "core/analysis/costs/left_out.h"
#include "core/analysis/costs/memory_model.h"
#include "viz/model/cell_layout.h"
#include "viz/model/memory/memory_layout.h"
#include "viz/views/answer.h"
#include "viz/views/panels/notices.h"
#include "viz/views/panels/thread_map.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kPartHeight = 32;
constexpr std::size_t kMaxParts = 3;

/// From these on, a card has no room for every digit.
constexpr std::uint64_t kLeastShortCount = 10'000'000;
constexpr std::uint64_t kLeastShortAtOnce = 10'000;

std::string short_count(std::uint64_t number, std::string_view noun) {
  return number < kLeastShortCount ? counted(number, noun) : abbreviated(number) + " " + plural(noun);
}

Color column_color(const Theme& theme, const MemoryColumn& column) {
  return column.is_used() ? theme.of(column.space) : theme.faint;
}

struct Part {
  std::string name;
  std::uint64_t bytes = 0;
};

std::vector<Part> parts_in(const Frame& frame, Space space) {
  std::vector<Part> parts;
  for (const Array& array : frame.launch().arrays) {
    if (array.space == space)
      parts.push_back(
          {array.name.find(' ') != std::string::npos && space == Space::Local ? "arrays" : array.name, array.bytes});
  }
  if (space == Space::Local) {
    std::uint64_t declared = frame.navigator.kernel().declared_local_bytes;
    if (!parts.empty()) declared = std::max(declared, parts[0].bytes);
    const std::uint64_t stack = frame.launch().begin.local_bytes;
    if (stack > declared)
      parts.push_back({frame.navigator.kernel().spill_instructions != 0 ? "spills" : "call stack", stack - declared});
  }
  if (parts.size() > kMaxParts) {
    std::ranges::stable_sort(parts, std::greater{}, &Part::bytes);
    Part rest{fmt::format("{} more", parts.size() - kMaxParts + 1)};
    for (const Part& part : std::span(parts).subspan(kMaxParts - 1)) rest.bytes += part.bytes;
    parts.resize(kMaxParts);
    parts.back() = rest;
  }
  return parts;
}

void paint_parts(const Frame& frame, const MemoryColumn& column, Rect area) {
  Canvas& canvas = frame.canvas;
  const Color color = column_color(frame.theme, column);
  if (const std::uint32_t registers = frame.launch().begin.registers; column.space == Space::None && registers > 0) {
    canvas.text(area.cut_top(kPartHeight), counted(registers, "register"), font::kSmall, frame.theme.text);
    const std::uint32_t across = registers <= 2 * kWarpSize ? kWarpSize / 2 : kWarpSize;
    const CellLayout layout({across, std::max(2U, divide_up(registers, across)), 1}, area,
                            {.min_pitch = size::kLine, .max_pitch = size::kTextRow, .pixel = canvas.pixel()});
    for (std::uint32_t cell = 0; cell < std::min(registers, layout.cell_count()); ++cell)
      canvas.fill(layout.cell_rect(cell), color, size::kHair);
    return;
  }
  if (!column.is_used()) {
    canvas.paragraph(area,
                     column.space == Space::Local      ? "Everything fits in registers."
                     : column.space == Space::Constant ? "Only the kernel's arguments are here."
                                                       : "This launch uses none.",
                     font::kSmall, frame.theme.muted);
  }
  for (const Part& part : parts_in(frame, column.space)) {
    Rect bar = area.cut_top(kPartHeight).inset(0, size::kHair);
    canvas.fill(bar, frame.theme.background, size::kCellRadius);
    canvas.fill(bar.span(0, fraction(part.bytes, column.kind.bytes)), frame.theme.dim(color), size::kCellRadius);
    bar = bar.inset(size::kTight, 0);
    bar.cut_right(canvas.text(bar, bytes_text(part.bytes), font::kSmall, frame.theme.text, Align::Right) +
                  size::kTight);
    fitted_text(canvas, bar, part.name, font::kCode, color);
  }
  if (column.space == Space::Local && column.is_used() && area.h > 2 * font::kTitle.size) {
    canvas.paragraph(area, "It is really cached device memory.", font::kSmall, frame.theme.muted);
  }
}

/// How many instances there are, and which of them exist at the cursor.
void paint_instances(const Frame& frame, const MemoryColumn& column) {
  Rect area = column.card.instances;
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const auto line = [&](const std::string& text, Font font, Color color) {
    fitted_text(canvas, area.cut_top(font::kTitle.size), text, font, color);
  };
  line(short_count(column.kind.instances, "instance"), font::kSmallBold, theme.text);
  if (column.per_block == 0) {
    line("outlives the launch", font::kSmall, theme.text);
    return;
  }
  line(column.kind.at_once < column.kind.instances
           ? fmt::format("at most {} at once", column.kind.at_once < kLeastShortAtOnce
                                                   ? grouped(column.kind.at_once)
                                                   : abbreviated(column.kind.at_once))
           : "room for all at once",
       font::kSmall, theme.text);
  if (!column.card.alive_bar) return;
  const ScheduleState& moment = frame.navigator.moment();
  // Measured times can overlap by a few more blocks than there is room for.
  const std::uint64_t alive = std::min(column.kind.at_once, moment.residents.size() * column.per_block);
  const Rect bar = *column.card.alive_bar;
  canvas.fill(bar, theme.waiting, size::kCellRadius);
  if (alive > 0)
    canvas.fill(Rect{bar}.cut_left(std::max(size::kLine, bar.w * fraction(alive, column.kind.instances))),
                column_color(theme, column));
  fitted_text(canvas, column.card.alive_text, grouped(alive) + " alive now", font::kSmall, column_color(theme, column));
}

void paint_card(const Frame& frame, const MemoryColumn& column) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const MemoryColumn::Card& card = column.card;
  canvas.fill(card.rect, theme.panel, size::kPanelRadius);
  canvas.outline(card.rect, column.is_used() ? column_color(theme, column) : theme.raised, size::kPanelRadius, 2);
  canvas.text(card.title, column.title, font::kTitle, column_color(theme, column));
  Rect seen_by = card.seen_by;
  canvas.paragraph(seen_by, column.seen_by, font::kSmall, theme.muted);
  Rect amount = card.amount;
  const char* without_size = column.is_used() ? "some" : "none";
  amount.cut_left(canvas.text(amount, column.kind.bytes != 0 ? bytes_text(column.kind.bytes) : without_size,
                              font::kLarge, column.is_used() ? theme.text : theme.muted) +
                  size::kGap);
  amount.y += size::kLine;
  if (column.is_used())
    canvas.text(amount,
                column.per_block == 0           ? "in use"
                : column.space == Space::Shared ? "a block"
                                                : "a thread",
                font::kSmall, theme.muted);
  paint_parts(frame, column, card.parts);
  if (column.space != Space::None && frame.launch().counts) {
    const bool is_least = leaves_traffic_out(frame.launch());
    std::string traffic = column.has_spills ? "spills not counted" : is_least ? "none counted" : "no traffic";
    if (const std::uint64_t requests = column.kind.requests; requests != 0)
      traffic = is_least ? "at least " + abbreviated(requests) : short_count(requests, "request");
    canvas.text(card.traffic, traffic, font::kSmall, column.kind.requests != 0 ? theme.text : theme.muted);
  }
  if (column.is_used()) paint_instances(frame, column);
}

/// A solid box is where the bytes live; a hollow one is a cache that they pass through.
void paint_place(const Frame& frame, const MemoryColumn& column, Rect box, const char* name, bool is_home) {
  const Theme& theme = frame.theme;
  const bool solid = is_home && column.is_used();
  frame.canvas.fill(box, solid ? column_color(theme, column) : theme.panel, size::kRadius);
  frame.canvas.outline(box, column.is_used() ? column_color(theme, column) : theme.raised, size::kRadius, 2);
  frame.canvas.text(box, name, solid ? font::kSmallBold : font::kSmall,
                    solid              ? theme.on_color
                    : column.is_used() ? theme.text
                                       : theme.faint,
                    Align::Center);
}

void paint_hardware(const Frame& frame, const MemoryLayout& layout) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  for (const Rect& band : {layout.sm_band, layout.l2_band, layout.dram_band})
    canvas.fill(band, theme.raised.faded(0.55F), size::kRadius);
  canvas.text(Rect{layout.sm_band}.cut_top(size::kTextRow).inset(size::kGap, 0),
              fmt::format("In each of {}", counted(frame.device().sm_count, "SM")), font::kSmall, theme.text);
  canvas.text(layout.l2_band.inset(size::kGap, 0), "On the chip, for all SMs", font::kSmall, theme.text);
  canvas.text(layout.dram_band.inset(size::kGap, 0), "Off the chip, slowest", font::kSmall, theme.text);
  for (const MemoryColumn& column : layout.columns) {
    canvas.fill(column.pipe, column.is_used() ? column_color(theme, column) : theme.raised);
    paint_place(frame, column, column.sm_box, column.on_sm, column.lives_on_sm);
    if (column.lives_on_sm) continue;
    paint_place(frame, column, column.l2_box, "L2 cache", false);
    paint_place(frame, column, column.dram_box, "device memory", true);
  }
}

void paint_scope(const Frame& frame, Rect span, std::string_view title, std::string_view note) {
  frame.canvas.fill(span.cut_bottom(size::kRadius).cut_top(2), frame.theme.faint);
  heading(frame.canvas, span, title, note);
}

void paint(const Frame& frame, const MemoryLayout& layout, const MemoryModel& model) {
  paint_scope(frame, layout.scopes[0], "Each thread", "of " + grouped(model.registers.instances));
  paint_scope(frame, layout.scopes[1], "Each block", "of " + grouped(model.shared.instances));
  paint_scope(frame, layout.scopes[2], "The whole program", "");
  paint_hardware(frame, layout);
  for (const MemoryColumn& column : layout.columns) paint_card(frame, column);
}

void paint(const Frame& frame, const SlotsLayout& layout, bool has_shared) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const Dim3 grid = frame.launch().begin.grid;
  const Color color = has_shared ? theme.shared : theme.control;
  caption(canvas, layout.title, fmt::format("{} of SM {}", has_shared ? "Shared memory" : "Registers", layout.sm),
          "each block reuses an earlier one's part");
  for (const auto& [box, blocks] : layout.slots) {
    canvas.outline(box, blocks.empty() ? theme.raised : color, size::kTight, size::kHair);
    if (blocks.empty()) {
      cell_label(canvas, box, "free", theme.faint);
      continue;
    }
    const bool selected = blocks[0] == frame.selection().block;
    canvas.fill(box, selected ? color : theme.dim(color), size::kTight);
    const std::string name = (layout.fits_long_names ? "block " : "") + position_text(grid, blocks[0]);
    const bool has_next = blocks.size() > 1 && box.h >= 2 * font::kTitle.size;
    const Rect label = box.centered(box.w, std::min(box.h, 2 * font::kTitle.size));
    cell_label(canvas, has_next ? label.row(0, 2) : label, name, selected ? theme.on_color : theme.text);
    const std::string next = has_next ? "then " + position_text(grid, blocks[1]) : "";
    if (canvas.text_width(next, font::kSmall) < box.w)
      canvas.text(label.row(1, 2), next, font::kSmall, selected ? theme.on_color : theme.muted, Align::Center);
  }
}

void draw_slots(const Frame& frame, bool has_shared, Rect area) {
  const SlotsLayout layout = SlotsLayout::of(frame.navigator, area, frame.canvas.metrics());
  paint(frame, layout, has_shared);
  answer(frame, respond(layout, frame.launch().begin.grid, frame.canvas.mouse()));
}

}  // namespace

void draw_memory_view(const Frame& frame, Rect area) {
  const MemoryModel model = memory_model_of(frame.device(), frame.navigator.kernel(), frame.launch());
  const MemoryLayout layout = MemoryLayout::of(frame.navigator, model, area);
  paint(frame, layout, model);
  answer(frame, respond(layout, frame.canvas.mouse()));
  if (layout.threads.empty()) return;
  if (frame.navigator.schedule() != nullptr) draw_slots(frame, model.shared.bytes != 0, layout.slots);
  if (frame.navigator.block() != nullptr) {
    draw_thread_map(frame, layout.threads);
  } else {
    Rect side = layout.threads;
    draw_untraced(frame, side, Align::Left);
  }
}

}  // namespace wg::viz
