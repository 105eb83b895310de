#include "viz/model/map/plane_layout.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "viz/model/sizes.h"

namespace wg::viz {
namespace {

constexpr std::size_t kMostPanels = 4;
constexpr float kPanelGap = 26;
constexpr float kTitleHeight = 44;
constexpr float kVectorHeight = 76;
/// Cells of this size hold a short number.
constexpr double kReadablePlaneCell = 34;
/// No cell is larger while all of its array is seen.
constexpr double kLargestAtFirst = 130;
constexpr float kSideShare = 0.3F;

/// The room of a panel's title and rulers, left of its picture and above it.
struct Margins {
  int rulers = 0;
  float ruler_width = 0;
  float left = 0;
  float top = 0;
};

Margins margins_of(const MapArray& array, bool has_rulers) {
  const bool has_blocks = array.placement && !array.placement->is_flat && array.placement->grid.volume() > 1;
  const int rulers = !has_rulers || array.geometry.rank != 2 ? 0 : has_blocks ? 2 : 1;
  constexpr float kDigitWidth = 13.5F;
  const float width = kDigitWidth * static_cast<float>(std::to_string(array.geometry.size.y).size()) + size::kPad;
  return {rulers, width, rulers == 0 ? 0 : width + (rulers > 1 ? kRulerHeight + size::kGap : 0),
          kTitleHeight + kRulerHeight * static_cast<float>(rulers)};
}

PlanePanel panel_in(const MapArray& array, Rect rect, bool has_rulers) {
  const Margins margins = margins_of(array, has_rulers);
  const Rect title{rect.x, rect.y, rect.w, kTitleHeight};
  rect.cut_left(margins.left);
  rect.cut_top(margins.top);
  if (array.geometry.rank == 1) rect.h = std::min(rect.h, kVectorHeight);
  const SliceTiling tiling(array, rect.w / std::max(1.0F, rect.h));
  const WorldRect world = tiling.world();
  if (const auto most = static_cast<float>(world.w * kLargestAtFirst);
      most < rect.w && world.h * kLargestAtFirst < rect.h)
    rect = {rect.center().x - most / 2, rect.y, most, static_cast<float>(world.h * kLargestAtFirst)};
  return {.array = &array,
          .tiling = tiling,
          .title = title,
          .viewport = rect,
          .rulers = margins.rulers,
          .ruler_width = margins.ruler_width};
}

double whole_scale(const PlanePanel& panel) {
  const WorldRect world = panel.tiling.world();
  return panel.array->geometry.rank == 1 ? panel.viewport.w / world.w
                                         : std::min(panel.viewport.w / world.w, panel.viewport.h / world.h);
}

/// A table of panels whose cells are all of one size.
std::vector<PlanePanel> equal_panels(std::span<const MapArray* const> arrays, Rect area, std::size_t columns) {
  struct Track {
    float margin = 0;
    double cells = 0;
  };
  std::vector<Track> across(columns);
  std::vector<Track> down((arrays.size() + columns - 1) / columns);
  // A gap in the table comes first, so that a product's inputs stand left of its result and above it.
  const std::size_t gaps = across.size() * down.size() - arrays.size();
  const auto place_of = [&](std::size_t i) { return gaps == 1 && i < 2 && arrays.size() == 3 ? 2 - i : i + gaps; };
  const double aspect = area.w / static_cast<float>(across.size()) / (area.h / static_cast<float>(down.size()));
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const Margins margins = margins_of(*arrays[i], true);
    const WorldRect world = SliceTiling(*arrays[i], aspect).world();
    const auto widen = [](Track& track, float margin, double cells) {
      track = {std::max(track.margin, margin + kPanelGap), std::max(track.cells, cells)};
    };
    widen(across[place_of(i) % columns], margins.left, world.w);
    widen(down[place_of(i) / columns], margins.top, world.h);
  }
  const auto scale_of = [](std::span<const Track> tracks, float room) {
    Track all;
    for (const Track& track : tracks) all = {all.margin + track.margin, all.cells + track.cells};
    return std::max(1.0F, room + kPanelGap - all.margin) / all.cells;
  };
  const double scale = std::min({scale_of(across, area.w), scale_of(down, area.h), kLargestAtFirst});
  // Where cells are too small to read, a picture may as well have all the room when it is enlarged.
  const bool spreads = scale < kReadablePlaneCell || arrays.size() == 1;
  const auto stretch_of = [&](std::span<const Track> tracks, std::size_t index, float start, float room,
                              float own_margin) {
    const double each = spreads ? scale_of(tracks, room) : scale;
    const auto length = [&](const Track& track) { return track.margin + static_cast<float>(track.cells * each); };
    float used = -kPanelGap;
    for (const Track& track : tracks) used += length(track);
    start += (room - used) / 2 * (&tracks.front() == across.data() ? 1 : 0.3F);
    for (const Track& track : tracks.first(index)) start += length(track);
    const float unused = tracks[index].margin - kPanelGap - own_margin;
    return std::pair{start + unused, length(tracks[index]) - kPanelGap - unused};
  };
  std::vector<PlanePanel> panels;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const Margins margins = margins_of(*arrays[i], true);
    const auto [x, width] = stretch_of(across, place_of(i) % columns, area.x, area.w, margins.left);
    const auto [y, height] = stretch_of(down, place_of(i) / columns, area.y, area.h, margins.top);
    PlanePanel& panel = panels.emplace_back(panel_in(*arrays[i], {x, y, width, height}, true));
    if (spreads) continue;
    panel.viewport.w = std::min(panel.viewport.w, static_cast<float>(panel.tiling.world().w * scale));
    panel.viewport.h = std::min(panel.viewport.h, static_cast<float>(panel.tiling.world().h * scale));
  }
  return panels;
}

