// The lesson that the user is making: its steps, and a copy of each run that they point into.
#pragma once

#include <filesystem>

#include "app/gui/teaching/draft_recovery.h"
#include "viz/model/navigation/navigator.h"
#include "viz/widgets/question.h"

namespace wg::app {

class LessonDraft {
 public:
  /// Until it is saved, it is copied into the folder `recovery`, unless that is empty.
  explicit LessonDraft(std::filesystem::path recovery) : recovery_(std::move(recovery)) {
    bundle_.lesson.title = "My lesson";
  }

  [[nodiscard]] Lesson& lesson() { return bundle_.lesson; }
  /// With only the runs that steps use.
  [[nodiscard]] LessonBundle bundle() const;
  [[nodiscard]] bool is_unsaved() const { return is_changed_ && !bundle_.lesson.steps.empty(); }
  /// Throws std::runtime_error if the recovery copy cannot be written.
  void note_changed();
  [[nodiscard]] bool has_recovery_copy() const { return recovery_.is_kept(); }
  /// Whether to restore the lesson that an earlier window left, if one did.
  [[nodiscard]] std::optional<viz::Question> offer() const;
  /// Throws std::runtime_error.
  void settle_offer(viz::Answer answer);

  /// Adds a step whose place is the navigator's. `step.run` names the run on screen, whose copy is
  /// brought up to date. Throws LessonError, and changes nothing, if the step could not be played.
  /// With an index, it takes the place of that step.
  void add(LessonStep step, const viz::Navigator& navigator, const LessonRun& run,
           std::optional<std::size_t> index = {});
  /// Changes a step's words. Throws likewise.
  void reword(std::size_t index, LessonStep step);
  /// Starts over from a copy of a lesson.
  void adopt(const LessonBundle& lesson);
  /// Into `folder`, under the lesson's title. It replaces only what it saved itself, and nobody has changed since.
  /// Throws SaveError.
  [[nodiscard]] std::filesystem::path save(const std::filesystem::path& folder);

 private:
  LessonBundle bundle_;
  DraftRecovery recovery_;
  std::filesystem::path saved_as_;
  std::filesystem::file_time_type saved_at_;
  std::string saved_title_;
  bool is_changed_ = false;
};

}  // namespace wg::app
