#include "viz/model/map/map_cursor.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "core/analysis/arrays/kept_cells.h"
#include "core/analysis/steps/launch_steps.h"
#include "core/explain/working/workings.h"
#include "core/source/constants.h"
#include "viz/model/map/block_drag.h"
#include "viz/model/map/map_subject.h"
#include "viz/model/motion/motion_pictures.h"
#include "viz/model/navigation/navigator_parts.h"
#include "viz/model/playback/poses.h"

namespace wg::viz {
namespace {

/// A launch of up to this many threads plays line by line.
constexpr std::uint64_t kMostThreadsByLines = 256;
constexpr std::uint32_t kUsualThread = 7;
constexpr double kZoomSeconds = 0.7;
/// A step rests just short of the next round.
constexpr double kRoundRest = 0.999;

/// The selected one, and as many of its neighbours as make up a whole launch's worth of threads.
std::vector<std::uint64_t> blocks_around(const std::map<std::uint64_t, BlockTrace>& known, std::uint64_t selected,
                                         std::uint64_t block_threads) {
  const auto keys = std::views::keys(known);
  std::vector<std::uint64_t> blocks(keys.begin(), keys.end());
  const std::size_t most = kMostWholeThreads / block_threads;
  if (blocks.size() <= most) return blocks;
  const auto place = static_cast<std::size_t>(std::ranges::lower_bound(blocks, selected) - blocks.begin());
  const auto first = static_cast<std::ptrdiff_t>(std::min(place - std::min(place, most / 2), blocks.size() - most));
  return {blocks.begin() + first, blocks.begin() + first + static_cast<std::ptrdiff_t>(most)};
}

}  // namespace

void MapCursor::on(action::ChoosePicture action, NavigatorParts& /*parts*/) {
  const bool was_by_lines = is_by_lines();
  chosen_picture_ = action.picture;
  is_stepping_ = was_by_lines && share_ < 1;
  if (!was_by_lines) share_ = 1;
}

void MapCursor::on(action::ChooseColoring action, NavigatorParts& /*parts*/) { coloring_ = action.coloring; }

void MapCursor::on(action::GoToRound action, NavigatorParts& parts) {
  step_to(action.round);
  parts.playhead.pause();
}

void MapCursor::on(action::ZoomMap action, NavigatorParts& parts) {
  zoom_ = action;
  ++zooms_;
  zoom_seconds_ = action.level || parts.playhead.is_calm() ? 0 : kZoomSeconds;
}

void MapCursor::advance_zoom(double seconds) { zoom_seconds_ = std::max(0.0, zoom_seconds_ - seconds); }

void MapCursor::on(const action::FocusArray& action, NavigatorParts& /*parts*/) {
  focus_ = action.name;
  pictured_ = {};
}

void MapCursor::on(action::WantCells action, NavigatorParts& parts) {
  if (parts.has_shape()) parts.control.want_cells(*parts.launch(), action.array, action.window, action.may_rerun);
}

void MapCursor::on(action::DropBlockCorner action, NavigatorParts& parts) {
  if (!parts.has_shape() || !subject_) return;
  const Sizing& sizing = parts.trials.sizing();
  if (const Constant* constant = sizing.block_constant(); constant != nullptr && parts.control.live()) {
    parts.control.want_constant({.value = value_for_block(*constant, sizing.own().begin.block, action.block)});
  } else {
    const std::optional<Dim3> grid = grid_on_data(subject_->home(focus_), parts.launch()->begin.block, action.block);
    parts.trials.on(action::Resize{.block = action.block, .grid = grid, .grid_follows = !grid}, parts);
  }
}

void MapCursor::start_launch() {
  workings_.reset();
  steps_.reset();
  subject_.reset();
  ++steps_revision_;
  set_share(1);
}

void MapCursor::follow(NavigatorParts& parts) {
  const LaunchBegin& begin = parts.launch()->begin;
  is_small_ = begin.grid.volume() <= kMostThreadsByLines / begin.block.volume();
  follow_subject(parts);
  follow_steps(parts);
  choose_pictures(parts);
  // Launches that only flit past are not worth the engine's time.
  if (!parts.playhead.playing() || share_ < 1) ask_for_steps(parts);
}

void MapCursor::follow_subject(NavigatorParts& parts) {
  const Launch& launch = *parts.launch();
  const bool can_keep = !std::exchange(has_new_marks_, false) && subject_;
  if (can_keep && subject_->is_current(*parts.recording, launch)) return;
  std::optional<MapSubject> sharper = can_keep ? subject_->with_new_detail(*parts.recording, launch) : std::nullopt;
  MapSubject subject = sharper ? std::move(*sharper) : MapSubject::of(*parts.recording, launch, wrong_);
  subject.revision = ++steps_revision_;
  if (!sharper) subject.overview_revision = subject.revision;
  subject_ = std::make_shared<const MapSubject>(std::move(subject));
  if (launch.traces.empty()) return;
  const ThreadId usual{most_telling_block(parts.kernel(), launch),
                       std::min<std::uint32_t>(kUsualThread, launch.begin.block.volume() - 1)};
  if (const std::optional<ThreadId> thread = subject_->telling_thread(usual)) parts.selector.suggest(*thread, parts);
}

void MapCursor::ask_for_steps(NavigatorParts& parts) {
  const Launch& launch = *parts.launch();
  const std::uint64_t blocks = launch.begin.grid.volume();
  const std::uint64_t threads = launch.begin.block.volume();
  const std::uint64_t block = parts.selection().block;
  if (launch.steps.blocks.contains(block)) return;
  const bool is_whole = blocks <= kMostWholeThreads / threads;
  std::vector<std::uint64_t> wanted(is_whole ? blocks : 1);
  std::iota(wanted.begin(), wanted.end(), is_whole ? 0 : block);
  parts.control.want_steps(launch, wanted, parts.selector.is_block_chosen());
}

void MapCursor::follow_steps(const NavigatorParts& parts) {
  const Launch& launch = *parts.launch();
  const std::uint64_t block = parts.selection().block;
  const bool from_twin = launch.steps.blocks.contains(block);
  const auto& known = from_twin ? launch.steps.blocks : launch.traces;
  if (!known.contains(block)) {
    if (steps_) ++steps_revision_;
    workings_.reset();
    steps_.reset();
    return;
  }
  std::vector<std::uint64_t> blocks = blocks_around(known, block, launch.begin.block.volume());
  if (steps_ && (steps_->twin() != nullptr) == from_twin && steps_->has_block(block) &&
      steps_->blocks().size() == blocks.size()) {
    return;
  }
  workings_.reset();
  steps_ = std::make_shared<const LaunchSteps>(*parts.recording, launch, std::move(blocks), from_twin);
  if (steps_->rounds().empty()) steps_.reset();
  workings_ = steps_ ? std::make_shared<const Workings>(*parts.recording, launch, *steps_) : nullptr;
  ++steps_revision_;
}

void MapCursor::choose_pictures(const NavigatorParts& parts) {
  const Launch& launch = *parts.launch();
  const std::array<std::uint64_t, 4> now{steps_revision_, parts.selection().block, launch.findings.size(),
                                         launch.cells.size()};
  if (std::exchange(pictured_, now) == now) return;
  pictures_ = {MapPicture::Grid};
  usual_picture_ = MapPicture::Grid;
  if (const MapArray* home = subject_->home(focus_); home != nullptr && home->geometry.rank == 3)
    pictures_.push_back(MapPicture::Cube);
  if (steps_ == nullptr) return;
  const MotionPictures motion = motion_pictures(*parts.recording, launch, *steps_, parts.selection().block);
  pictures_.insert(pictures_.end(), motion.offered.begin(), motion.offered.end());
  usual_picture_ = motion.opens_in.value_or(MapPicture::Grid);
  if (steps_->twin() != nullptr) pictures_.push_back(MapPicture::Table);
}

MapPicture MapCursor::picture() const {
  return chosen_picture_ && std::ranges::count(pictures_, *chosen_picture_) > 0 ? *chosen_picture_ : usual_picture_;
}

bool MapCursor::plays_lines() const {
  return is_small_ || (picture() != MapPicture::Grid && picture() != MapPicture::Cube);
}

StepMoment MapCursor::moment() const {
  if (steps_ == nullptr) return {};
  const auto rounds = static_cast<std::uint32_t>(steps_->rounds().size());
  if (!is_by_lines() || share_ >= 1) return {.round = rounds - 1};
  const double place = share_ * rounds;
  const std::uint32_t round = std::min(static_cast<std::uint32_t>(place), rounds - 1);
  return {.round = round,
          .phase = static_cast<float>(std::min(1.0, (place - round) / (2 * kRoundRest - 1))),
          .is_end = false};
}

void MapCursor::set_share(double share) {
  share_ = std::clamp(share, 0.0, 1.0);
  is_stepping_ = false;
}

void MapCursor::set_share_of_lines(double share) {
  set_share(share);
  is_stepping_ = share_ < 1;
}

void MapCursor::step_to(std::optional<std::uint32_t> round) {
  if (!round || steps_ == nullptr || *round >= steps_->rounds().size()) return set_share(1);
  share_ = (*round + kRoundRest) / static_cast<double>(steps_->rounds().size());
  is_stepping_ = true;
}

}  // namespace wg::viz
