// The part of the Navigator that owns the Map's picture and its moment.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "viz/model/map/map_picture.h"
#include "viz/model/map/wrong_cells.h"
#include "viz/model/navigation/actions.h"

namespace wg {
class LaunchSteps;
class Workings;
}  // namespace wg

namespace wg::viz {

struct NavigatorParts;
struct MapSubject;

/// A moment among the rounds of LaunchSteps.
struct StepMoment {
  /// This round and all before it have run.
  std::uint32_t round = 0;
  /// How far this round's motion has played, from 0 to 1.
  float phase = 1;
  /// The launch is shown as a whole, so no line is the current one. `round` is then the last.
  bool is_end = true;
};

class MapCursor {
 public:
  void on(action::ChoosePicture action, NavigatorParts& parts);
  void on(action::ChooseColoring action, NavigatorParts& parts);
  void on(action::GoToRound action, NavigatorParts& parts);
  void on(action::ZoomMap action, NavigatorParts& parts);
  void on(action::WantCells action, NavigatorParts& parts);
  void on(action::DropBlockCorner action, NavigatorParts& parts);
  void on(const action::FocusArray& action, NavigatorParts& parts);

  /// While the Map is shown: catches up with the recording and the selection, and asks for what is missing.
  void follow(NavigatorParts& parts);
  void start_launch();
  /// They show from the next follow() on.
  void set_wrong_cells(WrongCells wrong) {
    wrong_ = std::move(wrong);
    has_new_marks_ = true;
  }

  /// Of the selected block and some others: all, in a small launch. Null while the selected block has neither steps nor
  /// a trace, and until the Map has been shown.
  [[nodiscard]] const LaunchSteps* steps() const { return steps_.get(); }
  /// Of those steps, and null when they are.
  [[nodiscard]] const Workings* workings() const { return workings_.get(); }
  /// Changes whenever steps() does, so that what is worked out from them can be kept.
  [[nodiscard]] std::uint64_t steps_revision() const { return steps_revision_; }
  [[nodiscard]] StepMoment moment() const;
  /// Null until the Map has been shown.
  [[nodiscard]] const MapSubject* subject() const { return subject_.get(); }

  [[nodiscard]] MapPicture picture() const;
  /// Those that suit the launch.
  [[nodiscard]] std::span<const MapPicture> pictures() const { return pictures_; }
  [[nodiscard]] MapColoring coloring() const { return coloring_; }
  /// What was last asked of the camera, and how many such requests there have been.
  [[nodiscard]] action::ZoomMap zoom() const { return zoom_; }
  [[nodiscard]] std::uint64_t zooms() const { return zooms_; }
  /// How long the camera still takes to get there. It must be drawn until this is 0.
  [[nodiscard]] double zoom_seconds() const { return zoom_seconds_; }
  void advance_zoom(double seconds);
  /// Empty where the user has not chosen the large array.
  [[nodiscard]] const std::string& focus() const { return focus_; }

  /// From 0 to 1: of the rounds if is_by_lines(), and else of the launch's schedule.
  [[nodiscard]] double share() const { return share_; }
  [[nodiscard]] bool is_by_lines() const { return steps_ != nullptr && (is_stepping_ || plays_lines()); }
  /// Whether the picture is one that plays line by line, and not block by block.
  [[nodiscard]] bool plays_lines() const;
  /// Ends any stepping.
  void set_share(double share);
  void set_share_of_lines(double share);
  /// In a lesson, playing starts over and does not go on to another kernel.
  void set_loops(bool loops) { loops_ = loops; }
  [[nodiscard]] bool loops() const { return loops_; }
  void step_to(std::optional<std::uint32_t> round);

 private:
  void follow_steps(const NavigatorParts& parts);
  void follow_subject(NavigatorParts& parts);
  void choose_pictures(const NavigatorParts& parts);
  void ask_for_steps(NavigatorParts& parts);

  std::shared_ptr<const LaunchSteps> steps_;
  std::shared_ptr<const Workings> workings_;
  std::uint64_t steps_revision_ = 0;
  std::shared_ptr<const MapSubject> subject_;
  std::vector<MapPicture> pictures_{MapPicture::Grid};
  MapPicture usual_picture_ = MapPicture::Grid;
  std::optional<MapPicture> chosen_picture_;
  /// What `pictures_` were chosen for.
  std::array<std::uint64_t, 4> pictured_{};
  MapColoring coloring_ = MapColoring::Value;
  action::ZoomMap zoom_;
  std::uint64_t zooms_ = 0;
  double zoom_seconds_ = 0;
  std::string focus_;
  WrongCells wrong_;
  bool has_new_marks_ = false;
  double share_ = 1;
  bool is_stepping_ = false;
  bool is_small_ = false;
  bool loops_ = false;
};

}  // namespace wg::viz