double least_scale(std::span<const PlanePanel> panels) {
  return whole_scale(*std::ranges::min_element(panels, {}, whole_scale));
}

/// The others in a column on the left, as inputs come before their output.
std::vector<PlanePanel> main_and_side(std::span<const MapArray* const> arrays, const MapArray& home, Rect area) {
  Rect side = area.cut_left(area.w * kSideShare);
  area.cut_left(kPanelGap);
  const auto vectors =
      static_cast<float>(std::ranges::count(arrays, 1, [](const MapArray* array) { return array->geometry.rank; }));
  const float vector_room = kTitleHeight + kVectorHeight + kPanelGap;
  const float matrix_room =
      (side.h + kPanelGap - vectors * vector_room) / std::max(1.0F, static_cast<float>(arrays.size()) - 1 - vectors);
  std::vector<PlanePanel> panels;
  for (const MapArray* array : arrays) {
    Rect place = array == &home ? area : side.cut_top(array->geometry.rank == 1 ? vector_room : matrix_room);
    if (array != &home) place.cut_bottom(kPanelGap);
    panels.push_back(panel_in(*array, place, array == &home));
  }
  return panels;
}

WorldRect padded(WorldRect rect, double least) {
  const double width = std::max(rect.w * 1.25, least);
  const double height = std::max(rect.h * 1.25, least);
  return {rect.center().x - width / 2, rect.center().y - height / 2, width, height};
}

/// The cells that the selected block writes, where no rule places it.
std::optional<SpotBox> used_box(const MapNow& now, const MapArray& array, std::uint32_t first, std::uint32_t end) {
  std::optional<SpotBox> box;
  for (std::uint32_t thread = first; thread < end; ++thread) {
    const ThreadStory* story = now.story({now.selected().block, thread});
    if (const CellUse* use = story != nullptr ? story->use_of(array, 0) : nullptr)
      box = box.value_or(SpotBox::of(use->spot)).joined(SpotBox::of(use->spot));
  }
  return box;
}

/// Around the first cells of some of the selected block's threads.
SpotBox threads_box(const MapNow& now, const MapArray& array, std::uint32_t first, std::uint32_t end, Spot own) {
  SpotBox box = SpotBox::of(own);
  if (!array.placement) return used_box(now, array, first, end).value_or(box).joined(box);
  for (std::uint32_t thread = first; thread < end; ++thread)
    box = box.joined(SpotBox::of(array.placement->to_array(array.placement->first_of({now.selected().block, thread}))));
  return box;
}

}  // namespace

