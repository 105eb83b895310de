// What a view is to the Viewer: an entry that describes it, and a page that draws it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/lesson/lesson.h"
#include "viz/model/navigation/view_catalog.h"
#include "viz/views/frame.h"
#include "viz/views/panels/shortcut.h"

namespace wg::viz {

/// Of the column of facts on the right.
inline constexpr float kSideWidth = 384;

/// One for each view in each Viewer. It keeps the view's controls and caches. Only draw() must be written.
class ViewPage {
 public:
  ViewPage() = default;
  ViewPage(const ViewPage&) = delete;
  ViewPage& operator=(const ViewPage&) = delete;
  virtual ~ViewPage() = default;

  /// Before each draw(), for a view that must bring the navigator up to date with something that it keeps.
  virtual void prepare(Navigator& /*navigator*/) {}
  /// There is a launch. Unless the view fills the stage, that has a shape.
  virtual void draw(const Frame& frame, Rect area) = 0;
  /// The one point that the picture makes, in a line. Called after prepare(), where draw() will be.
  [[nodiscard]] virtual Headline headline(const Frame& /*frame*/) { return {}; }
  /// The column on the right: cuts what it uses off the top of `column`. Usually the event's facts, or the launch's.
  virtual void draw_facts(const Frame& frame, Rect& column);
  /// Under the playback controls, for a view whose axis has a clock of its own.
  virtual void draw_tracks(const Frame& /*frame*/, Rect /*area*/) {}
  /// On top of the source panel.
  virtual void draw_over_source(const Frame& /*frame*/, Rect /*area*/) {}

  /// Adds the view's controls to a lesson's step. Throws LessonError if no step can show them.
  virtual void note_look(const Navigator& /*navigator*/, Place& /*place*/) const {}
  /// Sets them from any step, with the navigator already at its place. Throws LessonError if the run does not allow it.
  virtual void take_look(Navigator& /*navigator*/, const Place& /*place*/) {}
  /// Then takes each of Place::settings, if the step is in this view. Returns whether it knows the name.
  virtual bool take_setting(const std::string& /*name*/, const std::string& /*value*/) { return false; }

  /// As the Viewer's functions of these names.
  virtual void set_earlier(const Recording* /*earlier*/) {}
  virtual void set_profiles(const std::vector<Device>& /*profiles*/) {}
};

/// How much of the window a view takes.
enum class ViewWidth {
  /// Between the source and the column of facts, above the timeline.
  Middle,
  /// Also the room of the facts.
  Wide,
  /// All that is right of the source. It draws its own banners, facts and controls.
  Stage,
};

struct ViewLayout {
  ViewWidth width = ViewWidth::Middle;
  /// The least room that holds all that it draws. A lesson scales the view by it.
  Point room{900, 720};
  /// Without a trace of the selected block, the way to get one is drawn in its place.
  bool needs_trace = false;
  /// Whether a line of the source under the mouse lights up in the view, and the other way round.
  bool links_source = false;
  /// Whether a lesson puts its words above the view, and not beside it.
  bool spans_lesson = false;
};

struct ViewKeys {
  /// Obeyed in every view.
  std::vector<Shortcut> everywhere;
  /// Obeyed while this one shows a launch, in place of any other meaning of their keys.
  std::vector<Shortcut> inside;
};

struct ViewEntry {
  ViewInfo info;
  ViewLayout layout;
  ViewKeys keys;
  std::unique_ptr<ViewPage> (*make)();
};

template <typename Page>
[[nodiscard]] std::unique_ptr<ViewPage> make_page() {
  return std::make_unique<Page>();
}

}  // namespace wg::viz
