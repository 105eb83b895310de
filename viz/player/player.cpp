#include "viz/player/player.h"

#include <imgui.h>

#include <algorithm>
#include <utility>

#include "core/format/extension.h"
#include "core/lesson/lesson_reader.h"
#include "core/lesson/link.h"
#include "viz/player/reading_job.h"
#include "viz/views/lessons/lesson_check.h"
#include "viz/views/lessons/lesson_look.h"
#include "viz/views/panels/shortcuts.h"
#include "viz/widgets/controls.h"
#include "viz/widgets/keyboard.h"
#include "viz/widgets/term_tips.h"

namespace wg::viz {
namespace {

/// Brings nothing, but has the viewer say that the rest is on its way.
class OutlineJob final : public RunJob {
 public:
  [[nodiscard]] bool is_live() const override { return true; }
};

}  // namespace

Player::Player(const FileSource& files, Shell& shell, PlayerSetup setup)
    : files_(&files),
      shell_(&shell),
      jobs_(std::move(setup.jobs)),
      settings_(setup.settings),
      profiles_(std::move(setup.profiles)),
      run_(make_run(std::make_unique<RunJob>())),
      lesson_(jobs_) {
  if (settings_.is_first_start) welcome_.emplace();
}

bool Player::open(const std::filesystem::path& file) {
  try {
    if (is_lesson_file(file)) {
      open_lesson(file, false);
    } else if (lower_extension(file) == ".wgr") {
      auto job = std::make_unique<ReadingJob>(*files_, file);
      make_way_for_run();
      set_run(make_run(std::move(job)));
    } else {
      announce(needs_desktop(file.filename().string() + " is no recording or lesson. Running a program"));
      return false;
    }
    return true;
  } catch (const std::runtime_error& error) {
    announce({error.what(), Tone::Error});
    return false;
  }
}

void Player::open_lesson(const std::filesystem::path& file, bool is_trusted) {
  LessonBundle bundle = read_lesson(*files_, file);
  check_lesson(bundle, file.filename().string());
  play_lesson(std::move(bundle), is_trusted);
}

void Player::play_lesson(LessonBundle bundle, bool is_trusted) {
  lesson_.play(std::move(bundle), is_trusted, profiles_);
  start_cards_.reset();
}

void Player::follow_link(std::string_view link) {
  start_cards_.reset();
  try {
    run_->navigator().sync();
    lesson_.is_in_front() ? lesson_.follow_link(link) : viz::follow_link(run_->viewer(), link);
  } catch (const LessonError& error) {
    announce({error.what(), Tone::Error});
  }
}

std::string Player::link() const {
  Viewer* viewer = shown_viewer();
  if (viewer == nullptr || viewer->navigator().launch() == nullptr) return {};
  try {
    return lesson_.is_in_front() ? link_to_step(lesson_.step_index()) : link_to(place_on_screen(*viewer));
  } catch (const LessonError&) {
    return {};
  }
}

std::unique_ptr<ViewedRun> Player::make_run(std::unique_ptr<RunJob> job) const {
  return std::make_unique<ViewedRun>(std::move(job), profiles_);
}

std::unique_ptr<ViewedRun> Player::set_run(std::unique_ptr<ViewedRun> run) {
  ++run_count_;
  drop_outline();
  return std::exchange(run_, std::move(run));
}

ViewedRun& Player::show_outline(Recording outline) {
  outline_ = make_run(std::make_unique<OutlineJob>());
  outline_->recording() = std::move(outline);
  outline_->navigator().sync();
  return *outline_;
}

void Player::make_way_for_run() {
  drop_outline();
  start_cards_.reset();
  lesson_.step_aside();
  run_ = make_run(std::make_unique<RunJob>());
}

Viewer* Player::shown_viewer() const {
  if (start_cards_) return nullptr;
  return lesson_.is_in_front() ? &lesson_.viewer() : &(outline_ ? outline_ : run_)->viewer();
}

void Player::show_start_screen() {
  lesson_.withdraw_question();
  start_cards_.emplace(*files_, shell_->start_cards());
}

void Player::take_news() {
  Recording& recording = run_->recording();
  RunControl& control = run_->navigator().control();
  const std::uint64_t revision = recording.revision();
  const bool was_holding = control.holds_trials();
  run_->take_events();
  shell_->follow_run();
  run_->job().follow_second_run(recording, control);
  if (std::optional<Headline> saved = saving_ ? saving_->take_outcome() : std::nullopt) {
    saving_.reset();
    Viewer* shown = shown_viewer();
    std::exchange(doing_, {}).empty()
        ? (shown != nullptr ? shown->navigator().control() : control).note_saved(std::move(*saved))
        : announce(std::move(*saved));
  }
  if (!doing_.empty()) announce({doing_});
  lesson_.update();
  if (recording.revision() != revision || control.holds_trials() != was_holding) run_->navigator().sync();
}

Dialog Player::draw_screen(Canvas& canvas) {
  const bool interactive = !has_dialog();
  if (start_cards_) {
    const StartChoice choice = start_cards_->draw(canvas, interactive);
    if (choice.closes) start_cards_.reset();
    chosen_card_ = choice.file;
    return choice.asks_for_file ? Dialog::Open : Dialog::None;
  }
  Viewer& viewer = *shown_viewer();
  viewer.set_has_clicker(wants_full_screen_);
  viewer.set_drawer(settings_.drawer);
  if (lesson_.is_in_front()) {
    const LessonScreen::Asked asked = lesson_.draw(canvas, settings_, interactive);
    if (asked.start_screen) show_start_screen();
    return asked.dialog;
  }
  viewer.set_large(settings_.is_large);
  viewer.set_alone(settings_.is_alone);
  viewer.set_has_lesson(lesson_.has_lesson());
  viewer.set_welcome(welcome_ && shell_->cover() < Cover::Export ? &*welcome_ : nullptr);
  const Dialog asked = viewer.draw(canvas, interactive);
  follow_welcome();
  if (std::exchange(settings_.drawer, viewer.drawer()) != viewer.drawer()) shell_->keep(settings_);
  return asked;
}

void Player::follow_welcome() {
  if (!welcome_ || !welcome_->was_shown()) return;
  if (std::exchange(settings_.is_first_start, false)) shell_->keep(settings_);
  if (welcome_->answer() == Welcome::Answer::FirstLesson) {
    const std::vector<StartCard> cards = shell_->start_cards();
    const auto first = std::ranges::find(cards, StartCard::Shelf::Lessons, &StartCard::shelf);
    if (first != cards.end()) chosen_card_ = first->file;
  }
  if (welcome_->answer() != Welcome::Answer::None) welcome_.reset();
}

void Player::change_settings(Tool tool) {
  const DisplaySettings before = settings_;
  if (tool == Tool::FullScreen) wants_full_screen_ = !wants_full_screen_;
  if (tool == Tool::Large) settings_.is_large = !settings_.is_large;
  if (tool == Tool::Light) settings_.is_light = !settings_.is_light;
  if (tool == Tool::Alone) settings_.is_alone = !settings_.is_alone;
  if (tool == Tool::Calm) {
    settings_.is_calm = !settings_.is_calm;
    announce({settings_.is_calm ? "Reduced motion" : "Full motion"});
  }
  if (settings_ != before) shell_->keep(settings_);
}

void Player::draw_dialogs(Canvas& canvas, Dialog asked) {
  shell_->draw_dialogs(canvas);
  Tool tool = asked == Dialog::ExportPage ? Tool::ExportPage : pressed_tool();
  if (settings_.is_alone && !start_cards_ && shell_->cover() == Cover::None && asks_for_panels(canvas))
    tool = Tool::Alone;
  shows_keys_ = shows_keys_ ? draw_key_list(canvas, tool) : asked == Dialog::Keys;
  if (asked == Dialog::Open && !shell_->choose_file()) announce(needs_desktop("Choosing a file"));
  if (asked == Dialog::Lessons) lesson_.has_lesson() ? lesson_.come_back() : show_start_screen();
  change_settings(tool);
  if (has_dialog()) return;
  if (ImGui::IsKeyPressed(ImGuiKey_F10, false)) show_start_screen();
  if (const Viewer* shown = shown_viewer();
      shown != nullptr && !shown->navigator().live() && !ImGui::GetIO().WantTextInput && pressed_once(ImGuiKey_E))
    announce({"This is a recording. Editing needs its program, open in Warpglass's desktop program.", Tone::Waste});
  if (tool >= Tool::AddStep && !shell_->use_tool(tool)) {
    announce(needs_desktop(tool == Tool::AddStep      ? "Making a lesson"
                           : tool == Tool::ExportPage ? "Exporting a page"
                                                      : "Saving the screen"));
  }
}

void Player::save(Navigator& navigator, const action::Save& what) {
  if (!jobs_.save) {
    announce(needs_desktop("Saving"));
  } else if (!saving_) {
    saving_ = jobs_.save(navigator.recording(), what);
  }
}

void Player::follow_saving(std::unique_ptr<SaveJob> job, std::string doing) {
  saving_ = std::move(job);
  doing_ = std::move(doing);
}

void Player::carry_out_requests() {
  const Requests requests = run_->navigator().control().take_requests();
  for (const Command& command : requests.commands) run_->job().send(command);
  run_->job().ask_second_run(run_->recording(), requests);
  if (requests.save) save(run_->navigator(), *requests.save);
  if (requests.unoptimised_run && !shell_->run_unoptimised()) announce(needs_desktop("Building again"));
  if (lesson_.is_in_front()) {
    // A lesson's runs are over, so saving is all that its viewer can ask for.
    Navigator& navigator = lesson_.viewer().navigator();
    if (const std::optional<action::Save> what = navigator.control().take_requests().save) save(navigator, *what);
  }
  const std::optional<std::filesystem::path> file = std::exchange(chosen_card_, std::nullopt);
  if (file && !shell_->open_card(*file)) open(*file);
}

void Player::tick(Canvas& canvas, double seconds) {
  if (run_count_ == 0 && !lesson_.has_lesson() && !start_cards_) show_start_screen();
  if (shell_->cover() < Cover::Capture) take_news();
  run_->navigator().set_calm(settings_.is_calm);
  if (Viewer* viewer = shown_viewer()) shell_->advance(viewer->navigator(), seconds);
  announcement_.advance(seconds);

  canvas.begin_frame();
  canvas.set_theme(settings_.is_light ? Theme::light() : Theme{});
  const Dialog asked = draw_screen(canvas);
  const std::size_t screen_texts = canvas.drawn_texts().size();
  if (shell_->cover() < Cover::Question) draw_dialogs(canvas, asked);
  if (shell_->cover() < Cover::Export) {
    shell_->draw_question(canvas);
    announcement_.draw(canvas);
    if (const Viewer* viewer = shown_viewer(); viewer == nullptr || !viewer->shows_menu())
      explain_term(canvas, has_dialog() ? screen_texts : 0);
    draw_tooltip(canvas);
  }
  canvas.end_frame();
  carry_out_requests();
}

bool Player::animating() const {
  return (start_cards_ ? start_cards_->is_loading() : shown_viewer()->navigator().animating()) ||
         run_->job().needs_ticks() || saving_ || announcement_.is_shown();
}

std::string Player::title() const {
  if (start_cards_) return "start screen";
  return lesson_.is_in_front() ? lesson_.title() : describe(shown_viewer()->navigator());
}

}  // namespace wg::viz