std::optional<Spot> selected_spot(const MapNow& now, const MapArray& array) {
  if (array.placement) return array.placement->to_array(array.placement->first_of(now.selected()));
  const ThreadStory* story = now.story(now.selected());
  std::optional<Spot> spot;
  for (const CellUse& use : story != nullptr ? std::span(story->uses) : std::span<const CellUse>()) {
    if (use.array == &array && (!spot || (!now.moment().is_end && now.has_come(use.round)))) spot = use.spot;
  }
  return spot;
}

EndlessRow PlanePanel::row() const {
  return {viewport, viewport.x - camera.visible().x * camera.scale(), camera.scale(), array->geometry.size.x};
}

Rect PlanePanel::covered() const {
  return array->geometry.rank == 1 ? viewport : camera.to_screen(tiling.world()).clipped_to(viewport);
}

PlaneLayout PlaneLayout::of(const MapNow& now, Rect area) {
  const MapArray& home = *now.home();
  std::vector<const MapArray*> arrays;
  for (const MapArray& array : now.subject().arrays) arrays.push_back(&array);
  PlaneLayout layout{.arrays_left_out = arrays.size() - std::min(arrays.size(), kMostPanels)};
  while (arrays.size() > kMostPanels) arrays.erase(arrays.begin() + (arrays.front() == &home ? 1 : 0));
  layout.main = std::ranges::find(arrays, &home) - arrays.begin();
  double best = 0;
  for (std::size_t columns = 1; columns <= arrays.size(); ++columns) {
    std::vector<PlanePanel> panels = equal_panels(arrays, area, columns);
    // A product reads best with its inputs in line with the result, even if that makes it a little smaller.
    constexpr double kInLineWorth = 1.15;
    const double worth = least_scale(panels) * (arrays.size() == 3 && columns == 2 ? kInLineWorth : 1);
    if (worth < best) continue;
    best = worth;
    layout.panels = std::move(panels);
  }
  const bool is_pair = arrays.size() == 2 && arrays[0]->geometry.rank == arrays[1]->geometry.rank &&
                       now.navigator().map().focus().empty();
  if (arrays.size() > 1 && !is_pair &&
      (least_scale(layout.panels) < kReadablePlaneCell || !now.navigator().map().focus().empty()))
    layout.panels = main_and_side(arrays, home, area);
  return layout;
}

ZoomFrame PlaneLayout::zoom_frame(const MapNow& now) const {
  const PlanePanel& panel = panels[main];
  const MapArray& home = *panel.array;
  const SpotBox& extent = panel.tiling.extent();
  const Spot wanted = selected_spot(now, home).value_or(Spot{home.geometry.size.x / 2, home.geometry.size.y / 2, 0});
  const Spot own{std::clamp(wanted.x, extent.low.x, extent.high.x - 1),
                 std::clamp(wanted.y, extent.low.y, extent.high.y - 1),
                 std::clamp(wanted.z, extent.low.z, extent.high.z - 1)};
  const auto threads = static_cast<std::uint32_t>(now.begin().block.volume());
  const std::uint32_t warp = now.selected().thread - now.selected().thread % kWarpSize;
  const auto level = [&](std::uint32_t first, std::uint32_t end, double least) {
    return padded(
        panel.tiling.rect_of(threads_box(now, home, first, std::min(end, threads), own).within(extent), own.z), least);
  };
  constexpr double kCellsAroundThread = 4;
  const double side = std::min(panel.viewport.w, panel.viewport.h);
  const WorldRect cell = panel.tiling.rect_of(own);
  WorldRect block = level(0, threads, kCellsAroundThread + 2);
  // A warp is often as wide as its block, and zooming goes on all the same.
  WorldRect lanes = level(warp, warp + kWarpSize, kCellsAroundThread + 1);
  if (std::max(lanes.w, lanes.h) > std::max(block.w, block.h) / 2)
    lanes = padded(cell, std::max(std::max(block.w, block.h) / 2, kCellsAroundThread + 1));
  const double largest = std::max<double>(kBytesCellWidth, std::min<double>(kLargestCell, side / 1.5));
  const Spot size = home.geometry.size;
  return {
      .viewport = panel.viewport,
      .limits = {.world = panel.tiling.world(), .max_scale = largest},
      .levels = {panel.tiling.world(), block, lanes, padded(cell, kCellsAroundThread), padded(cell, side / largest)},
      .picture = {2, size.x, size.y, size.z},
      .selected = now.selected(),
      .launch = now.begin().launch};
}

