// Pictures and films with no display.
#include "app/gui/gui.h"
#include "app/gui/pictures/posed_viewer.h"
#include "app/gui/pictures/studio.h"
#include "app/session/profiles.h"
#include "app/slides/film.h"
#include "app/slides/playback.h"
#include "core/lesson/link.h"
#include "core/system/process.h"
#include "viz/views/lessons/lesson_player.h"

namespace wg::app {

void render_png(const Recording& recording, const PictureOptions& options, const std::filesystem::path& data_folder,
                const std::filesystem::path& output) {
  Studio studio(options.width, options.height, data_folder, options.is_light);
  PosedViewer viewer(recording, options);
  viewer.pose(options.view);
  write_png(studio.shoot_new([&](viz::Canvas& canvas) { viewer.draw(canvas); }), output);
}

void render_png(const LessonBundle& lesson, const PictureOptions& options, const std::filesystem::path& data_folder,
                const std::filesystem::path& output) {
  Studio studio(options.width, options.height, data_folder, options.is_light);
  viz::LessonPlayer player(lesson, profile_devices());
  player.set_presenting({.is_calm = true, .is_alone = options.is_alone});
  player.show(options.link.empty() ? lesson.lesson.cover - 1 : step_of_link(options.link, lesson.lesson), false);
  write_png(studio.shoot_new([&](viz::Canvas& canvas) { player.draw(canvas, false); }), output);
}

void render_animation(const Recording& recording, const PictureOptions& options,
                      const std::filesystem::path& data_folder, const std::filesystem::path& output,
                      const std::stop_token& stop) {
  Studio studio(options.width, options.height, data_folder, options.is_light);
  PosedViewer viewer(recording, options);
  const Studio::Drawing draw = [&](viz::Canvas& canvas) { viewer.draw(canvas); };
  Film film(output, {.frames_per_second = options.frames_per_second});
  const auto play = [&](std::optional<viz::View> view) {
    viewer.pose(view);
    studio.rehearse(draw);
    Playback playback(viewer.navigator(), options.clip, film.frames_per_second());
    while (!playback.is_over() && !film.is_over()) {
      if (stop.stop_requested()) throw Cancelled();
      playback.step(viewer.navigator());
      film.add(studio.shoot(draw));
    }
  };
  play(options.view);
  for (const viz::View view : options.later_views) play(view);
  film.close();
  film.wait();
}

}  // namespace wg::app
