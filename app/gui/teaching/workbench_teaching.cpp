// The Workbench's part in teaching: opening lessons, making one, and saving the screen for slides.
#include <fmt/format.h>
#include <imgui.h>

#include "app/gui/workbench.h"
#include "core/lesson/lesson_text.h"
#include "viz/model/lessons/lesson_page.h"
#include "viz/views/lessons/lesson_look.h"

namespace wg::app {

void Workbench::note_opened(const std::filesystem::path& file) {
  // What comes with Warpglass has cards of its own.
  std::error_code ignored;
  if (!std::filesystem::equivalent(file.parent_path().parent_path(), data_folder_, ignored))
    presenter_.note_opened(file);
}

void Workbench::open_lesson(const std::filesystem::path& file) {
  try {
    front_screen_.open(file);
    note_opened(file);
  } catch (const std::runtime_error& error) {
    presenter_.announce({error.what(), Tone::Error});
  }
}

void Workbench::follow_teaching_keys(viz::Tool tool) {
  if (ImGui::IsKeyPressed(ImGuiKey_F10, false)) front_screen_.show_start_screen();
  if (tool == viz::Tool::AddStep) step_dialog_.show();
  if ((tool != viz::Tool::SavePicture && tool != viz::Tool::SaveAnimation) || shown_viewer() == nullptr) return;
  const viz::Navigator& shown = shown_viewer()->navigator();
  const std::string program = std::filesystem::path(shown.recording().info().program).stem().string();
  const std::string stem = fmt::format("{}-{}", program.empty() ? "warpglass" : program, shown.selection().launch);
  const char* format = tool == viz::Tool::SavePicture ? "png" : ImGui::GetIO().KeyShift ? "mp4" : "gif";
  try {
    export_.emplace(unused_name(stem, format), shown,
                    Clip{.from = shown.time() < shown.duration() ? viz::fraction(shown.time(), shown.duration()) : 0});
  } catch (const std::runtime_error& error) {
    presenter_.announce({error.what(), Tone::Error});
  }
}

void Workbench::follow_export() {
  export_->capture();
  std::optional<Headline> outcome = export_->outcome();
  if (!outcome && ImGui::IsKeyPressed(ImGuiKey_Escape)) outcome = {"The export was cancelled"};
  if (!outcome) return;
  presenter_.announce(*outcome);
  export_.reset();
}

void Workbench::add_step() {
  const viz::Navigator& shown = shown_viewer()->navigator();
  LessonStep step = step_dialog_.step();
  LessonRun run{.arguments = options_.program_arguments,
                .profile = options_.gpu_profile.value_or(""),
                .kernels = options_.engine_settings.kernel_pattern};
  note_build(run, run_->build);
  if (!is_profile_name(run.profile)) run.profile.clear();
  step.run = fmt::format("run{}", runs_shown_);
  if (front_screen_.is_in_front()) std::tie(step.run, run) = front_screen_.shown_run();
  step.place = viz::place_on_screen(*shown_viewer());
  draft_.add(std::move(step), shown, run);
  step_dialog_.clear();
  step_dialog_.hide();
  presenter_.announce({fmt::format("Added step {}. F6 plays or saves the lesson.", draft_.lesson().steps.size())});
  draft_.note_changed();
}

void Workbench::settle_draft_offer(viz::Answer answer) {
  try {
    draft_.settle_offer(answer);
    if (answer == viz::Answer::Yes) step_dialog_.show({"Restored, and not saved yet.", Tone::Good});
  } catch (const std::runtime_error& error) {
    presenter_.announce({error.what(), Tone::Error});
  }
}

void Workbench::draw_step_dialog(viz::Canvas& canvas) {
  using Choice = viz::StepDialog::Choice;
  const viz::Viewer* viewer = shown_viewer();
  const Choice choice = step_dialog_.draw(canvas, draft_.lesson(), viewer != nullptr ? &viewer->navigator() : nullptr);
  if (choice != Choice::None || !step_dialog_.visible()) has_warned_of_draft_ = false;
  try {
    if (choice == Choice::Changed) draft_.note_changed();
    if (choice == Choice::Add) add_step();
    if (choice == Choice::Save) {
      const std::filesystem::path file = draft_.save({});
      note_opened(file);
      step_dialog_.set_status({"Saved " + file.string(), Tone::Good});
    }
    if (choice == Choice::Play) {
      viz::check_lesson(draft_.bundle(), "Your lesson");
      step_dialog_.hide();
      front_screen_.play(draft_.bundle(), false);
    }
  } catch (const std::runtime_error& error) {
    presenter_.announce({error.what(), Tone::Error});
  }
}

}  // namespace wg::app
