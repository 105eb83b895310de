#include "viz/views/memory/memory_view.h"

#include <fmt/format.h>

#include "core/analysis/costs/memory_model.h"
#include "viz/model/cell_layout.h"
#include "viz/views/panels/notices.h"
#include "viz/views/panels/thread_map.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kColumns = 5;
constexpr float kColumnGap = 12;
constexpr float kCardHeight = 322;
constexpr float kPartsHeight = 84;
constexpr float kPartHeight = 28;
constexpr float kPlaceHeight = 38;
constexpr float kPipeWidth = 8;
constexpr float kThreadsWidth = 470;
constexpr float kLeastSlotsHeight = 110;
constexpr std::size_t kMaxParts = 3;

/// One kind of memory: a card, and the way down from it to where the bytes are.
struct Column {
  const char* title;
  Space space;  ///< None for registers.
  const MemoryKind& kind;
  const char* seen_by;
  const char* on_sm;
  /// Else `on_sm` is only a cache on the way.
  bool lives_on_sm;
  /// Instances for each resident block; 0 where there is one in all.
  std::uint64_t per_block;
  /// Registers are saved there, which no count includes. A recursive kernel's stack has no size that is known ahead.
  bool has_spills = false;

  [[nodiscard]] bool is_used() const { return kind.bytes != 0 || kind.requests != 0 || has_spills; }
  [[nodiscard]] Color color(const Theme& theme) const { return is_used() ? theme.of(space) : theme.faint; }
};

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

void draw_parts(const Frame& frame, const Column& column, Rect area) {
  Canvas& canvas = frame.canvas;
  const Color color = column.color(frame.theme);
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
    bar.cut_right(canvas.text(bar, bytes_text(part.bytes), font::kTiny, frame.theme.text, Align::Right) + size::kTight);
    canvas.text(bar, part.name, font::kCode, color);
  }
  if (column.space == Space::Local && column.is_used() && area.h > 2 * font::kTitle.size) {
    canvas.paragraph(area, "Despite its name, it is cached device memory.", font::kSmall, frame.theme.muted);
  }
}

/// How many instances there are, and which of them exist at the cursor.
void draw_instances(const Frame& frame, const Column& column, Rect area) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const auto line = [&](const std::string& text, Font font, Color color) {
    fitted_text(canvas, area.cut_top(font::kTitle.size), text, font, color);
  };
  line(counted(column.kind.instances, "instance"), font::kSmallBold, theme.text);
  if (column.per_block == 0) {
    line("outlives the launch", font::kSmall, theme.text);
    return;
  }
  line(column.kind.at_once < column.kind.instances ? fmt::format("at most {} at once", grouped(column.kind.at_once))
                                                   : "room for all at once",
       font::kSmall, theme.text);
  if (frame.navigator.schedule() == nullptr) return;
  const ScheduleState& moment = frame.navigator.moment();
  // Measured times can overlap by a few more blocks than there is room for.
  const std::uint64_t alive = std::min(column.kind.at_once, moment.residents.size() * column.per_block);
  const Rect bar = area.cut_top(font::kSmall.size).inset(0, size::kLine);
  canvas.fill(bar, theme.waiting, size::kCellRadius);
  if (alive > 0)
    canvas.fill(Rect{bar}.cut_left(std::max(size::kLine, bar.w * fraction(alive, column.kind.instances))),
                column.color(theme));
  if (canvas.pointer(bar).hovered) canvas.set_tooltip("The share of all instances that is alive at the cursor");
  line(grouped(alive) + " alive now", font::kSmall, column.color(theme));
}

