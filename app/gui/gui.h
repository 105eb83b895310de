// What the command line needs from the window.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "app/gui/offscreen/offscreen.h"
#include "app/session/session.h"
#include "app/slides/clip.h"
#include "core/lesson/lesson.h"
#include "viz/model/navigation/actions.h"
#include "viz/model/panels/drawer_state.h"

namespace wg::app {

inline constexpr const char* kDisplayLost = "The window has closed, because the connection to the display was lost";

/// Ends a sentence such as "The page will hold".
inline constexpr const char* kPageContents =
    "the program's source, output and data. Anyone who gets a copy can read them.";

/// Shows the window until it is closed. With no inputs it opens the transpose example: live if there is a GPU or the
/// CPU engine is asked for, else its recording. `data_folder` holds examples/, recordings/ and fonts/. Returns how the
/// last run ended, if it did. One with a finding of severity error has crashed, ended or not.
std::optional<RunEnd> run_window(SessionOptions options, const std::filesystem::path& data_folder);

struct PictureOptions {
  std::uint32_t launch = 1;
  /// Else the launch's first error is drawn, or failing that the GPU view.
  std::optional<viz::View> view;
  /// Else a traced block is chosen.
  std::optional<Dim3> block;
  /// In that block. Else the view chooses.
  std::optional<Dim3> thread;
  /// A link, as in a page's address, in place of all that names a moment here. Empty for none.
  std::string link;
  /// One of that view's pictures, by its word.
  std::optional<viz::View> picture_view;
  std::string picture;
  /// These three are for the Map, which otherwise chooses. `step` counts the thread's lines from 1. An animation's zoom
  /// is its clip's.
  std::optional<viz::MapColoring> coloring;
  std::optional<std::uint32_t> step;
  std::optional<double> zoom;
  /// Else the drawer is closed.
  std::optional<viz::DrawerPage> drawer;
  /// Without the panels around it.
  bool is_alone = false;
  bool is_light = false;
  int width = kSlideWidth;
  int height = kSlideWidth * 9 / 16;
  /// For a PNG: the cursor, as a share of the view's timeline. Else a telling moment is chosen.
  std::optional<double> at;
  /// For an animation, which plays the clip of `view` and then that of each of these.
  std::vector<viz::View> later_views;
  Clip clip;
  /// 0 for the format's own.
  int frames_per_second = 0;

  [[nodiscard]] bool names_moment() const { return launch != 1 || view || block || thread || at || !link.empty(); }
  [[nodiscard]] bool draws(viz::View wanted) const {
    return view == wanted || std::ranges::count(later_views, wanted) > 0;
  }
};

/// Draws the window as it would show the launch, with no display, and writes it as a PNG.
void render_png(const Recording& recording, const PictureOptions& options, const std::filesystem::path& data_folder,
                const std::filesystem::path& output);
/// The step that the link names, else the cover. The lesson has passed check_lesson().
void render_png(const LessonBundle& lesson, const PictureOptions& options, const std::filesystem::path& data_folder,
                const std::filesystem::path& output);
/// A launch in motion, as a GIF or an MP4 by the name's extension. Throws Cancelled once a stop is requested.
void render_animation(const Recording& recording, const PictureOptions& options,
                      const std::filesystem::path& data_folder, const std::filesystem::path& output,
                      const std::stop_token& stop);

/// For `doctor`: the renderer and version that windows get. Throws GraphicsError.
[[nodiscard]] std::string describe_window_graphics();

}  // namespace wg::app
