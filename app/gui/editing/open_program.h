// The program or recording that the window has open. It gives the player its first run, and a new one after each edit.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "app/gui/editing/program_editor.h"
#include "app/gui/editing/session_job.h"
#include "app/gui/shell/background_deleter.h"
#include "app/session/input_copy.h"
#include "viz/model/navigation/bookmark.h"
#include "viz/player/player.h"

namespace wg::app {

/// The runs that it has given the player must be gone before it is.
class OpenProgram {
 public:
  /// `wake` and `recovery` are as for a ProgramEditor. Runs that are replaced go to `deleter`.
  OpenProgram(viz::Player& player, BackgroundDeleter& deleter, const SessionOptions& options, SessionOpener opener,
              std::function<void()> wake, const std::filesystem::path& recovery);

  [[nodiscard]] ProgramEditor& editor() { return editor_; }
  /// What the run on screen was built with.
  [[nodiscard]] const build::BuildOptions& build() const { return shown_job_->build(); }
  /// Before the first tick. The harness's files cannot be edited, and running then saves too.
  void set_exercise(viz::ExercisePanel& exercise, std::vector<std::filesystem::path> harness) {
    panel_.set_exercise(exercise);
    editor_.leave_out(std::move(harness));
  }
  /// Whether another run is about to replace the one on screen.
  [[nodiscard]] bool awaits_run() const { return next_run_ || editor_.wants_run(); }

  /// Before a tick: shows the run of the last edit once it has got to where the user is, and until then its outline, if
  /// it has one.
  void follow_next_run();
  /// In a tick, once the run on screen has its new events.
  void follow_shown_run();
  /// After a tick.
  void carry_out_edits();

 private:
  void prepare_run(SessionOptions options);
  void run_again();
  void give_up_next_run();
  void show_outline();
  /// Keeps what the user has chosen in it.
  void close_outline();
  /// Where the user is, by the player's run and the outlines that have been closed since.
  [[nodiscard]] viz::Bookmark current_place() const;
  void show_next_run();

  viz::Player* player_;
  BackgroundDeleter* deleter_;
  SessionOpener opener_;
  InputCopy input_;
  ProgramEditor editor_;
  viz::EditPanel panel_;
  viz::Bookmark place_;
  /// The run before the last edit.
  std::unique_ptr<Recording> earlier_;
  /// The run of an edit, until it has got to the launch that is on screen.
  std::unique_ptr<viz::ViewedRun> next_run_;
  bool has_outlined_next_run_ = false;
  /// Where the user was as each of those outlines opened, and as it closed.
  std::vector<std::pair<viz::Bookmark, viz::Bookmark>> outline_moves_;
  /// Of that run, and of the player's.
  SessionJob* next_job_ = nullptr;
  SessionJob* shown_job_ = nullptr;
};

}  // namespace wg::app