void draw_card(const Frame& frame, const Column& column, Rect area) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  canvas.fill(area, theme.panel, size::kPanelRadius);
  canvas.outline(area, column.is_used() ? column.color(theme) : theme.raised, size::kPanelRadius, 2);
  area = area.inset(size::kGap + size::kLine, size::kRadius);
  canvas.text(area.cut_top(size::kTextRow), column.title, font::kTitle, column.color(theme));
  canvas.text(area.cut_top(font::kTitle.size), column.seen_by, font::kTiny, theme.muted);
  Rect amount = area.cut_top(size::kControl);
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
  draw_parts(frame, column, area.cut_top(kPartsHeight));
  if (column.space != Space::None && frame.launch().counts) {
    const std::string traffic = column.kind.requests != 0 ? counted(column.kind.requests, "request")
                                : column.has_spills       ? "spills are not counted"
                                                          : "no traffic";
    canvas.text(area.cut_bottom(size::kTextRow), traffic, font::kSmall,
                column.kind.requests != 0 ? theme.text : theme.muted);
  }
  area.cut_top(size::kTight);
  if (column.is_used()) draw_instances(frame, column, area);
}

/// A solid box is where the bytes live; a hollow one is a cache that they pass through.
void draw_place(const Frame& frame, const Column& column, Rect box, const char* name, bool is_home) {
  const Theme& theme = frame.theme;
  const bool solid = is_home && column.is_used();
  frame.canvas.fill(box, solid ? column.color(theme) : theme.panel, size::kRadius);
  frame.canvas.outline(box, column.is_used() ? column.color(theme) : theme.raised, size::kRadius, 2);
  frame.canvas.text(box, name, solid ? font::kSmallBold : font::kSmall,
                    solid              ? theme.on_color
                    : column.is_used() ? theme.text
                                       : theme.faint,
                    Align::Center);
}

void draw_hardware(const Frame& frame, std::span<const Column> columns, float cards_bottom, Rect& area) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  Rect sm = area.cut_top(size::kTextRow + kPlaceHeight + size::kGap);
  area.cut_top(size::kTight);
  const Rect l2 = area.cut_top(kPlaceHeight + size::kGap);
  area.cut_top(size::kTight);
  const Rect dram = area.cut_top(kPlaceHeight + size::kGap);
  for (const Rect& band : {sm, l2, dram}) canvas.fill(band, theme.raised.faded(0.55F), size::kRadius);
  canvas.text(sm.cut_top(size::kTextRow).inset(size::kGap, 0),
              fmt::format("In each of {}", counted(frame.device().sm_count, "SM")), font::kSmall, theme.text);
  canvas.text(l2.inset(size::kGap, 0), "On the chip, for all SMs", font::kSmall, theme.text);
  canvas.text(dram.inset(size::kGap, 0), "Off the chip, slowest", font::kSmall, theme.text);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& column = columns[i];
    const auto box = [&](Rect band) { return band.column(i, kColumns, kColumnGap).inset(size::kGap, size::kTight); };
    const float end = box(column.lives_on_sm ? sm : dram).y;
    canvas.fill({box(sm).right() - size::kTextRow, cards_bottom, kPipeWidth, end - cards_bottom},
                column.is_used() ? column.color(theme) : theme.raised);
    draw_place(frame, column, box(sm), column.on_sm, column.lives_on_sm);
    if (column.lives_on_sm) continue;
    draw_place(frame, column, box(l2), "L2 cache", false);
    draw_place(frame, column, box(dram), "device memory", true);
  }
}

