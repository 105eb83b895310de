#include "viz/model/motion/motion_pictures.h"

#include <algorithm>

#include "core/analysis/arrays/kept_cells.h"
#include "core/analysis/motion/staging.h"
#include "core/analysis/motion/value_tree.h"
#include "viz/model/motion/race_layout.h"

namespace wg::viz {
namespace {

/// A kernel that is launched again and again is a simulation, which the whole grid shows best.
bool is_launched_often(const Recording& recording, const Launch& launch) {
  constexpr std::ptrdiff_t kMostLaunches = 8;
  return std::ranges::count_if(recording.launches(), [&](const Launch& other) {
           return other.begin.kernel == launch.begin.kernel;
         }) > kMostLaunches;
}

}  // namespace

MotionPictures motion_pictures(const Recording& recording, const Launch& launch, const LaunchSteps& steps,
                               std::uint64_t block) {
  // Enough to tell what a block does, and quick enough for every launch of a film.
  constexpr std::size_t kTouchesToTell = 200'000;
  const BlockFlow flow(steps, block, kTouchesToTell);
  const Staging staging = Staging::of(flow);
  const std::optional<ValueTree> tree = ValueTree::of(flow);
  const std::vector<const Finding*> races = races_to_show(recording.kernel_of(launch), launch);

  MotionPictures pictures;
  if (staging.uses_shared || staging.fetched.most > 1) pictures.offered.push_back(MapPicture::Tiles);
  if (tree) pictures.offered.push_back(MapPicture::Tree);
  if (staging.uses_shared && launch.begin.grid.volume() > 1) pictures.offered.push_back(MapPicture::Blocks);
  if (!races.empty()) pictures.offered.push_back(MapPicture::Race);

  const bool is_small =
      launch.begin.grid.volume() <= kMostWholeThreads / steps.block_threads() && !is_launched_often(recording, launch);
  if (!races.empty() && races.front()->severity != Severity::Advice) {
    pictures.opens_in = MapPicture::Race;
  } else if (is_small && tree && tree->kind != TreeKind::Other) {
    pictures.opens_in = MapPicture::Tree;
  } else if (is_small && (staging.hands_over || staging.shared_updates > 0 || !staging.unwritten_reads.empty())) {
    pictures.opens_in = MapPicture::Tiles;
  }
  return pictures;
}

}  // namespace wg::viz
