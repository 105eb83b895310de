// What the user can ask for. Panels only read the Navigator, and return these for it to carry out after the frame.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/analysis/costs/occupancy.h"
#include "core/analysis/costs/totals.h"
#include "core/trace/lanes.h"
#include "viz/model/map/map_picture.h"
#include "viz/model/navigation/view.h"

namespace wg::viz {

enum class SizeAxis { X, Y, Z, Shared, GridX, GridY, GridZ };
enum class SaveFormat { Csv, Json, Recording };

/// How far a step goes.
enum class Stride {
  /// To the next traced event; outside a block, to where a block starts or ends on the selected SM.
  Request,
  Line,
  Barrier,
  Wave,
};

/// A cell of an ArrayHistory.
struct Element {
  std::size_t array = 0;
  std::int64_t cell = 0;

  bool operator==(const Element&) const = default;
};

/// Stands for the kernels declared at a line, or by name for one that is in none of the user's files.
struct Breakpoint {
  SourceLine line;
  std::string name;

  auto operator<=>(const Breakpoint&) const = default;
};

namespace action {

/// A live program runs on to a launch that it has not made yet.
struct SelectLaunch {
  std::uint32_t launch = 0;
};
/// Opens a finished trial of the selected launch in every view; 0 goes back to the program's own launch.
struct SelectTrial {
  std::uint32_t trial = 0;
};
/// Changes the shape being tried. A grid that is given stays as it is until `grid_follows`.
struct Resize {
  std::optional<Dim3> block;
  std::optional<Dim3> grid;
  std::optional<std::uint32_t> shared_bytes;
  bool grid_follows = false;
};
/// To the next whole warp or power of two; by one if `fine`.
struct StepSize {
  SizeAxis axis = SizeAxis::X;
  int direction = 1;
  bool fine = false;
};
struct Calculate {
  BlockNeeds needs;
};
/// Y stands for registers.
struct StepCalculator {
  StepSize step;
};
struct ToggleSweep {};
struct Save {
  SaveFormat format = SaveFormat::Recording;
  std::vector<std::uint32_t> trials;  ///< For a table: at least one, all of one launch.
};
struct SelectBlock {
  std::uint64_t block = 0;
};
/// A thread that the block lacks selects its last.
struct SelectThread {
  std::uint32_t warp = 0;
  std::uint32_t lane = 0;
};
struct SelectElement {
  std::optional<Element> element;
};
struct Show {
  View view;
};
/// Shows a view, paused where a still picture of it says most.
struct Pose {
  View view;
};
struct TogglePlay {};
/// Doubles the speed for each step, or halves it.
struct ChangeSpeed {
  int steps = 0;
};
/// Pauses at a time on the current view's timeline.
struct Seek {
  double time = 0;
};
struct Step {
  Stride stride = Stride::Request;
};
struct StepBack {
  Stride stride = Stride::Request;
};
/// Pauses at an event, and selects a lane that takes part: this one if it does.
struct GoToEvent {
  EventId id;
  std::uint32_t lane = 0;
};
/// Rests at an event of the block, where a still picture of it says most.
struct PoseAt {
  EventId id;
};
/// Opens one of the launch's findings, and goes to one of its moments. With no index, closes the open one.
struct ShowFinding {
  std::optional<std::size_t> index;
  std::size_t moment = 0;
};
struct StepFinding {
  int direction = 1;
};
/// Whether the Compare view shows single requests, and not schedules.
struct CompareRequests {
  bool on = true;
};
/// To the block's next event on the line, or on the nearest line below that has any.
struct RunToLine {
  SourceLine line;
};
/// Between following the selected warp, and all warps in the order in which they ran.
struct ToggleInterleaving {};
struct ToggleBreakpoint {
  Breakpoint breakpoint;
};
struct NextLaunch {};
/// To the next launch that has a breakpoint; with none set, to the end.
struct Run {};
struct CancelRun {};
/// Ends the second run that is tracing the selected block.
struct CancelRerun {};
/// Runs the program again on the GPU, for the times of its calls.
struct MeasureTimes {};
/// Starts the program again, built with --debug.
struct RunUnoptimised {};
/// It is drawn for every launch that it suits.
struct ChoosePicture {
  MapPicture picture = MapPicture::Grid;
};
struct ChooseColoring {
  MapColoring coloring = MapColoring::Value;
};
/// Pauses the Map at a round of its steps; with none, at the launch's end.
struct GoToRound {
  std::optional<std::uint32_t> round;
};
/// Moves the Map's camera towards the selected thread.
struct ZoomMap {
  /// From 0 to 4: the whole grid, the block, the warp, the thread and its bytes. Empty to go by `levels`.
  std::optional<double> level;
  int levels = 0;
};
/// Tries the launch with this block; where a constant sets the block, the program with that constant changed.
struct DropBlockCorner {
  Dim3 block;
};
/// Makes an array the large one of the Map, in every launch that has one of this name.
struct FocusArray {
  std::string name;
};
/// Asks a live program for a window of one of the launch's arrays.
struct WantCells {
  std::uint32_t array = 0;
  CellWindow window;
  /// Whether it may be run again for that.
  bool may_rerun = false;
};

}  // namespace action

using Action =
    std::variant<action::SelectLaunch, action::SelectBlock, action::SelectThread, action::SelectElement, action::Show,
                 action::Pose, action::TogglePlay, action::ChangeSpeed, action::Seek, action::Step, action::StepBack,
                 action::GoToEvent, action::RunToLine, action::ToggleInterleaving, action::ToggleBreakpoint,
                 action::NextLaunch, action::Run, action::CancelRun, action::CancelRerun, action::RunUnoptimised,
                 action::SelectTrial, action::Resize, action::StepSize, action::Calculate, action::StepCalculator,
                 action::ToggleSweep, action::Save, action::ShowFinding, action::StepFinding, action::CompareRequests,
                 action::PoseAt, action::ChoosePicture, action::ChooseColoring, action::GoToRound, action::ZoomMap,
                 action::WantCells, action::FocusArray, action::DropBlockCorner, action::MeasureTimes>;

}  // namespace wg::viz