/// The places for blocks on the selected SM, each with its owner at the cursor.
void draw_slots(const Frame& frame, bool has_shared, Rect area) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const ScheduleIndex* schedule = frame.navigator.schedule();
  if (schedule == nullptr) return;
  const LaunchBegin& begin = frame.launch().begin;
  const std::uint32_t sm = frame.navigator.selected_sm().value_or(0);
  const Color color = has_shared ? theme.shared : theme.control;
  caption(canvas, area.cut_top(size::kTextRow),
          fmt::format("{} of SM {}", has_shared ? "Shared memory" : "Registers", sm),
          "only resident blocks own a part, which the next one reuses");
  area.cut_top(size::kTight);
  const std::uint32_t slots = std::min(
      begin.occupancy ? std::max(1U, begin.occupancy->blocks_per_sm) : schedule->slots_per_sm(), 2 * kWarpSize);
  const std::uint32_t across = std::min(slots, 8U);
  const Tiling tiling{across, divide_up(slots, across)};
  const std::string longest = "block " + position_text(begin.grid, begin.grid.volume() - 1);
  const std::string word =
      canvas.text_width(longest, font::kSmall) + size::kGap < tiling.tile(area, 0, size::kTight).w ? "block " : "";
  for (std::uint32_t slot = 0; slot < slots; ++slot) {
    const Rect box = tiling.tile(area, slot, size::kTight);
    const double now = frame.navigator.time();
    const std::span<const std::uint32_t> blocks = schedule->blocks_from(sm, slot, now);
    const bool is_taken = !blocks.empty() && schedule->start_ns(blocks[0]) <= now;
    canvas.outline(box, is_taken ? color : theme.raised, size::kTight, size::kHair);
    if (!is_taken) {
      cell_label(canvas, box, "free", theme.faint);
      continue;
    }
    const bool selected = blocks[0] == frame.selection().block;
    canvas.fill(box, selected ? color : theme.dim(color), size::kTight);
    const std::string name = position_text(begin.grid, blocks[0]);
    const bool has_next = blocks.size() > 1 && box.h >= 2 * font::kTitle.size;
    const Rect label = box.centered(box.w, std::min(box.h, 2 * font::kTitle.size));
    cell_label(canvas, has_next ? label.row(0, 2) : label, word + name, selected ? theme.on_color : theme.text);
    const std::string next = has_next ? "then " + position_text(begin.grid, blocks[1]) : "";
    if (canvas.text_width(next, font::kTiny) < box.w)
      canvas.text(label.row(1, 2), next, font::kTiny, selected ? theme.on_color : theme.muted, Align::Center);
    if (canvas.pointer(box).hovered)
      canvas.set_tooltip(fmt::format("Block {} now, and {} more after it", name, blocks.size() - 1));
    if (canvas.pointer(box).clicked) frame.ask(action::SelectBlock{blocks[0]});
  }
}

void draw_scope(const Frame& frame, Rect row, int first, int last, std::string_view title, std::string_view note) {
  Rect span = row.column(first, kColumns, kColumnGap);
  span.w = row.column(last, kColumns, kColumnGap).right() - span.x;
  frame.canvas.fill(span.cut_bottom(size::kRadius).cut_top(2), frame.theme.faint);
  heading(frame.canvas, span, title, note);
}

}  // namespace

void draw_memory_view(const Frame& frame, Rect area) {
  const LaunchBegin& begin = frame.launch().begin;
  const MemoryModel model = memory_model_of(frame.device(), frame.navigator.kernel(), frame.launch());
  const std::uint64_t threads = begin.block.volume();
  const std::array<Column, 5> columns{{
      {"Registers", Space::None, model.registers, "only its thread sees them", "register file", true, threads},
      {"Local", Space::Local, model.local, "only its thread sees it", "L1 cache", false, threads,
       frame.navigator.kernel().spill_instructions != 0},
      {"Shared", Space::Shared, model.shared, "its block's threads see it", "shared memory", true, 1},
      {"Constant", Space::Constant, model.constant, "all read it; the host writes it", "constant cache", false, 0},
      {"Global", Space::Global, model.global, "all threads and the host", "L1 cache", false, 0},
  }};
  const Rect scopes = area.cut_top(size::kControl);
  draw_scope(frame, scopes, 0, 1, "Each thread", "of " + grouped(model.registers.instances));
  draw_scope(frame, scopes, 2, 2, "Each block", "of " + grouped(model.shared.instances));
  draw_scope(frame, scopes, 3, 4, "The whole program", "");
  const Rect cards = area.cut_top(kCardHeight);
  area.cut_top(size::kGap);
  draw_hardware(frame, columns, cards.bottom(), area);
  for (std::size_t i = 0; i < columns.size(); ++i) draw_card(frame, columns[i], cards.column(i, kColumns, kColumnGap));
  area.cut_top(size::kGap);
  if (area.h < kLeastSlotsHeight) return;
  Rect side = area.cut_right(kThreadsWidth);
  area.cut_right(size::kTextRow);
  draw_slots(frame, model.shared.bytes != 0, area);
  if (frame.navigator.block() != nullptr) {
    draw_thread_map(frame, side);
  } else {
    draw_untraced(frame, side, Align::Left);
  }
}

}  // namespace wg::viz
