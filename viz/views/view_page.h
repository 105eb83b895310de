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

/// Of the drawer on the right.
inline constexpr float kSideWidth = 470;

/// One for each view in each Viewer. It keeps the view's controls and caches. Only draw() must be written.
class ViewPage {
 public:
  ViewPage() = default;
  ViewPage(const ViewPage&) = delete;
  ViewPage& operator=(const ViewPage&) = delete;
  virtual ~ViewPage() = default;

  /// Before each draw(), for a view that must bring the navigator up to date with something that it keeps.
  virtual void prepare(Navigator& /*navigator*/) {}
  /// Unless the view is of the run there is a launch, and unless it fills the stage that has a shape.
  virtual void draw(const Frame& frame, Rect area) = 0;
  /// Whether what it shows now is too wide to leave the source any room.
  [[nodiscard]] virtual bool hides_source() const { return false; }
  /// The one point that the picture makes, in a line. Called after prepare(), where draw() will be.
  [[nodiscard]] virtual Headline headline(const Frame& /*frame*/) { return {}; }
  /// The drawer's Costs page: cuts what it uses off the top of `column`. Usually the event's facts, or the launch's.
  virtual void draw_facts(const Frame& frame, Rect& column);
  /// On the drawer's Time page, for a view whose axis has a clock of its own.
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

/// How much a view needs of the room that it shares with the source and the drawer.
enum class ViewWidth {
  /// It makes do with what is between them.
  Middle,
  /// The source gives way to it when the drawer is open, or everything is drawn large.
  Wide,
  /// The same, for a view that is about more than the selected launch as that ran: it needs no shape, and names its own
  /// trials.
  Stage,
};

struct ViewLayout {
  ViewWidth width = ViewWidth::Middle;
  /// The least room that holds all that it draws, and its headline. A lesson scales the view by it.
  Point room{864, 780};
  /// Without a trace of the selected block, the way to get one is drawn in its place.
  bool needs_trace = false;
  /// Whether a line of the source under the mouse lights up in the view, and the other way round.
  bool links_source = false;
  /// Whether a lesson puts its words above the view, and not beside it.
  bool spans_lesson = false;
  /// Whether it is found under "More", and has a tab only while it is shown.
  bool is_under_more = false;
  /// Whether it shows the run as a whole, and so needs no launch.
  bool is_of_run = false;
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
