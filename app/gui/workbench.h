// Everything in the window but the window itself: a run, its viewer, the edits that replace it, lessons and dialogs.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/gui/editing/editing.h"
#include "app/gui/export.h"
#include "app/gui/saver.h"
#include "app/gui/teaching/front_screen.h"
#include "app/gui/teaching/lesson_draft.h"
#include "app/gui/teaching/presenter.h"
#include "app/session/local/input_copy.h"
#include "app/session/rerun.h"
#include "viz/model/navigation/bookmark.h"
#include "viz/views/lessons/step_dialog.h"
#include "viz/views/viewer.h"
#include "viz/widgets/file_dialog.h"

namespace wg::app {

struct WorkbenchFiles {
  /// Holds lessons/ and examples/.
  std::filesystem::path data_folder;
  /// Empty to remember nothing.
  std::filesystem::path settings;
  /// For copies of unsaved work. Empty to keep none.
  std::filesystem::path recovery;
};

class Workbench {
 public:
  /// Opens `options`, whose input may be a lesson; a faulty one throws std::runtime_error. Files that are opened later
  /// keep its settings for the compiler and the engine. `wake` is called on any thread when a frame is due although no
  /// session has events.
  Workbench(SessionOptions options, SessionOpener opener, std::function<void()> wake = {},
            const WorkbenchFiles& files = {});

  /// Ends the current run, and starts another. With unsaved edits, this and close() first ask the user.
  void open(viz::OpenRequest request);
  void close();
  [[nodiscard]] bool is_closed() const { return is_closed_; }
  /// Takes in new events, moves time on by `seconds`, and draws one frame.
  void frame(viz::Canvas& canvas, double seconds);

  /// Whether the next frame would differ from the last even without input or events.
  [[nodiscard]] bool animating() const;
  [[nodiscard]] bool wants_full_screen() const { return presenter_.wants_full_screen(); }
  [[nodiscard]] std::string title() const;
  [[nodiscard]] const std::optional<RunEnd>& end() const { return run_->recording.end(); }
  /// The same, but a run that has an error in a launch has crashed.
  [[nodiscard]] std::optional<RunEnd> outcome() const;
  /// Of the run on screen, for a program that drives the window. It lasts until that run is replaced.
  [[nodiscard]] viz::Navigator& navigator() { return run_->viewer.navigator(); }

 private:
  struct Run {
    Run(SessionOptions options, SessionOptions for_rerun, const SessionOpener& opener);
    void take_events();

    /// What its program was built with.
    build::BuildOptions build;
    std::unique_ptr<Session> session;
    Recording recording;
    viz::Viewer viewer;
    Rerun rerun;
    /// Its program is being ended for the next run's sake, so that its last events are not worth showing.
    bool is_released = false;
  };

  /// All that lasts from one edit of a program to the next.
  struct Program {
    Program(const SessionOptions& options, std::function<void()> wake, const std::filesystem::path& recovery)
        : input(options), editing(input.for_rerun(options), std::move(wake), recovery), panel(editing.state()) {}

    InputCopy input;
    Editing editing;
    viz::EditPanel panel;
    viz::Bookmark place;
    /// The run before the last edit.
    std::unique_ptr<Recording> earlier;
  };

  void start();
  void reload();
  void follow_reload();
  void give_up_reload();
  void show_next_run();
  void leave(std::function<void()> how);
  /// What the user must answer before anything else.
  [[nodiscard]] std::optional<viz::Question> question() const;
  void settle(viz::Answer answer);
  void take_events();
  void take_rerun_events();
  void carry_out(const viz::Requests& requests);
  /// Null on the start screen.
  [[nodiscard]] viz::Viewer* shown_viewer() const {
    return front_screen_.is_in_front() ? front_screen_.viewer() : &run_->viewer;
  }
  [[nodiscard]] bool has_dialog() const {
    return file_dialog_.visible() || shows_keys_ || question() || step_dialog_.visible();
  }
  void draw_screen(viz::Canvas& canvas);

  // These are in workbench_teaching.cpp.
  void note_opened(const std::filesystem::path& file);
  void open_lesson(const std::filesystem::path& file);
  void follow_teaching_keys(viz::Tool tool);
  void follow_export();
  void draw_step_dialog(viz::Canvas& canvas);
  void add_step();
  void settle_draft_offer(viz::Answer answer);

  SessionOptions options_;
  SessionOpener opener_;
  std::function<void()> wake_;
  std::unique_ptr<Program> program_;
  /// The run of an edit, until it has got to the launch that `run_` shows.
  std::unique_ptr<Run> next_run_;
  BackgroundDeleter deleter_;
  /// What waits for the user to decide about unsaved edits.
  std::function<void()> leaving_;
  viz::QuestionDialog question_dialog_;
  bool is_closed_ = false;
  std::unique_ptr<Run> run_;
  Saver saver_;
  viz::FileDialog file_dialog_;
  bool shows_keys_ = false;
  /// A choice of this frame, which is opened after it.
  std::optional<viz::OpenRequest> to_open_;
  int runs_shown_ = 0;
  std::filesystem::path data_folder_;
  std::filesystem::path recovery_;
  Presenter presenter_;
  FrontScreen front_screen_;
  LessonDraft draft_;
  viz::StepDialog step_dialog_;
  bool has_warned_of_draft_ = false;
  std::optional<Export> export_;
};

}  // namespace wg::app
