#include "app/gui/exercises/open_exercise.h"

#include "app/exercises/exercise_run.h"

namespace wg::app {

OpenExercise::OpenExercise(const SessionOptions& options, const std::filesystem::path& work_folder,
                           std::function<void()> wake)
    : options_(options),
      wake_(std::move(wake)),
      marker_(read_exercise(options.inputs.front()), options),
      work_(marker_.exercise(), work_folder),
      solution_(options.inputs.size() > 1 ? options.inputs[1] : work_.file()),
      progress_(work_.progress()) {
  const Exercise& exercise = marker_.exercise();
  if (work_folder.empty()) throw ExerciseError("There is no home folder to keep your work in.");
  if (is_exercise_file(solution_)) throw ExerciseError(solution_.string() + " is an exercise, and no work on one.");
  create_directories(work_.file().parent_path());
  begin_work(exercise, solution_);
  state_ = {.title = exercise.title, .task = exercise.task, .goals = goals_of(exercise), .is_marking = true};
  show_hints();
}

SessionOptions OpenExercise::program_options() const {
  return harnessed(options_, marker_.exercise(), solution_, size_);
}

void OpenExercise::join(OpenProgram& program) { program.set_exercise(panel_, harness_files(marker_.exercise())); }

void OpenExercise::show_hints() {
  const std::vector<std::string>& hints = marker_.exercise().hints;
  progress_.hints_seen = std::min(progress_.hints_seen, hints.size());
  state_.hints.assign(hints.begin(), hints.begin() + static_cast<std::ptrdiff_t>(progress_.hints_seen));
  state_.has_more_hints = progress_.hints_seen < hints.size();
}

void OpenExercise::keep_progress() {
  try {
    work_.keep(progress_);
  } catch (const std::runtime_error& error) {
    state_.problem = error.what();
  }
}

void OpenExercise::start_marking(std::string text) {
  marked_text_ = text;
  state_.is_marking = true;
  std::packaged_task<Marks(const std::stop_token&)> task(
      [this, text = std::move(text)](const std::stop_token& stop) { return marker_.mark(solution_, stop, text); });
  auto marking = std::make_unique<Marking>(Marking{task.get_future()});
  marking->worker = std::jthread([work = std::move(task), wake = wake_](const std::stop_token& stop) mutable {
    work(stop);
    if (wake) wake();
  });
  deleter_.add(std::exchange(marking_, std::move(marking)));
}

void OpenExercise::take_marks() {
  if (!marking_ || marking_->marks.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  state_.is_marking = false;
  state_.problem.clear();
  marked_run_ = 0;
  try {
    Marks marks = marking_->marks.get();
    if (marks.passes() && !std::exchange(progress_.has_passed, true)) keep_progress();
    state_.goals = std::move(marks.goals);
  } catch (const std::runtime_error& error) {
    state_.goals = goals_of(marker_.exercise());
    state_.problem = error.what();
  }
  marking_.reset();
}

void OpenExercise::take_wishes(OpenProgram& program) {
  const viz::ExerciseWishes wishes = panel_.take_wishes();
  if (wishes.wants_hint) {
    ++progress_.hints_seen;
    show_hints();
    keep_progress();
  }
  // As an edit, so that nothing is lost before it is run.
  if (wishes.starts_over && !program.editor().state().files.empty())
    program.editor().apply(viz::edit::Type{0, starting_file(marker_.exercise())});
  if (!wishes.shown_goal) return;
  wanted_goal_ = wishes.shown_goal;
  const std::size_t size = state_.goals[*wanted_goal_].size;
  if (std::exchange(size_, size) != size) program.editor().run_with(marker_.exercise().sizes[size]);
}

void OpenExercise::show_marks(viz::Navigator& shown, int run) {
  if (std::exchange(marked_run_, run) != run) shown.set_wrong_cells(state_.goals[size_].wrong);
  if (!wanted_goal_ || shown.launch() == nullptr) return;
  const viz::Goal& goal = state_.goals[*wanted_goal_];
  if (goal.wrong.empty()) {
    const bool is_of_error = goal.kind == viz::Goal::Kind::NoErrors;
    // An error may be in a launch that is still to come.
    if (is_of_error && shown.findings().all().empty() && shown.run_state() == viz::RunState::Running) return;
    if (is_of_error && !shown.findings().all().empty()) shown.apply(viz::action::ShowFinding{0});
    if (goal.kind == viz::Goal::Kind::Limit) shown.apply(viz::action::Pose{viz::View::Block});
    return wanted_goal_.reset();
  }
  const viz::WrongCell& first = goal.wrong.front();
  shown.apply(viz::action::SelectLaunch{first.launch});
  if (shown.selection().launch != first.launch || !shown.launch()->counts) return;
  shown.apply(viz::action::Pose{viz::View::Map});
  if (first.writer) {
    shown.apply(viz::action::SelectBlock{first.writer->block});
    shown.apply(viz::action::SelectThread{first.writer->thread / kWarpSize, first.writer->thread % kWarpSize});
  }
  wanted_goal_.reset();
}

void OpenExercise::follow(OpenProgram& program, viz::Player& player) {
  take_wishes(program);
  const Recording& recording = player.run().recording();
  const std::vector<viz::EditedFile>& files = program.editor().state().files;
  // Once the run on screen has been built, marking finds that build in the cache.
  if (files.empty() || (!recording.device() && !recording.end())) return;
  const auto run = std::ranges::find(recording.files(), files.front().source.name, &SourceFile::name);
  if (run != recording.files().end() && run->text != marked_text_) start_marking(run->text);
  take_marks();
  if (!marking_ && !program.awaits_run()) show_marks(player.run().navigator(), player.run_count());
}

}  // namespace wg::app
