#include "app/gui/pictures/posed_viewer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/session/profiles.h"
#include "core/analysis/races/moments.h"
#include "core/analysis/steps/launch_steps.h"
#include "viz/views/lessons/lesson_look.h"

namespace wg::app {

PosedViewer::PosedViewer(const Recording& recording, const PictureOptions& options)
    : options_(options), viewer_(recording, false) {
  if (options.launch < 1 || options.launch > recording.launches().size()) {
    throw std::runtime_error(
        fmt::format("there is no launch {}: the program made {}", options.launch, recording.launches().size()));
  }
  viewer_.set_profiles(profile_devices());
  viewer_.set_alone(options.is_alone);
  if (options.drawer) viewer_.set_drawer({.is_open = true, .page = *options.drawer});
  navigator().apply(viz::action::SelectLaunch{options.launch});
  if (options.block)
    navigator().apply(viz::action::SelectBlock{navigator().launch()->begin.grid.index_of(*options.block)});
}

void PosedViewer::pose(std::optional<viz::View> view) {
  if (!options_.link.empty()) return viz::follow_link(viewer_, options_.link);
  // A view poses for the selected warp, and may then select another lane.
  select_thread();
  const Finding* error = first_error(navigator().recording());
  if (!view && !options_.block && !options_.thread && error != nullptr && error->launch == 0)
    view = viz::View::Timeline;
  navigator().apply(viz::action::Pose{view.value_or(viz::View::Gpu)});
  if (!options_.block && !options_.thread && view.value_or(viz::View::Block) == viz::View::Block &&
      first_error(*navigator().launch()) != nullptr)
    navigator().apply(viz::action::ShowFinding{0});
  if (view == viz::View::Timeline && !options_.at) show_run_finding();
  select_thread();
  if (view == viz::View::Map) {
    pose_map();
  } else if (view && view == options_.picture_view) {
    viewer_.page(*view).take_setting("picture", options_.picture);
  }
  if (options_.at) navigator().apply(viz::action::Seek{*options_.at * navigator().duration()});
}

void PosedViewer::show_run_finding() {
  const std::vector<Finding>& all = navigator().findings().all();
  if (const auto first = std::ranges::find(all, 0U, &Finding::launch); first != all.end())
    navigator().apply(viz::action::ShowFinding{first - all.begin()});
}

void PosedViewer::select_thread() {
  if (!options_.thread) return;
  const auto thread = static_cast<std::uint32_t>(navigator().launch()->begin.block.index_of(*options_.thread));
  navigator().apply(viz::action::SelectThread{thread / kWarpSize, thread % kWarpSize});
}

void PosedViewer::pose_map() {
  if (options_.picture_view == viz::View::Map) choose_picture(options_.picture);
  if (options_.coloring) navigator().apply(viz::action::ChooseColoring{*options_.coloring});
  if (options_.step) go_to_step(*options_.step);
  if (options_.zoom) navigator().apply(viz::action::ZoomMap{.level = options_.zoom});
}

void PosedViewer::choose_picture(const std::string& word) {
  std::vector<const char*> words;
  for (const viz::MapPicture picture : navigator().map().pictures()) {
    words.push_back(viz::kMapPictureWords[static_cast<std::size_t>(picture)]);
    if (words.back() == word) return navigator().apply(viz::action::ChoosePicture{picture});
  }
  throw std::runtime_error(fmt::format("The picture {} does not suit launch {}. It has: {}.", word, options_.launch,
                                       fmt::join(words, ", ")));
}

void PosedViewer::go_to_step(std::uint32_t step) {
  const LaunchSteps* steps = navigator().map().steps();
  if (steps == nullptr) throw std::runtime_error(fmt::format("Launch {} has no steps of this block.", options_.launch));
  const std::span<const LineStep> own = steps->of(navigator().selection().thread_id());
  if (step > own.size())
    throw std::runtime_error(fmt::format("There is no step {}: the thread has {}.", step, own.size()));
  navigator().apply(viz::action::GoToRound{own[step - 1].round});
}

}  // namespace wg::app
