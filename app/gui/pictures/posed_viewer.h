// A viewer at the moment that the options of `render` name.
#pragma once

#include "app/gui/gui.h"
#include "viz/views/viewer.h"

namespace wg::app {

/// Each call throws std::runtime_error if the run has no such moment.
class PosedViewer {
 public:
  /// Both must outlive it.
  PosedViewer(const Recording& recording, const PictureOptions& options);

  [[nodiscard]] viz::Viewer& viewer() { return viewer_; }
  [[nodiscard]] viz::Navigator& navigator() { return viewer_.navigator(); }

  void pose(std::optional<viz::View> view);
  void draw(viz::Canvas& canvas) { viewer_.draw(canvas, false); }

 private:
  void show_run_finding();
  void select_thread();
  void pose_map();
  void choose_picture(const std::string& word);
  void go_to_step(std::uint32_t step);

  const PictureOptions& options_;
  viz::Viewer viewer_;
};

}  // namespace wg::app
