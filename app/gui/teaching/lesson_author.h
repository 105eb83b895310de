// Makes a lesson of what a player shows: the dialog that adds steps, and playing, saving or restoring the draft.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <utility>

#include "app/gui/teaching/lesson_draft.h"
#include "viz/player/player.h"
#include "viz/views/lessons/step_dialog.h"

namespace wg::app {

class LessonAuthor {
 public:
  /// `player` must outlive this. `recovery` is as for a LessonDraft.
  LessonAuthor(viz::Player& player, std::filesystem::path recovery) : player_(&player), draft_(std::move(recovery)) {}

  void show_dialog() { dialog_.show(); }
  [[nodiscard]] bool has_dialog() const { return dialog_.visible(); }
  /// `how_to_run` tells how the player's own run is made again. Returns the file, if the lesson was saved.
  [[nodiscard]] std::optional<std::filesystem::path> draw_dialog(viz::Canvas& canvas,
                                                                 const std::function<LessonRun()>& how_to_run);

  /// Whether to restore the lesson that an earlier window left, if one did.
  [[nodiscard]] std::optional<viz::Question> offer() const { return draft_.offer(); }
  void settle_offer(viz::Answer answer);
  /// False if there is nothing to lose by closing the window, or the warning is on screen already.
  [[nodiscard]] bool warn_before_closing();

 private:
  /// Or moves the one that is being edited.
  void add_step(LessonRun run);
  void open_edited_step();

  viz::Player* player_;
  LessonDraft draft_;
  viz::StepDialog dialog_;
  /// The recording of the step that is being edited, and a navigator at its place.
  std::shared_ptr<const Recording> edited_run_;
  std::optional<viz::Navigator> edited_place_;
  bool has_warned_ = false;
};

}  // namespace wg::app
