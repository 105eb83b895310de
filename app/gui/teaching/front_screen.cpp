#include "app/gui/teaching/front_screen.h"

#include <fmt/format.h>

#include "app/session/local/engine_choice.h"
#include "core/lesson/lesson_file.h"

namespace wg::app {

FrontScreen::FrontScreen(std::filesystem::path data_folder, const Settings& settings, SessionOptions options,
                         SessionOpener opener)
    : data_folder_(std::move(data_folder)),
      settings_(&settings),
      options_(std::move(options)),
      opener_(std::move(opener)) {}

void FrontScreen::open(const std::filesystem::path& file) {
  LessonBundle bundle = read_lesson(file);
  viz::check_lesson(bundle, file.filename().string());
  std::error_code ignored;
  play(std::move(bundle), std::filesystem::equivalent(file.parent_path(), data_folder_ / "lessons", ignored));
}

void FrontScreen::play(LessonBundle bundle, bool is_trusted) {
  player_ = std::make_unique<viz::LessonPlayer>(std::move(bundle), profile_devices());
  deleter_.add(std::move(rerun_));
  start_cards_.reset();
  mode_ = Mode::Playing;
  ++edition_;
  is_trusted_ = is_trusted;
  awaits_consent_ = false;
  status_ = {};
}

void FrontScreen::show_start_screen() {
  awaits_consent_ = false;
  start_cards_.emplace(data_folder_, settings_->recent);
}

void FrontScreen::come_back() {
  if (!player_) {
    show_start_screen();
    return;
  }
  mode_ = Mode::Playing;
  player_->show(player_->index(), player_->is_asking());
}

void FrontScreen::step_aside() {
  start_cards_.reset();
  mode_ = Mode::Aside;
  awaits_consent_ = false;
}

std::pair<std::string, LessonRun> FrontScreen::shown_run() const {
  const std::string& name = player_->step().run;
  const bool is_recorded = &viewer()->navigator().recording() == player_->bundle().recordings.at(name).get();
  return {fmt::format("{}-{}{}", name, edition_, is_recorded ? "" : "-live"), player_->bundle().lesson.runs.at(name)};
}

bool FrontScreen::animating() const {
  return start_cards_ ? start_cards_->is_loading() : viewer()->navigator().animating();
}

std::string FrontScreen::title() const {
  if (start_cards_) return "start screen";
  const Lesson& lesson = player_->bundle().lesson;
  return fmt::format("{} | step {} of {}{}", lesson.title, player_->index() + 1, lesson.steps.size(),
                     mode_ == Mode::Exploring ? " | exploring"
                     : player_->is_asking()   ? " | question"
                                              : "");
}

const char* FrontScreen::rerun_label() const {
  if (rerun_) return "Cancel run";
  return player_->has_live() ? "Show recording" : "Run live";
}

void FrontScreen::toggle_rerun() {
  status_ = {};
  if (rerun_) {
    deleter_.add(std::move(rerun_));
  } else if (player_->has_live()) {
    player_->set_live(player_->step().run, nullptr);
  } else if (!is_trusted_) {
    awaits_consent_ = true;
  } else {
    try {
      rerun_ = std::make_unique<LessonRerun>(player_->bundle(), player_->step().run, options_, opener_);
    } catch (const std::runtime_error& error) {
      status_ = {error.what(), Tone::Error};
    }
  }
}

void FrontScreen::ask_for_consent(viz::Canvas& canvas) {
  const viz::Answer answer = consent_.draw(
      canvas, {.title = "Run this lesson's program?",
               .text = "It is built and run with your rights, so it can read and change your files. If you trust its "
                       "author, press Y.",
               .yes = "Yes, run it",
               .back = "No",
               .yes_key = ImGuiKey_Y});
  awaits_consent_ = answer == viz::Answer::None;
  is_trusted_ = answer == viz::Answer::Yes;
  if (is_trusted_) toggle_rerun();
}

void FrontScreen::update() {
  if (!rerun_) return;
  try {
    const std::shared_ptr<const Recording> recording = rerun_->update();
    status_ = {recording->progress().text.empty() ? "Running…" : recording->progress().text + "…"};
    // The run being explored is not pulled from under the user.
    if (!recording->end() || mode_ == Mode::Exploring) return;
    if (recording->launches().empty()) {
      const std::string& why = recording->end()->message;
      // What follows the first sentence would suggest the CPU engine.
      if (player_->bundle().lesson.runs.at(rerun_->run()).needs_gpu)
        throw LessonError("This lesson measures a real GPU. " + why.substr(0, why.find(". ")));
      throw LessonError("No live run. " + why);
    }
    player_->set_live(rerun_->run(), recording);
    ++edition_;
    const RunEnd& end = *recording->end();
    status_ = end.outcome == Outcome::Exited ? Headline{}
                                             : Headline{"The live run was cut short. " + end.message, Tone::Error};
  } catch (const std::runtime_error& error) {
    status_ = {error.what(), Tone::Error};
  }
  deleter_.add(std::move(rerun_));
}

FrontScreen::Asked FrontScreen::draw(viz::Canvas& canvas, bool interactive) {
  if (start_cards_) {
    const viz::StartChoice choice = start_cards_->draw(canvas, interactive);
    if (choice.closes) start_cards_.reset();
    return {choice.asks_for_file ? viz::Dialog::Open : viz::Dialog::None, choice.file};
  }
  player_->set_presenting(settings_->is_large, settings_->is_calm);
  if (mode_ == Mode::Exploring) return {player_->viewer().draw(canvas, interactive), {}};

  player_->set_rerun_state(rerun_label(), status_);
  const std::size_t step = player_->index();
  const viz::LessonRequest request = player_->draw(canvas, interactive && !awaits_consent_);
  if (player_->index() != step) status_ = {};
  if (request == viz::LessonRequest::Explore) mode_ = Mode::Exploring;
  if (request == viz::LessonRequest::Rerun) toggle_rerun();
  if (request == viz::LessonRequest::StartScreen) show_start_screen();
  if (awaits_consent_ && interactive) ask_for_consent(canvas);
  return {request == viz::LessonRequest::Keys ? viz::Dialog::Keys : viz::Dialog::None, {}};
}

}  // namespace wg::app