Mouse PlaneLayout::in_main(Mouse mouse) const {
  const Rect to = panels[main].viewport;
  for (const PlanePanel& panel : panels) {
    const Rect from = panel.viewport;
    if (!mouse.position || !from.contains(mouse.held_from.value_or(*mouse.position))) continue;
    const auto moved = [&](Point point) {
      return Point{to.x + (point.x - from.x) / from.w * to.w, to.y + (point.y - from.y) / from.h * to.h};
    };
    mouse.position = moved(*mouse.position);
    if (mouse.held_from) mouse.held_from = moved(*mouse.held_from);
    break;
  }
  return mouse;
}

void PlaneLayout::look_through(const Camera& camera, const MapNow& now) {
  const PlanePanel& lead = panels[main];
  const double closer = camera.scale() / whole_scale(lead);
  for (PlanePanel& panel : panels) {
    WorldRect world = panel.tiling.world();
    if (panel.array->geometry.rank == 1) world.h = 0;
    const double whole = whole_scale(panel);
    const double scale = std::min(whole * closer, std::max(whole, camera.scale()));
    const std::optional<Spot> own = selected_spot(now, *panel.array);
    WorldPoint centre = own ? panel.tiling.rect_of(*own).center() : world.center();
    const bool is_alike = panel.array->geometry.size == lead.array->geometry.size && panel.array->placement &&
                          lead.array->placement && panel.array->placement->axes == lead.array->placement->axes &&
                          panel.array->geometry.rank == 2;
    if (is_alike || (!own && panel.array->geometry.size == lead.array->geometry.size))
      centre = camera.visible().center();
    panel.camera = Camera(panel.viewport, {.world = world});
    panel.camera.fit({centre.x - panel.viewport.w / scale / 2, centre.y, panel.viewport.w / scale, 0});
  }
  panels[main].camera = camera;
}

std::optional<BlockHandle> PlaneLayout::handle(const MapNow& now) const {
  const PlanePanel& panel = panels[main];
  const std::optional<Placement>& placement = panel.array->placement;
  const std::optional<Spot> own = selected_spot(now, *panel.array);
  if (!placement || placement->is_flat || !own) return std::nullopt;
  BlockHandle handle{.block = now.begin().block};
  handle.box = panel.tiling.rect_of(placement->block_box.moved(placement->shift_of(now.selected().block)), own->z);
  const Spot sides{handle.block.x, handle.block.y, handle.block.z};
  const Spot to_next{1, sides.x, sides.x * sides.y};
  for (std::size_t k = 0; k < 3; ++k) {
    const Spot gap = along(sides, k) > 1 ? placement->firsts[along(to_next, k)] - placement->firsts[0] : Spot{};
    const bool has_way = gap != Spot{};
    if (!has_way && along(placement->blocks(), k) == 1) continue;
    if (has_way ? gap.x != 0 : placement->axes[k] == 0)
      handle.across = k;
    else if (has_way ? gap.y != 0 : placement->axes[k] == 1)
      handle.down = k;
  }
  const Rect shown = panel.camera.to_screen(handle.box);
  handle.knob = {shown.right(), shown.bottom()};
  const bool is_seen = panel.viewport.inset(-2).contains(handle.knob) && std::max(shown.w, shown.h) >= kKnobRadius;
  return is_seen && (handle.across || handle.down) ? std::optional(handle) : std::nullopt;
}

Response respond(const PlaneLayout& layout, const MapNow& now, Point point, bool is_clicked) {
  for (const PlanePanel& panel : layout.panels) {
    if (!panel.viewport.contains(point)) continue;
    const std::optional<Spot> spot = panel.array->geometry.rank == 1
                                         ? Spot{panel.row().index_at(point.x)}
                                         : panel.tiling.spot_at(panel.camera.to_world(point));
    return spot ? now.respond(*panel.array, *spot, is_clicked) : Response{};
  }
  return {};
}

}  // namespace wg::viz
