#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/gui/gui.h"
#include "app/gui/offscreen/offscreen.h"
#include "app/session/profiles.h"
#include "app/slides/film.h"
#include "app/slides/playback.h"
#include "core/analysis/steps/launch_steps.h"
#include "core/system/process.h"
#include "viz/views/viewer.h"

namespace wg::app {
namespace {

/// The window as it would show one launch, with no display.
class OffscreenViewer {
 public:
  OffscreenViewer(const Recording& recording, const PictureOptions& options, const std::filesystem::path& data_folder)
      : options_(options),
        offscreen_(options.width, options.height),
        canvas_(data_folder / "fonts"),
        viewer_(recording, false) {
    if (options.launch < 1 || options.launch > recording.launches().size()) {
      throw std::runtime_error(
          fmt::format("there is no launch {}: the program made {}", options.launch, recording.launches().size()));
    }
    viewer_.set_profiles(profile_devices());
    if (options.drawer) viewer_.set_drawer({.is_open = true, .page = *options.drawer});
    navigator().apply(viz::action::SelectLaunch{options.launch});
    if (options.block)
      navigator().apply(viz::action::SelectBlock{navigator().launch()->begin.grid.index_of(*options.block)});
  }

  [[nodiscard]] viz::Navigator& navigator() { return viewer_.navigator(); }

  void pose(std::optional<viz::View> view) {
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
    if (view == viz::View::Map) pose_map();
    if (view == viz::View::Speed && !options_.speed_picture.empty())
      viewer_.page(viz::View::Speed).take_setting("picture", options_.speed_picture);
    if (options_.at) navigator().apply(viz::action::Seek{*options_.at * navigator().duration()});
    // Scroll bars and plots take their size from the frame before.
    draw();
  }

  [[nodiscard]] Image shoot() {
    draw();
    return offscreen_.read();
  }

 private:
  void show_run_finding() {
    const std::vector<Finding>& all = navigator().findings().all();
    if (const auto first = std::ranges::find(all, 0U, &Finding::launch); first != all.end())
      navigator().apply(viz::action::ShowFinding{first - all.begin()});
  }

  void select_thread() {
    if (!options_.thread) return;
    const auto thread = static_cast<std::uint32_t>(navigator().launch()->begin.block.index_of(*options_.thread));
    navigator().apply(viz::action::SelectThread{thread / kWarpSize, thread % kWarpSize});
  }

  void pose_map() {
    if (options_.map_picture) choose_picture(*options_.map_picture);
    if (options_.coloring) navigator().apply(viz::action::ChooseColoring{*options_.coloring});
    if (options_.step) go_to_step(*options_.step);
    if (options_.zoom) navigator().apply(viz::action::ZoomMap{.level = options_.zoom});
  }

  void choose_picture(viz::MapPicture picture) {
    const auto word_of = [](viz::MapPicture one) { return viz::kMapPictureWords[static_cast<std::size_t>(one)]; };
    const std::span<const viz::MapPicture> suitable = navigator().map().pictures();
    if (std::ranges::count(suitable, picture) == 0) {
      std::vector<const char*> words(suitable.size());
      std::ranges::transform(suitable, words.begin(), word_of);
      throw std::runtime_error(fmt::format("The picture {} does not suit launch {}. It has: {}.", word_of(picture),
                                           options_.launch, fmt::join(words, ", ")));
    }
    navigator().apply(viz::action::ChoosePicture{picture});
  }

  void go_to_step(std::uint32_t step) {
    const LaunchSteps* steps = navigator().map().steps();
    if (steps == nullptr)
      throw std::runtime_error(fmt::format("Launch {} has no steps of this block.", options_.launch));
    const std::span<const LineStep> own = steps->of(navigator().selection().thread_id());
    if (step > own.size())
      throw std::runtime_error(fmt::format("There is no step {}: the thread has {}.", step, own.size()));
    navigator().apply(viz::action::GoToRound{own[step - 1].round});
  }

  void draw() {
    offscreen_.prepare_frame(1);
    canvas_.begin_frame();
    viewer_.draw(canvas_, false);
    canvas_.end_frame();
  }

  const PictureOptions& options_;
  Offscreen offscreen_;
  viz::Canvas canvas_;
  viz::Viewer viewer_;
};

}  // namespace

void render_png(const Recording& recording, const PictureOptions& options, const std::filesystem::path& data_folder,
                const std::filesystem::path& output) {
  OffscreenViewer viewer(recording, options, data_folder);
  viewer.pose(options.view);
  write_png(viewer.shoot(), output);
}

void render_animation(const Recording& recording, const PictureOptions& options,
                      const std::filesystem::path& data_folder, const std::filesystem::path& output,
                      const std::stop_token& stop) {
  OffscreenViewer viewer(recording, options, data_folder);
  Film film(output, {.frames_per_second = options.frames_per_second});
  const auto play = [&](std::optional<viz::View> view) {
    viewer.pose(view);
    Playback playback(viewer.navigator(), options.clip, film.frames_per_second());
    while (!playback.is_over() && !film.is_over()) {
      if (stop.stop_requested()) throw Cancelled();
      playback.step(viewer.navigator());
      film.add(viewer.shoot());
    }
  };
  play(options.view);
  for (const viz::View view : options.later_views) play(view);
  film.close();
  film.wait();
}

}  // namespace wg::app
