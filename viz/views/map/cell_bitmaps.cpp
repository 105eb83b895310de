#include "viz/views/map/cell_bitmaps.h"

#include <utility>

namespace wg::viz {
namespace {

constexpr std::uint64_t kNoWriter = UINT64_MAX;

std::uint32_t pixels_for(std::int64_t samples) {
  return static_cast<std::uint32_t>(std::min<std::int64_t>(samples, Bitmap::kMostPixels));
}

/// Calls `take(sample, spot, pixel)` for each pixel of a slice, in their order.
template <typename Take>
void for_each_pixel(const Patch& patch, std::int64_t slice, Take take) {
  const std::int64_t width = pixels_for(patch.count.x);
  const std::int64_t height = pixels_for(patch.count.y);
  for (std::int64_t y = 0; y < height; ++y) {
    const std::int64_t row = y * patch.count.y / height;
    for (std::int64_t x = 0; x < width; ++x) {
      const std::int64_t column = width == patch.count.x ? x : x * patch.count.x / width;
      take(Sample{&patch, static_cast<std::uint64_t>((slice * patch.count.y + row) * patch.count.x + column)},
           patch.first + Spot{column * patch.step.x, row * patch.step.y, slice * patch.step.z}, Spot{x, y});
    }
  }
}

}  // namespace

void CellBitmaps::begin_frame(const MapNow& now, const Theme& theme) {
  theme_ = &theme;
  const Navigator& navigator = now.navigator();
  const decltype(made_for_) wanted{now.subject().overview_revision, navigator.map().coloring(), theme.is_light,
                                   navigator.schedule() != nullptr};
  if (std::exchange(made_for_, wanted) != wanted) entries_.clear();
  if (std::exchange(steps_revision_, navigator.map().steps_revision()) != navigator.map().steps_revision()) {
    for (auto& [key, entry] : entries_) entry.shown = Entry().shown;
  }
  for (auto entry = entries_.begin(); entry != entries_.end();)
    entry = std::exchange(entry->second.is_used, false) ? std::next(entry) : entries_.erase(entry);
}

Color CellBitmaps::pixel_of(const CellInk& ink, const CellLook& look, Spot pixel) const {
  if (look.fill == CellLook::Fill::Unknown && ink.coloring() == MapColoring::Value) return {.a = 0};
  const Color color = ink.of(look);
  constexpr float kMostOpacity = 0.55F;
  if (ink.is_seen_through()) return color.faded(color == theme_->panel ? 0 : kMostOpacity * ink.height_of(look));
  if (look.mark == CellMark::None || (look.mark == CellMark::WrittenTwice && ink.array().is_read)) return color;
  // In stripes, so that colour is not the only cue.
  constexpr std::int64_t kStripe = 4;
  return color.toward(mark_color(*theme_, look.mark), (pixel.x + pixel.y) % kStripe < kStripe / 2 ? 0.7F : 0.25F);
}

void CellBitmaps::add_start(Entry& entry, const MapNow& now, const CellInk& ink, const Patch& patch,
                            std::int64_t slice) const {
  for_each_pixel(patch, slice, [&](Sample sample, Spot /*spot*/, Spot pixel) {
    const CellLook look = now.look_at_end(ink.array(), sample, false);
    entry.writers.push_back(look.facts.writer ? look.facts.writer->block : kNoWriter);
    entry.before.push_back(look.facts.writer || ink.coloring() == MapColoring::Value
                               ? pixel_of(ink, look, pixel)
                               : entry.at_end->pixels[entry.before.size()]);
  });
}

std::shared_ptr<const Bitmap> CellBitmaps::of(const MapNow& now, const CellInk& ink, const Patch& patch,
                                              std::int64_t slice) {
  const MapArray& array = ink.array();
  Entry& entry = entries_[{array.index, patch.first, patch.step, patch.count, patch.cells.states.bytes.get(), slice,
                           ink.is_seen_through()}];
  entry.is_used = true;
  if (!entry.at_end) {
    Bitmap bitmap{pixels_for(patch.count.x), pixels_for(patch.count.y)};
    const bool needs_owner = ink.coloring() != MapColoring::Value && ink.coloring() != MapColoring::Reads;
    for_each_pixel(patch, slice, [&](Sample sample, Spot spot, Spot pixel) {
      CellLook look = now.look_at_end(array, sample, true);
      if (needs_owner && !look.owner && look.facts.reads > 0) {
        if (const std::optional<PlacedThread> placed = array.thread_at(spot)) look.owner = placed->id;
      }
      bitmap.pixels.push_back(pixel_of(ink, look, pixel));
    });
    entry.at_end = std::make_shared<const Bitmap>(std::move(bitmap));
  }
  if (now.is_end() || !array.is_written) return entry.at_end;

  const std::pair<double, bool> moment{now.time_ns().value_or(now.moment().round), now.time_ns().has_value()};
  if (std::exchange(entry.shown, moment) == moment) return entry.under_way;
  if (entry.before.empty()) add_start(entry, now, ink, patch, slice);
  Bitmap bitmap = *entry.at_end;
  std::uint64_t last_block = kNoWriter;
  bool is_ahead = true;
  std::size_t index = 0;
  for_each_pixel(patch, slice, [&](Sample /*sample*/, Spot spot, Spot pixel) {
    const std::size_t at = index++;
    if (const std::uint64_t block = entry.writers[at]; std::exchange(last_block, block) != block)
      is_ahead = block == kNoWriter ||
                 (moment.second ? now.end_of(block) > moment.first : now.threads()->steps().has_block(block));
    if (!is_ahead) return;
    bitmap.pixels[at] =
        moment.second || last_block == kNoWriter ? entry.before[at] : pixel_of(ink, now.look(array, spot), pixel);
  });
  entry.under_way = std::make_shared<const Bitmap>(std::move(bitmap));
  return entry.under_way;
}

}  // namespace wg::viz
