// The exercise that the window has open: it marks each run of the student's file, and keeps their progress.
#pragma once

#include <future>
#include <memory>
#include <thread>

#include "app/exercises/exercise_work.h"
#include "app/exercises/marker.h"
#include "app/gui/editing/open_program.h"
#include "viz/views/panels/exercise_panel.h"

namespace wg::app {

class OpenExercise {
 public:
  /// `options` name the exercise's file, and then perhaps the student's. Their work is otherwise in `work_folder`.
  /// `wake` is called on any thread when there are new marks. Throws std::runtime_error.
  OpenExercise(const SessionOptions& options, const std::filesystem::path& work_folder, std::function<void()> wake);

  /// Of the program to open.
  [[nodiscard]] SessionOptions program_options() const;
  /// This must outlive the program.
  void join(OpenProgram& program);
  /// After a tick.
  void follow(OpenProgram& program, viz::Player& player);

 private:
  /// Destroying it cancels it.
  struct Marking {
    std::future<Marks> marks;
    std::jthread worker;
  };

  void start_marking(std::string text);
  void take_marks();
  void take_wishes(OpenProgram& program);
  void show_marks(viz::Navigator& shown, int run);
  void show_hints();
  void keep_progress();

  SessionOptions options_;
  std::function<void()> wake_;
  Marker marker_;
  ExerciseWork work_;
  std::filesystem::path solution_;
  ExerciseProgress progress_;
  viz::ExerciseState state_;
  viz::ExercisePanel panel_{state_};
  /// The index of the size that the program is run at.
  std::size_t size_ = 0;
  /// Of the newest marking.
  std::optional<std::string> marked_text_;
  /// The player's run that has been given the wrong cells; 0 for none.
  int marked_run_ = 0;
  /// The goal that the user has asked to see, until it is on screen.
  std::optional<std::size_t> wanted_goal_;
  /// These use the marker, so they come last.
  BackgroundDeleter deleter_;
  std::unique_ptr<Marking> marking_;
};

}  // namespace wg::app
