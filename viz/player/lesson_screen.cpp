#include "viz/player/lesson_screen.h"

#include <fmt/format.h>

#include "core/lesson/link.h"

namespace wg::viz {

void LessonScreen::play(LessonBundle bundle, bool is_trusted, std::vector<Device> profiles) {
  lesson_ = std::make_unique<LessonPlayer>(std::move(bundle), std::move(profiles));
  jobs_->discard(std::move(rerun_));
  mode_ = Mode::Playing;
  ++edition_;
  is_trusted_ = is_trusted;
  awaits_consent_ = false;
  status_ = {};
}

void LessonScreen::come_back() {
  mode_ = Mode::Playing;
  lesson_->show(lesson_->index(), lesson_->is_asking());
}

void LessonScreen::follow_link(std::string_view link) {
  lesson_->show(step_of_link(link, bundle().lesson), true);
  mode_ = Mode::Playing;
}

void LessonScreen::step_aside() {
  mode_ = Mode::Aside;
  awaits_consent_ = false;
}

std::pair<std::string, LessonRun> LessonScreen::shown_run() const {
  const std::string& name = lesson_->step().run;
  const bool is_recorded = &viewer().navigator().recording() == lesson_->bundle().recordings.at(name).get();
  return {fmt::format("{}-{}{}", name, edition_, is_recorded ? "" : "-live"), lesson_->bundle().lesson.runs.at(name)};
}

std::string LessonScreen::title() const {
  const Lesson& lesson = lesson_->bundle().lesson;
  return fmt::format("{} | step {} of {}{}", lesson.title, step_index() + 1, lesson.steps.size(),
                     mode_ == Mode::Exploring ? " | exploring"
                     : lesson_->is_asking()   ? " | question"
                                              : "");
}

const char* LessonScreen::rerun_label() const {
  if (rerun_) return "Cancel run";
  return lesson_->has_live() ? "Show recording" : "Run live";
}

void LessonScreen::toggle_rerun() {
  status_ = {};
  if (rerun_) {
    jobs_->discard(std::move(rerun_));
  } else if (lesson_->has_live()) {
    lesson_->set_live(lesson_->step().run, nullptr);
  } else if (!jobs_->run_lesson) {
    status_ = needs_desktop("A live run");
  } else if (!is_trusted_) {
    awaits_consent_ = true;
  } else {
    try {
      rerun_name_ = lesson_->step().run;
      rerun_ = jobs_->run_lesson(lesson_->bundle(), rerun_name_);
    } catch (const std::runtime_error& error) {
      status_ = {error.what(), Tone::Error};
    }
  }
}

void LessonScreen::ask_for_consent(Canvas& canvas) {
  const Answer answer = consent_.draw(
      canvas, {.title = "Run this lesson's program?",
               .text = "It is built and run with your rights, so it can read and change your files. If you trust its "
                       "author, press Y.",
               .yes = "Yes, run it",
               .back = "No",
               .yes_key = ImGuiKey_Y});
  awaits_consent_ = answer == Answer::None;
  is_trusted_ = answer == Answer::Yes;
  if (is_trusted_) toggle_rerun();
}

void LessonScreen::update() {
  if (!rerun_) return;
  try {
    const std::shared_ptr<const Recording> recording = rerun_->update();
    status_ = {recording->progress().text.empty() ? "Running…" : recording->progress().text + "…"};
    // The run being explored is not pulled from under the user.
    if (!recording->end() || mode_ == Mode::Exploring) return;
    if (recording->launches().empty()) {
      const std::string& why = recording->end()->message;
      // What follows the first sentence would suggest the CPU engine.
      if (lesson_->bundle().lesson.runs.at(rerun_name_).needs_gpu)
        throw LessonError("This lesson measures a real GPU. " + why.substr(0, why.find(". ")));
      throw LessonError("No live run. " + why);
    }
    lesson_->set_live(rerun_name_, recording);
    ++edition_;
    const RunEnd& end = *recording->end();
    status_ = end.outcome == Outcome::Exited ? Headline{}
                                             : Headline{"The live run was cut short. " + end.message, Tone::Error};
  } catch (const std::runtime_error& error) {
    status_ = {error.what(), Tone::Error};
  }
  jobs_->discard(std::move(rerun_));
}

LessonScreen::Asked LessonScreen::draw(Canvas& canvas, const DisplaySettings& settings, bool interactive) {
  lesson_->set_presenting({settings.is_large, settings.is_calm, settings.is_alone});
  if (mode_ == Mode::Exploring) return {lesson_->viewer().draw(canvas, interactive)};

  lesson_->set_rerun_state(jobs_->run_lesson ? rerun_label() : "", status_);
  const std::size_t step = lesson_->index();
  const LessonRequest request = lesson_->draw(canvas, interactive && !awaits_consent_);
  if (lesson_->index() != step) status_ = {};
  if (request == LessonRequest::Explore) mode_ = Mode::Exploring;
  if (request == LessonRequest::Rerun) toggle_rerun();
  if (awaits_consent_ && interactive) ask_for_consent(canvas);
  return {request == LessonRequest::Keys ? Dialog::Keys : Dialog::None, request == LessonRequest::StartScreen};
}

}  // namespace wg::viz
