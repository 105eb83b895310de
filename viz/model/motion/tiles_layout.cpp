#include "viz/model/motion/tiles_layout.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "viz/model/motion/motion_words.h"

namespace wg::viz {
namespace {

constexpr float kRegisterWidth = 230;
constexpr Point kRegisterSize{170, 80};
constexpr float kRibbonRoom = 50;

/// The thread's last touch that passes the test, or else its next.
template <typename Test>
const Touch* nearest_touch(const BlockMoment& now, std::uint32_t thread, Test test) {
  const Touch* found = nullptr;
  for (const std::uint32_t index : now.flow().touches_of(thread)) {
    if (found != nullptr && index >= now.ended()) break;
    if (const Touch& touch = now.flow().touches()[index]; touch.slot != kNoIndex && test(touch)) found = &touch;
  }
  return found;
}

/// A window of one size throughout, so that nothing jumps as the tile moves on.
CellPanel outer_panel(const BlockMoment& now, std::uint32_t array, std::uint32_t thread, bool is_whole) {
  const Geometry& geometry = now.flow().geometry(array);
  const Spot most = geometry.rank == 1 ? Spot{1280, 1, 1} : geometry.rank == 2 ? Spot{72, 72, 1} : Spot{20, 20, 12};
  const Dim3 block = now.launch().begin.block;
  Spot size = now.visit(array) == nullptr ? Spot{block.x, block.y, block.z} : Spot{1, 1, 1};
  for (const auto axis : {&Spot::x, &Spot::y, &Spot::z}) {
    for (const ArrayVisit& visit : now.staging().arrays[array].visits)
      size.*axis = std::max(size.*axis, visit.box.size().*axis);
    const std::int64_t margin = axis == &Spot::z ? 0 : std::clamp<std::int64_t>(size.*axis / 8, 2, 4);
    size.*axis = is_whole ? most.*axis : std::min(size.*axis + 2 * margin, most.*axis);
  }
  const Touch* own =
      nearest_touch(now, thread, [&](const Touch& touch) { return now.flow().slot_of(touch).array == array; });
  const SpotBox focus = now.visit(array) != nullptr ? now.visit(array)->box : SpotBox{};
  CellPanel panel =
      CellPanel::of(now, array, size, focus, own != nullptr ? now.flow().slot_of(*own).spot : focus.first);
  if (now.visit(array) == nullptr) panel.note = "not reached in these steps";
  return panel;
}

class TilesArranger {
 public:
  TilesArranger(const BlockMoment& now, std::uint32_t thread, bool is_whole, bool has_register)
      : has_register_(has_register) {
    for (const std::uint32_t array : arrays_to_show(now, false))
      layout.panels.push_back(outer_panel(now, array, thread, is_whole));
    above_ = outer_ = layout.panels.size();
    // Vectors read best from top to bottom: input, tile, output.
    if (std::ranges::all_of(layout.panels, &CellPanel::is_line)) {
      while (above_ > 1 && !now.staging().arrays[layout.panels[above_ - 1].array].is_read) --above_;
    }
    for (const std::uint32_t array : arrays_to_show(now, true)) layout.panels.push_back(shared_panel(now, array));
  }

  void fit(Rect area, const ScreenMetrics& metrics) {
    layout.legend = area.cut_bottom(size::kTextRow);
    area.cut_bottom(size::kTight);
    const std::span<const CellScale> scales = CellScale::all();
    std::size_t outer = 0;
    while (outer + 1 < scales.size() && place(area, scales[outer], scales[outer], 0, metrics) > area.h) ++outer;
    // The tiles are the subject, and take what room is left.
    std::size_t inner = outer;
    while (inner > 0 && above_ == outer_ && scales[inner - 1].pitch <= 1.5F * scales[outer].pitch &&
           place(area, scales[outer], scales[inner - 1], 0, metrics) <= area.h) {
      --inner;
    }
    scale = scales[outer];
    const float spare = std::max(0.0F, area.h - place(area, scale, scales[inner], 0, metrics));
    const float gaps = above_ < outer_ ? 2 : 1;
    const float stretch = std::min(spare / gaps, 1.5F * kRibbonRoom);
    area.cut_top((spare - gaps * stretch) / 2);
    place(area, scale, scales[inner], stretch, metrics);
  }

