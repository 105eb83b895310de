#include "viz/model/motion/tiles_layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "viz/model/motion/motion_words.h"

namespace wg::viz {
namespace {

/// Of the columns on either side of the tiles, for the caption and the register.
constexpr float kSideWidth = 230;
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
    // A margin would shift the rows of a vector that wraps against those of its tile.
    const bool is_tight = axis == &Spot::z || (geometry.rank == 1 && size.*axis > kWarpSize);
    const std::int64_t margin = is_tight ? 0 : std::clamp<std::int64_t>(size.*axis / 8, 2, 4);
    size.*axis = is_whole ? most.*axis : std::min(size.*axis + 2 * margin, most.*axis);
  }
  const Touch* own =
      nearest_touch(now, thread, [&](const Touch& touch) { return now.flow().slot_of(touch).array == array; });
  const SpotBox focus = now.visit(array) != nullptr ? now.visit(array)->box : SpotBox{};
  CellPanel panel = CellPanel::of(now, array, size, focus, own != nullptr ? now.flow().slot_of(*own).spot : focus.low);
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
      const std::size_t least = now.staging().uses_shared ? 0 : 1;
      while (above_ > least && !now.staging().arrays[layout.panels[above_ - 1].array].is_read) --above_;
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
    place_sm(area, inner, metrics);
    area.y = layout.sm.bottom();
    if (above_ < outer_) {
      area.y += kRibbonRoom / 2 + stretch;
      area.y += shelve(panels.subspan(above_, outer_ - above_), area, outer, metrics);
    }
    return std::isfinite(area.y) ? area.y - top : std::numeric_limits<float>::infinity();
  }

  void place_sm(Rect area, CellScale inner, const ScreenMetrics& metrics) {
    constexpr float kLeastSide = 4 * size::kTextRow + size::kPad;
    const std::span<CellPanel> tiles = std::span(layout.panels).subspan(outer_);
    const Rect inside = area.inset(size::kPad, size::kTight);
    Rect wide = inside;
    register_room = wide.cut_right(has_register_ ? kSideWidth : 0);
    const auto height_in = [&](Rect room) {
      const float height = shelve(tiles, room, inner, metrics);
      return std::pair{height, tiles.empty() ? 0 : tiles.front().pitch.x};
    };
    const Rect between = inside.inset(kSideWidth, 0);
    const auto beside = height_in(between);
    layout.is_caption_beside = height_in(wide) == beside;
    const float height = height_in(layout.is_caption_beside ? between : wide).first;
    register_room.h = std::max(height, has_register_ || layout.is_caption_beside ? kLeastSide : 0);
    // A register is one thread's, and so no part of the block's shared memory.
    layout.sm = {area.x, area.y, has_register_ ? register_room.x - area.x : area.w,
                 register_room.h + size::kPad + (layout.is_caption_beside ? size::kTight : size::kTextRow)};
    layout.sm_caption = layout.is_caption_beside
                            ? layout.sm.inset(size::kPad, size::kGap).cut_left(kSideWidth - size::kGap)
                            : layout.sm.inset(size::kPad, size::kTight).cut_bottom(size::kTextRow);
  }

  bool has_register_;
  /// How many panels are above the SM, and how many are outside it.
  std::size_t above_ = 0;
  std::size_t outer_ = 0;
};

/// Where a ribbon meets some cells: on the row that faces its other end, and a little towards that.
Point ribbon_end(const std::set<const PanelCell*>& cells, Point other, float shift) {
  const auto top_of = [](const PanelCell* cell) { return cell->rect.y; };
  const bool faces_down = top_of(*cells.begin()) < other.y;
  const float top = top_of(faces_down ? std::ranges::max(cells, {}, top_of) : std::ranges::min(cells, {}, top_of));
  std::vector<Rect> row;
  for (const PanelCell* cell : cells) {
    if (cell->rect.y == top) row.push_back(cell->rect);
  }
  const float width = row.back().right() - row.front().x;
  const float middle = row.front().x + width / 2;
  const float x = middle + std::clamp((other.x - middle) / 4 + shift, -width / 4, width / 4);
  const Rect cell = std::ranges::min(row, {}, [&](Rect each) { return std::abs(each.center().x - x); });
  return {std::clamp(x, cell.x, cell.right()), faces_down ? cell.bottom() : cell.y};
}

