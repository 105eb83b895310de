#include "viz/views/matrix/swizzle_page.h"

#include <fmt/format.h>

#include <bit>

#include "viz/model/matrix/swizzle_layout.h"
#include "viz/model/playback/chosen_events_axis.h"
#include "viz/views/answer.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

const ChosenEventsAxis& swizzle_axis() {
  static const ChosenEventsAxis kAxis(merit_as_swizzle);
  return kAxis;
}

std::pair<const char*, const char*> side_title(SwizzleScene::Kind kind, std::size_t side) {
  using enum SwizzleScene::Kind;
  if (kind == InUse)
    return side == 0 ? std::pair("Logical order", "as the code indexes it")
                     : std::pair("Physical order", "as it is stored");
  return side == 0 ? std::pair("As it is stored", "") : std::pair("Swizzled", "not in this kernel");
}

void paint_pieces(const Frame& frame, const SwizzleLayout& layout, const SwizzleLayout::Side& side,
                  const SwizzleLayout::Piece* pointed) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  for (const SwizzleLayout::Piece& piece : side.pieces) {
    const bool is_lit = (piece.lanes & layout.phase) != 0;
    const Color lit = side.turns[piece.banks] > 1 ? theme.waste : theme.shared;
    canvas.fill(piece.rect,
                is_lit             ? lit
                : piece.lanes != 0 ? theme.half(theme.shared)
                                   : theme.dim(theme.shared),
                size::kHair);
    cell_label(canvas, piece.rect, std::to_string(piece.column),
               is_lit             ? theme.on_color
               : piece.lanes != 0 ? theme.text
                                  : theme.muted);
  }
  for (const SwizzleLayout::Piece& piece : side.pieces) {
    if ((piece.lanes & layout.phase) != 0) {
      const Color color = side.turns[piece.banks] > 1 ? theme.waste : theme.shared;
      canvas.curve({piece.rect.center().x, side.row_names.bottom()}, side.banks.cell(piece.banks).top_center(), color,
                   2);
    }
    if (pointed != nullptr && piece.row == pointed->row && piece.column == pointed->column)
      selection_ring(canvas, piece.rect, theme.selection);
  }
  const std::uint32_t step = side.row_names.h / static_cast<float>(layout.rows) < font::kTiny.size ? 4 : 1;
  for (std::uint32_t row = 0; row < layout.rows; row += step) {
    const Rect place = side.row_names.row(row, layout.rows, size::kLine);
    canvas.text(place.centered(place.w, font::kTiny.size), std::to_string(layout.first_row + row), font::kTiny,
                theme.faint, Align::Center);
  }
}

void paint_banks(const Frame& frame, const SwizzleScene& scene, const SwizzleLayout& layout, std::size_t index) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const SwizzleLayout::Side& side = layout.sides[index];
  for (std::uint32_t banks = 0; banks < side.banks.count; ++banks) {
    const std::uint32_t turns = side.turns[banks];
    canvas.fill(side.banks.cell(banks),
                turns == 0  ? theme.raised
                : turns > 1 ? theme.waste
                            : theme.shared,
                size::kCellRadius);
    if (turns > 0) cell_label(canvas, side.banks.cell(banks), fmt::format("×{}", turns), theme.on_color);
  }
  const std::uint32_t each = kBanks / side.bank_names.count;
  for (std::uint32_t name = 0; name < side.bank_names.count; ++name) {
    cell_label(canvas, side.bank_names.cell(name), fmt::format("{}–{}", name * each, name * each + each - 1),
               theme.faint);
  }
  const std::uint32_t turns = std::ranges::max(side.turns);
  const bool is_real = scene.kind == SwizzleScene::Kind::InUse ? index == 1 : index == 0;
  fitted_text(canvas, side.verdict,
              fmt::format("The lit ones {} {}", is_real ? "take" : "would take", counted(turns, "wavefront")),
              font::kTitle, turns > 1 ? theme.waste : theme.text, Align::Center);
}

void paint(const Frame& frame, const SwizzleScene& scene, const SwizzleLayout& layout,
           const SwizzleLayout::Piece* pointed) {
  for (std::size_t index = 0; index < layout.sides.size(); ++index) {
    const auto [name, note] = side_title(scene.kind, index);
    Rect title = layout.sides[index].title;
    heading(frame.canvas, title, name, note);
    paint_pieces(frame, layout, layout.sides[index], pointed);
    paint_banks(frame, scene, layout, index);
  }
  const std::string lit = scene.has_lanes
                              ? fmt::format("what lanes {} to {} use at once", std::countr_zero(layout.phase),
                                            std::bit_width(layout.phase) - 1)
                              : "one column";
  fitted_text(frame.canvas, layout.key,
              fmt::format("Each cell is {} bytes of a row. Lit: {}.", scene.swizzle.piece_bytes, lit), font::kSmall,
              frame.theme.muted, Align::Center);
  fitted_text(frame.canvas, layout.remark, scene.remark, font::kTitle, frame.theme.working, Align::Center);
}

}  // namespace

ViewEntry SwizzlePage::entry() {
  return {.info = {.id = View("swizzle"),
                   .name = "Swizzle",
                   .key = 'W',
                   .help = "Swizzle view",
                   .axis = &swizzle_axis(),
                   .needs_shift = true},
          .layout = {.width = ViewWidth::Wide, .room = {1100, 780}, .needs_trace = true, .is_under_more = true},
          .make = make_page<SwizzlePage>};
}

void SwizzlePage::prepare(Navigator& navigator) {
  const TracedBlock* block = navigator.block();
  const std::optional<EventId> id =
      block != nullptr ? swizzle_axis().event_at(*block, navigator.selection().warp, navigator.time()) : std::nullopt;
  const TraceEvent* event = id ? &block->event(*id) : nullptr;
  if (std::exchange(event_, event) == event) return;
  scene_ = id ? std::optional(SwizzleScene::of(navigator.kernel(), *block, *id)) : std::nullopt;
}

Headline SwizzlePage::headline(const Frame& frame) {
  if (scene_) return scene_->headline;
  return {fmt::format("Warp {} has no request to shared memory in its trace", frame.selection().warp)};
}

void SwizzlePage::draw(const Frame& frame, Rect area) {
  if (!scene_) {
    frame.canvas.paragraph(area, "This view shows how an XOR of the index spreads a tile's column over the banks.",
                           font::kBody, frame.theme.muted);
    return;
  }
  const SwizzleLayout layout = SwizzleLayout::of(*scene_, frame.selection().lane, area);
  const Mouse mouse = frame.canvas.mouse();
  paint(frame, *scene_, layout, layout.piece_at(mouse));
  answer(frame, respond(layout, *scene_, frame.selection().warp, mouse));
}

}  // namespace wg::viz
