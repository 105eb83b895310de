#include "app/gui/shell/desktop_shell.h"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <utility>

#include "app/gui/pages/page_export.h"
#include "app/gui/shell/card_list.h"
#include "app/gui/shell/saving.h"
#include "app/gui/teaching/lesson_rerun.h"
#include "app/session/profiles.h"
#include "core/analysis/races/moments.h"
#include "core/format/extension.h"
#include "core/lesson/lesson_reader.h"
#include "core/lesson/lesson_text.h"

namespace wg::app {
namespace {

bool is_one_lesson(const std::vector<std::filesystem::path>& files) {
  return files.size() == 1 && is_lesson_file(files.front());
}

}  // namespace

DesktopShell::DesktopShell(SessionOptions options, SessionOpener opener, std::function<void()> wake, DesktopFiles files)
    : options_(std::move(options)),
      opener_(std::move(opener)),
      wake_(std::move(wake)),
      files_(std::move(files)),
      settings_(files_.settings),
      player_(disk_, *this, {player_jobs(), settings_.display(), profile_devices()}),
      author_(player_, files_.recovery) {
  options_.engine_settings.stop_at_launches = true;
  options_.engine_settings.checksum_inputs = true;
  if (is_one_lesson(options_.inputs)) {
    open_lesson(options_.inputs.front());
  } else {
    start_program();
  }
}

viz::Jobs DesktopShell::player_jobs() {
  return {.run_lesson =
              [this, options = options_](const LessonBundle& bundle, const std::string& run) {
                return std::make_unique<LessonRerun>(bundle, run, options, opener_);
              },
          .save = start_saving,
          .discard = [this](std::unique_ptr<viz::Job> job) { deleter_.add(std::move(job)); }};
}

void DesktopShell::note_opened(const std::filesystem::path& file) {
  // What comes with Warpglass has cards of its own.
  std::error_code ignored;
  if (!std::filesystem::equivalent(file.parent_path().parent_path(), files_.data_folder, ignored))
    settings_.note_opened(file);
}

void DesktopShell::start_program() {
  auto exercise = !options_.inputs.empty() && is_exercise_file(options_.inputs.front())
                      ? std::make_unique<OpenExercise>(options_, files_.work, wake_)
                      : nullptr;
  const SessionOptions options = exercise ? exercise->program_options() : options_;
  if (options_.inputs.size() == 1) note_opened(options_.inputs.front());
  // The old program must give up the GPU before the new one asks for it.
  player_.make_way_for_run();
  program_.reset();
  deleter_.add(std::exchange(exercise_, std::move(exercise)));
  program_ = std::make_unique<OpenProgram>(player_, deleter_, options, opener_, wake_, files_.recovery);
  if (exercise_) exercise_->join(*program_);
}

void DesktopShell::open_lesson(const std::filesystem::path& file) {
  std::error_code ignored;
  player_.open_lesson(file, std::filesystem::equivalent(file.parent_path(), files_.data_folder / "lessons", ignored));
  note_opened(file);
}

void DesktopShell::open(OpenRequest request) {
  export_.reset();
  if (is_one_lesson(request.files)) {
    try {
      open_lesson(request.files.front());
    } catch (const std::runtime_error& error) {
      player_.announce({error.what(), Tone::Error});
    }
    return;
  }
  // The first file names the program, and a dialog or a drop gives no order.
  std::ranges::stable_partition(request.files, [](const auto& file) { return lower_extension(file) == ".cu"; });
  leave([this, chosen = std::move(request)] {
    options_.inputs = chosen.files;
    options_.program_arguments = chosen.arguments;
    options_.record_to.clear();
    try {
      start_program();
    } catch (const std::runtime_error& error) {
      player_.announce({error.what(), Tone::Error});
    }
  });
}

void DesktopShell::close() {
  if (author_.warn_before_closing()) {
    export_.reset();
  } else {
    leave([this] { is_closed_ = true; });
  }
}

void DesktopShell::leave(std::function<void()> how) {
  if (program_ && program_->editor().has_unsaved()) {
    leaving_ = std::move(how);
  } else {
    how();
  }
}

std::optional<viz::Question> DesktopShell::question() const {
  if (leaving_) return program_->editor().unsaved_question();
  if (asks_about_page_) return page_question(player_);
  return program_ && program_->editor().offer() ? program_->editor().offer() : author_.offer();
}

void DesktopShell::settle(viz::Answer answer) {
  if (const std::function<void()> how = std::exchange(leaving_, {})) {
    if (answer == viz::Answer::No) program_->editor().discard_all();
    if (answer == viz::Answer::No || (answer == viz::Answer::Yes && program_->editor().save_all())) how();
  } else if (std::exchange(asks_about_page_, false)) {
    if (answer == viz::Answer::Yes) player_.follow_saving(start_page_export(player_), "Making the page…");
  } else if (program_ && program_->editor().offer()) {
    program_->editor().settle_offer(answer);
  } else {
    author_.settle_offer(answer);
  }
}

void DesktopShell::start_export(const viz::Navigator& shown, const char* format) {
  const std::string program = std::filesystem::path(shown.recording().info().program).stem().string();
  const std::string stem = fmt::format("{}-{}", program.empty() ? "warpglass" : program, shown.selection().launch);
  try {
    export_.emplace(unused_name(stem, format), shown,
                    Clip{.from = shown.time() < shown.duration() ? viz::fraction(shown.time(), shown.duration()) : 0});
  } catch (const std::runtime_error& error) {
    player_.announce({error.what(), Tone::Error});
  }
}

void DesktopShell::follow_export() {
  export_->capture();
  std::optional<Headline> outcome = export_->outcome();
  if (!outcome && ImGui::IsKeyPressed(ImGuiKey_Escape)) outcome = {"The export was cancelled"};
  if (!outcome) return;
  player_.announce(*outcome);
  export_.reset();
}

LessonRun DesktopShell::how_to_run() const {
  LessonRun run{.arguments = options_.program_arguments,
                .profile = options_.gpu_profile.value_or(""),
                .kernels = options_.engine_settings.kernel_pattern};
  if (program_) note_build(run, program_->build());
  if (!is_profile_name(run.profile)) run.profile.clear();
  return run;
}

std::vector<viz::StartCard> DesktopShell::start_cards() {
  return list_cards(files_.data_folder, settings_.recent(), files_.work);
}

bool DesktopShell::open_card(const std::filesystem::path& file) {
  to_open_ = OpenRequest{{file}};
  return true;
}

bool DesktopShell::choose_file() {
  file_dialog_.show(".");
  return true;
}

bool DesktopShell::use_tool(viz::Tool tool) {
  if (tool == viz::Tool::AddStep) {
    author_.show_dialog();
  } else if (tool == viz::Tool::ExportPage) {
    asks_about_page_ = player_.shown_viewer() != nullptr && !player_.is_saving();
  } else if (const viz::Viewer* shown = player_.shown_viewer()) {
    start_export(shown->navigator(), tool == viz::Tool::SavePicture ? "png" : ImGui::GetIO().KeyShift ? "mp4" : "gif");
  }
  return true;
}

bool DesktopShell::run_unoptimised() {
  program_->editor().run_unoptimised();
  return true;
}

void DesktopShell::follow_run() {
  if (program_) program_->follow_shown_run();
}

void DesktopShell::advance(viz::Navigator& shown, double seconds) {
  export_ && export_->is_capturing() ? export_->advance(shown) : shown.advance(seconds);
}

void DesktopShell::draw_dialogs(viz::Canvas& canvas) {
  if (file_dialog_.visible()) to_open_ = file_dialog_.draw(canvas);
  if (!author_.has_dialog()) return;
  if (const auto saved = author_.draw_dialog(canvas, [this] { return how_to_run(); })) note_opened(*saved);
}

void DesktopShell::draw_question(viz::Canvas& canvas) {
  if (const std::optional<viz::Question> asked = question()) answer_ = question_dialog_.draw(canvas, *asked);
}

viz::Cover DesktopShell::cover() const {
  // What is being exported must not change under it.
  if (export_) return export_->is_capturing() ? viz::Cover::Capture : viz::Cover::Export;
  if (question()) return viz::Cover::Question;
  return file_dialog_.visible() || author_.has_dialog() ? viz::Cover::Dialog : viz::Cover::None;
}

void DesktopShell::frame(viz::Canvas& canvas, double seconds) {
  const bool was_exporting = export_.has_value();
  if (program_ && cover() != viz::Cover::Capture) program_->follow_next_run();
  player_.tick(canvas, seconds);
  if (was_exporting) follow_export();
  if (exercise_) exercise_->follow(*program_, player_);
  if (program_) program_->carry_out_edits();
  if (answer_ != viz::Answer::None) settle(std::exchange(answer_, viz::Answer::None));
  if (to_open_) open(*std::exchange(to_open_, std::nullopt));
}

bool DesktopShell::animating() const {
  return player_.animating() || export_ || file_dialog_.visible() != file_dialog_.ready();
}

std::optional<RunEnd> DesktopShell::outcome() const {
  if (end() && end()->outcome == Outcome::CouldNotRun) return end();
  if (const Finding* error = first_error(player_.run().recording()))
    return RunEnd{.outcome = Outcome::Crashed, .message = error->message};
  return end();
}

std::string DesktopShell::title() const {
  if (export_) return fmt::format("exporting, {:.0f}% - Warpglass", 100 * export_->progress());
  const std::optional<viz::Question> asked = question();
  return player_.title() +
         (asked                  ? " | " + asked->title
          : file_dialog_.ready() ? " | open dialog"
                                 : "") +
         " - Warpglass";
}

}  // namespace wg::app