  TilesLayout layout;
  CellScale scale;
  Rect register_room;

 private:
  /// Returns the height that it takes, or infinity.
  float place(Rect area, CellScale outer, CellScale inner, float stretch, const ScreenMetrics& metrics) {
    const std::span<CellPanel> panels = layout.panels;
    const float top = area.y;
    area.y += shelve(panels.first(above_), area, outer, metrics) + (above_ > 0 ? kRibbonRoom + stretch : 0);
    Rect inside = area.inset(size::kPad, size::kTight);
    if (has_register_) register_room = inside.cut_right(kRegisterWidth);
    const float least = has_register_ ? kRegisterSize.y + size::kTextRow + size::kPad : 0;
    register_room.h = std::max(least, shelve(panels.subspan(outer_), inside, inner, metrics));
    layout.sm = {area.x, area.y, area.w, register_room.h + size::kTextRow + size::kPad};
    layout.sm_caption = layout.sm.inset(size::kPad, size::kTight).cut_bottom(size::kTextRow);
    area.y = layout.sm.bottom();
    if (above_ < outer_) {
      area.y += kRibbonRoom / 2 + stretch;
      area.y += shelve(panels.subspan(above_, outer_ - above_), area, outer, metrics);
    }
    return std::isfinite(area.y) ? area.y - top : std::numeric_limits<float>::infinity();
  }

  bool has_register_;
  /// How many panels are above the SM, and how many are outside it.
  std::size_t above_ = 0;
  std::size_t outer_ = 0;
};

/// Marks the cells of a layout that has its places, and joins them.
class TilesMarker {
 public:
  TilesMarker(TilesLayout& layout, const BlockMoment& now, std::uint32_t thread)
      : layout_(layout), now_(now), flow_(now.flow()), thread_(thread) {}

  [[nodiscard]] PanelCell* cell_of(const Touch& touch) const {
    if (touch.slot == kNoIndex) return nullptr;
    const Slot& slot = flow_.slot_of(touch);
    const auto panel = std::ranges::find(layout_.panels, slot.array, &CellPanel::array);
    return panel == layout_.panels.end() ? nullptr : panel->find(slot.spot);
  }

  void mark(const Touch& touch, bool PanelCell::* flag) const {
    if (PanelCell* cell = cell_of(touch)) cell->*flag = true;
  }

  void mark_block() {
    for (const Slot& slot : flow_.slots()) {
      if (slot.writes.empty()) continue;
      if (flow_.array(slot.array).space != Space::Shared)
        mark(flow_.touches()[slot.writes.front()], &PanelCell::is_lit);
      const Touch* write = flow_.last_write(slot, now_.ended());
      if (write != nullptr) join(*write);
    }
    for (const CellPanel& panel : layout_.panels) {
      const ArrayVisit* visit = now_.visit(panel.array);
      if (panel.space == Space::Shared || visit == nullptr || now_.staging().arrays[panel.array].is_staged) continue;
      for (const Touch& touch : flow_.touches().subspan(visit->first_touch, visit->end_touch - visit->first_touch)) {
        if (touch.slot != kNoIndex && flow_.slot_of(touch).array == panel.array) mark(touch, &PanelCell::is_lit);
      }
    }
    for (const auto& [way, boxes] : ways_) {
      const CellPanel* from = layout_.panel_of(way.first);
      const CellPanel* to = layout_.panel_of(way.second);
      if (from == nullptr || to == nullptr) continue;
      const TileRibbon ribbon{from->rect_of(boxes.first), to->rect_of(boxes.second), to->space};
      if (!ribbon.from.empty() && !ribbon.to.empty()) layout_.ribbons.push_back(ribbon);
    }
  }

