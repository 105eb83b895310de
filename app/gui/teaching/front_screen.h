// What can stand in front of the window's run: the start screen, a lesson, or a step of one being explored.
#pragma once

#include <optional>

#include "app/gui/background_deleter.h"
#include "app/gui/settings.h"
#include "app/gui/teaching/lesson_rerun.h"
#include "app/gui/teaching/start_cards.h"
#include "viz/views/lessons/lesson_player.h"
#include "viz/widgets/question.h"

namespace wg::app {

class FrontScreen {
 public:
  struct Asked {
    viz::Dialog dialog = viz::Dialog::None;
    std::optional<std::filesystem::path> file;
  };

  /// `options` and `opener` are for running a lesson's program. `settings` must outlive this.
  FrontScreen(std::filesystem::path data_folder, const Settings& settings, SessionOptions options,
              SessionOpener opener);

  /// Throws std::runtime_error, and then changes nothing.
  void open(const std::filesystem::path& file);
  /// The bundle must have passed check_lesson(). Unless it `is_trusted`, running its program needs the user's consent.
  void play(LessonBundle bundle, bool is_trusted);
  void show_start_screen();
  /// To the lesson's step if a lesson is open, else to the start screen.
  void come_back();
  void step_aside();

  [[nodiscard]] bool is_in_front() const { return start_cards_ || mode_ != Mode::Aside; }
  [[nodiscard]] bool has_lesson() const { return player_ != nullptr; }
  /// Null unless a lesson's run is on screen.
  [[nodiscard]] viz::Viewer* viewer() const {
    return !start_cards_ && mode_ != Mode::Aside ? &player_->viewer() : nullptr;
  }
  /// With a viewer: a name for its run that no other has, and how that is run again.
  [[nodiscard]] std::pair<std::string, LessonRun> shown_run() const;
  [[nodiscard]] bool animating() const;
  [[nodiscard]] std::string title() const;

  /// Takes in the events of a live run.
  void update();
  /// Only while it is in front.
  [[nodiscard]] Asked draw(viz::Canvas& canvas, bool interactive);

 private:
  enum class Mode { Aside, Playing, Exploring };

  void toggle_rerun();
  void ask_for_consent(viz::Canvas& canvas);
  [[nodiscard]] const char* rerun_label() const;

  std::filesystem::path data_folder_;
  const Settings* settings_;
  SessionOptions options_;
  SessionOpener opener_;
  Mode mode_ = Mode::Aside;
  std::optional<StartCards> start_cards_;
  std::unique_ptr<viz::LessonPlayer> player_;
  /// Rises whenever the player gets other recordings.
  int edition_ = 0;
  bool is_trusted_ = false;
  bool awaits_consent_ = false;
  viz::QuestionDialog consent_;
  std::unique_ptr<LessonRerun> rerun_;
  Headline status_;
  BackgroundDeleter deleter_;
};

}  // namespace wg::app
