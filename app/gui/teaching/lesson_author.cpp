#include "app/gui/teaching/lesson_author.h"

#include <fmt/format.h>

#include <tuple>

#include "viz/model/lessons/lesson_place.h"
#include "viz/views/lessons/lesson_check.h"
#include "viz/views/lessons/lesson_look.h"

namespace wg::app {

void LessonAuthor::add_step(LessonRun run) {
  viz::Viewer& shown = *player_->shown_viewer();
  LessonStep step = dialog_.step();
  step.run = fmt::format("run{}", player_->run_count());
  if (player_->lesson().is_in_front()) std::tie(step.run, run) = player_->lesson().shown_run();
  step.place = viz::place_on_screen(shown);
  const std::optional<std::size_t> edited = dialog_.edited();
  draft_.add(std::move(step), shown.navigator(), run, edited);
  dialog_.clear();
  if (edited) return draft_.note_changed();
  dialog_.hide();
  player_->announce({fmt::format("Added step {}. F6 plays or saves the lesson.", draft_.lesson().steps.size())});
  draft_.note_changed();
}

void LessonAuthor::open_edited_step() {
  const LessonStep& step = draft_.lesson().steps[*dialog_.edited()];
  edited_place_.reset();
  edited_run_ = draft_.bundle().recordings.at(step.run);
  viz::go_to(edited_place_.emplace(*edited_run_, false, viz::built_in_views()), step.place);
}

std::optional<std::filesystem::path> LessonAuthor::draw_dialog(viz::Canvas& canvas,
                                                               const std::function<LessonRun()>& how_to_run) {
  using Choice = viz::StepDialog::Choice;
  // An outline is no run that a step could point into.
  const bool shows_outline = player_->outline() != nullptr && !player_->lesson().is_in_front();
  const viz::Viewer* viewer = shows_outline ? nullptr : player_->shown_viewer();
  const viz::Navigator* shown =
      viewer != nullptr && viewer->navigator().launch() != nullptr ? &viewer->navigator() : nullptr;
  const Choice choice =
      dialog_.draw(canvas, draft_.lesson(), dialog_.edited() ? &*edited_place_ : shown,
                   {.has_moment = shown != nullptr, .has_open_lesson = player_->lesson().has_lesson()});
  if (choice != Choice::None || !dialog_.visible()) has_warned_ = false;
  try {
    if (choice == Choice::Changed) draft_.note_changed();
    if (choice == Choice::Add || choice == Choice::Move) add_step(how_to_run());
    if (choice == Choice::Open) open_edited_step();
    if (choice == Choice::Adopt) draft_.adopt(player_->lesson().bundle());
    if (choice == Choice::Keep) {
      draft_.reword(*dialog_.edited(), dialog_.step());
      dialog_.clear();
      draft_.note_changed();
    }
    if (choice == Choice::Play) {
      viz::check_lesson(draft_.bundle(), "Your lesson");
      dialog_.hide();
      player_->play_lesson(draft_.bundle(), false);
    }
    if (choice == Choice::Save) {
      std::filesystem::path file = draft_.save({});
      dialog_.set_status({"Saved " + file.string(), Tone::Good});
      return file;
    }
  } catch (const std::runtime_error& error) {
    player_->announce({error.what(), Tone::Error});
  }
  return std::nullopt;
}

void LessonAuthor::settle_offer(viz::Answer answer) {
  try {
    draft_.settle_offer(answer);
    if (answer == viz::Answer::Yes) dialog_.show({"Restored, and not saved yet.", Tone::Good});
  } catch (const std::runtime_error& error) {
    player_->announce({error.what(), Tone::Error});
  }
}

bool LessonAuthor::warn_before_closing() {
  if (!draft_.is_unsaved() || std::exchange(has_warned_, true)) return false;
  dialog_.show({draft_.has_recovery_copy() ? "Not saved. Close the window again, and the next one will offer it."
                                           : "Not saved. Closing the window again discards it.",
                Tone::Waste});
  return true;
}

}  // namespace wg::app