  void mark_thread() const {
    for (const std::uint32_t index : flow_.touches_of(thread_)) {
      const Touch& touch = flow_.touches()[index];
      if (touch.slot == kNoIndex) continue;
      if (index >= now_.begun() && index < now_.ended()) mark(touch, &PanelCell::is_current);
      const Slot& slot = flow_.slot_of(touch);
      if (!flow_.is_shared(touch)) {
        const ArrayVisit& visit = *now_.visit(slot.array);
        const bool is_direct =
            !now_.staging().arrays[slot.array].is_staged && index >= visit.first_touch && index < visit.end_touch;
        if (touch.writes() || is_direct) mark(touch, &PanelCell::is_own);
        continue;
      }
      const Touch* write = flow_.last_write(slot, now_.ended());
      if (touch.kind == TouchKind::Write && write == &touch && origin_of(flow_, touch) != nullptr)
        mark(touch, &PanelCell::is_brought);
      if (touch.kind == TouchKind::Update && index < now_.ended()) mark(touch, &PanelCell::is_own);
      const bool reads_present = touch.source == kNoIndex ? write == nullptr : write == &flow_.touches()[touch.source];
      if (touch.kind != TouchKind::Read || !reads_present) continue;
      mark(touch, &PanelCell::is_own);
      if (const Touch* origin = write != nullptr ? origin_of(flow_, *write) : nullptr)
        mark(*origin, &PanelCell::is_own);
    }
  }

  void add_travellers() const {
    constexpr std::uint32_t kMostTravellers = 300;
    const std::uint32_t stride = (now_.ended() - now_.begun()) / 2 / kMostTravellers | 1U;
    for (const Touch& touch : flow_.touches().subspan(now_.begun(), now_.ended() - now_.begun())) {
      if (!touch.writes() || touch.inputs == 0 || (touch.thread % stride != 0 && touch.thread != thread_)) continue;
      const Touch* source = flow_.is_shared(touch) ? origin_of(flow_, touch) : nullptr;
      if (source == nullptr && touch.inputs == 1) source = &flow_.touches()[flow_.inputs_of(touch)[0]];
      const PanelCell* from = source != nullptr ? cell_of(*source) : nullptr;
      const PanelCell* to = cell_of(touch);
      if (from == nullptr || to == nullptr) continue;
      const Font font = layout_.panel_of(flow_.slot_of(*source).array)->font;
      layout_.travellers.push_back({from->rect, to->rect,
                                    font.size > 0 ? brief_number(flow_.slot_of(*source).type, source->bits) : "", font,
                                    touch.thread == thread_});
    }
  }

 private:
  void join(const Touch& write) {
    for (const std::uint32_t input : flow_.inputs_of(write)) {
      const Touch& read = flow_.touches()[input];
      if (flow_.is_shared(read) == flow_.is_shared(write) || (flow_.is_shared(read) && write.inputs > 1)) continue;
      auto& [from, to] = ways_[{flow_.slot_of(read).array, flow_.slot_of(write).array}];
      from.take(flow_.slot_of(read).spot);
      to.take(flow_.slot_of(write).spot);
      mark(read, &PanelCell::is_lit);
      if (PanelCell* cell = flow_.is_shared(write) ? cell_of(read) : nullptr)
        cell->is_halo = now_.staging().arrays[flow_.slot_of(write).array].is_halo(flow_.slot_of(write).spot);
    }
  }

