// The open lesson, if there is one: whether it is played, explored or put aside, and live runs of its program.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "viz/player/display_settings.h"
#include "viz/player/jobs.h"
#include "viz/views/lessons/lesson_player.h"
#include "viz/widgets/question.h"

namespace wg::viz {

class LessonScreen {
 public:
  struct Asked {
    Dialog dialog = Dialog::None;
    bool start_screen = false;
  };

  /// `jobs` must outlive this.
  explicit LessonScreen(const Jobs& jobs) : jobs_(&jobs) {}

  /// The bundle must have passed check_lesson(). Unless it `is_trusted`, running its program needs the user's consent.
  void play(LessonBundle bundle, bool is_trusted, std::vector<Device> profiles);
  /// To its step. There must be a lesson.
  void come_back();
  /// To a link's step. There must be a lesson. Throws LessonError.
  void follow_link(std::string_view link);
  void step_aside();
  void withdraw_question() { awaits_consent_ = false; }

  [[nodiscard]] bool has_lesson() const { return lesson_ != nullptr; }
  [[nodiscard]] bool is_in_front() const { return mode_ != Mode::Aside; }
  /// Takes in the events of a live run.
  void update();

  /// The rest are only for while it is in front.
  [[nodiscard]] Viewer& viewer() const { return lesson_->viewer(); }
  /// A name for the run on screen that no other has, and how that is run again.
  [[nodiscard]] std::pair<std::string, LessonRun> shown_run() const;
  [[nodiscard]] std::size_t step_index() const { return lesson_->index(); }
  [[nodiscard]] const LessonBundle& bundle() const { return lesson_->bundle(); }
  [[nodiscard]] std::string title() const;
  [[nodiscard]] Asked draw(Canvas& canvas, const DisplaySettings& settings, bool interactive);

 private:
  enum class Mode { Aside, Playing, Exploring };

  void toggle_rerun();
  void ask_for_consent(Canvas& canvas);
  [[nodiscard]] const char* rerun_label() const;

  const Jobs* jobs_;
  Mode mode_ = Mode::Aside;
  std::unique_ptr<LessonPlayer> lesson_;
  /// Rises whenever the lesson gets other recordings.
  int edition_ = 0;
  bool is_trusted_ = false;
  bool awaits_consent_ = false;
  QuestionDialog consent_;
  std::unique_ptr<LessonJob> rerun_;
  /// The name of the lesson's run that it repeats.
  std::string rerun_name_;
  Headline status_;
};

}  // namespace wg::viz