Rect bounds_of(const std::set<const PanelCell*>& cells) {
  Rect all = (*cells.begin())->rect;
  for (const PanelCell* cell : cells) {
    const Point corner{std::min(all.x, cell->rect.x), std::min(all.y, cell->rect.y)};
    all = {corner.x, corner.y, std::max(all.right(), cell->rect.right()) - corner.x,
           std::max(all.bottom(), cell->rect.bottom()) - corner.y};
  }
  return all;
}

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
      const bool is_shared = flow_.array(slot.array).space == Space::Shared;
      if (!is_shared) mark(flow_.touches()[slot.writes.front()], &PanelCell::is_lit);
      const Touch* write = is_shared ? last_fill(flow_, slot, now_.ended()) : flow_.last_write(slot, now_.ended());
      if (write != nullptr) join(*write);
    }
    for (const CellPanel& panel : layout_.panels) {
      const ArrayVisit* visit = now_.visit(panel.array);
      if (panel.space == Space::Shared || visit == nullptr || now_.staging().arrays[panel.array].is_staged) continue;
      for (const Touch& touch : flow_.touches().subspan(visit->first_touch, visit->end_touch - visit->first_touch)) {
        if (touch.slot != kNoIndex && flow_.slot_of(touch).array == panel.array) mark(touch, &PanelCell::is_lit);
      }
    }
    for (const auto& [way, ends] : ways_) {
      const auto& [from, to] = ends;
      if (from.empty() || to.empty()) continue;
      const Space space = flow_.array(way.second).space;
      const Rect source = bounds_of(from);
      const Rect target = bounds_of(to);
      const float width = std::clamp(std::min(source.w, target.w) / 10, size::kTight, 16.0F);
      // The way there and the way back lie side by side.
      const float apart = ways_.contains({way.second, way.first}) ? 3 * width : 0;
      const float shift = space == Space::Shared ? -apart : apart;
      layout_.ribbons.push_back(
          {ribbon_end(from, target.center(), shift), ribbon_end(to, source.center(), shift), width, space});
    }
  }

  void mark_thread() const {
    for (const std::uint32_t index : flow_.touches_of(thread_)) {
      const Touch& touch = flow_.touches()[index];
      if (touch.slot == kNoIndex) continue;
      const Slot& slot = flow_.slot_of(touch);
      if (PanelCell* cell = index >= now_.begun() && index < now_.ended() ? cell_of(touch) : nullptr) {
        cell->is_current = true;
        cell->is_read_early = cell->is_read_early || (flow_.is_shared(touch) && flow_.is_out_of_order(touch));
        if (cell->is_read_early && !cell->label.empty()) cell->label = brief_number(slot.type, touch.bits);
      }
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
      if (const PanelCell* cell = cell_of(read)) from.insert(cell);
      if (const PanelCell* cell = cell_of(write)) to.insert(cell);
      mark(flow_.is_shared(write) ? read : write, &PanelCell::is_framed);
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
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::array<std::set<const PanelCell*>, 2>> ways_;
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
  // A sum that is divided or scaled on its way out is not what the cell holds.
  const bool is_stored = output != nullptr && (!accumulator || std::ranges::count(accumulator->changes, output->bits,
                                                                                  &Accumulator::Change::bits) > 0);
  if (const PanelCell* cell = is_stored ? marker.cell_of(*output) : nullptr) held.output = cell->rect;
  const StepMoment moment = now.moment();
  if (accumulator) {
    const Variable& variable = flow.steps().twin()->variables[accumulator->variable];
    held.name = variable.name;
    for (const Accumulator::Change& change : accumulator->changes) {
      if (change.round < moment.round + (has_arrived(moment) ? 1 : 0))
        held.value = brief_number(type_of(variable), change.bits);
    }
  } else if (output->round <= moment.round) {
    held.value = brief_number(flow.slot_of(*output).type, output->bits);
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
    wanted.push_back({*array, now.flow().geometry(panel.array).window(panel.window.low, panel.window.high)});
  }
  return wanted;
}

}  // namespace wg::viz