  TilesLayout& layout_;
  const BlockMoment& now_;
  const BlockFlow& flow_;
  std::uint32_t thread_;
  /// By the arrays that values go from and to: the cells at either end.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<SpotBox, SpotBox>> ways_;
};

/// A result that the thread computes from several values.
const Touch* computed_output(const BlockMoment& now, std::uint32_t thread, bool has_accumulator) {
  return nearest_touch(now, thread, [&](const Touch& touch) {
    return touch.kind == TouchKind::Write && !now.flow().is_shared(touch) && (has_accumulator || touch.inputs > 1) &&
           !touch.is_copy;
  });
}

TileRegister register_of(const TilesMarker& marker, const BlockMoment& now, std::uint32_t thread,
                         const std::optional<Accumulator>& accumulator, Rect room) {
  const BlockFlow& flow = now.flow();
  room = room.centered(room.w, kRegisterSize.y + size::kTextRow + size::kTight);
  TileRegister held{.caption = room.cut_bottom(size::kTextRow), .name = "result"};
  held.rect = room.cut_top(kRegisterSize.y).centered(kRegisterSize.x, kRegisterSize.y);
  const Touch* output = computed_output(now, thread, accumulator.has_value());
  if (const PanelCell* cell = output != nullptr ? marker.cell_of(*output) : nullptr) held.output = cell->rect;
  const StepMoment moment = now.moment();
  bool is_fed = output != nullptr && output->round == moment.round;
  if (accumulator) {
    const Variable& variable = flow.steps().twin()->variables[accumulator->variable];
    held.name = variable.name;
    is_fed = false;
    for (const Accumulator::Change& change : accumulator->changes) {
      is_fed |= change.round == moment.round;
      if (change.round < moment.round + (has_arrived(moment) ? 1 : 0))
        held.value = brief_number(type_of(variable), change.bits);
    }
  } else if (output->round <= moment.round) {
    held.value = brief_number(flow.slot_of(*output).type, output->bits);
  }
  for (const std::uint32_t index : flow.touches_of(thread)) {
    const Touch& touch = flow.touches()[index];
    if (!is_fed || index < now.begun() || index >= now.ended() || touch.kind != TouchKind::Read) continue;
    if (const PanelCell* cell = marker.cell_of(touch)) held.sources.push_back(cell->rect);
  }
  return held;
}

}  // namespace

TilesLayout TilesLayout::of(const BlockMoment& now, std::uint32_t thread, const std::optional<Accumulator>& accumulator,
                            Rect area, const ScreenMetrics& metrics) {
  // Room for the register is kept for every thread or none, so that a click moves nothing.
  const bool has_register = accumulator || computed_output(now, thread, false) != nullptr;
  const bool keeps_room = has_register || std::ranges::any_of(now.flow().touches(), [&](const Touch& touch) {
                            return touch.kind == TouchKind::Write && touch.inputs > 1 && !now.flow().is_shared(touch);
                          });
  TilesArranger whole(now, thread, true, keeps_room);
  TilesArranger around(now, thread, false, keeps_room);
  whole.fit(area, metrics);
  around.fit(area, metrics);
  const bool shows_all =
      std::ranges::all_of(whole.layout.panels, &CellPanel::is_whole) &&
      (whole.scale.has_numbers || (!around.scale.has_numbers && whole.scale.pitch >= 0.6F * around.scale.pitch));
  TilesArranger& chosen = shows_all ? whole : around;
  TilesLayout layout = std::move(chosen.layout);
  for (CellPanel& panel : layout.panels) panel.fill(now);

  TilesMarker marker(layout, now, thread);
  marker.mark_block();
  marker.mark_thread();
  marker.add_travellers();
  if (has_register) layout.held = register_of(marker, now, thread, accumulator, chosen.register_room);
  if (accumulator && accumulator->sums_products &&
      std::ranges::count(layout.panels, Space::Shared, &CellPanel::space) == 2) {
    const CellPanel& left = layout.panels[layout.panels.size() - 2];
    const CellPanel& right = layout.panels.back();
    if (left.grid.y == right.grid.y)
      layout.times = {left.grid.right(), left.grid.y, right.grid.x - left.grid.right(), left.grid.h};
  }
  return layout;
}

const CellPanel* TilesLayout::panel_of(std::uint32_t array) const {
  const auto found = std::ranges::find(panels, array, &CellPanel::array);
  return found == panels.end() ? nullptr : &*found;
}

std::vector<action::WantCells> cells_wanted(const TilesLayout& layout, const BlockMoment& now) {
  std::vector<action::WantCells> wanted;
  for (const CellPanel& panel : layout.panels) {
    const std::optional<std::uint32_t> array = now.in_launch(panel.array);
    if (!array || panel.is_whole() ||
        std::ranges::count(panel.cells, CellContent::State::Unknown, &PanelCell::state) == 0)
      continue;
    wanted.push_back(
        {*array, now.flow().geometry(panel.array).window(panel.window.first, panel.window.last + Spot{1, 1, 1})});
  }
  return wanted;
}

}  // namespace wg::viz
