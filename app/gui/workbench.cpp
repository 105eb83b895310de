#include "app/gui/workbench.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/session/local/engine_choice.h"
#include "core/file/extension.h"
#include "core/lesson/lesson_file.h"
#include "core/trace/codec.h"
#include "viz/views/panels/shortcuts.h"

namespace wg::app {
namespace {

/// Stands behind a lesson until a program is opened.
class NoSession final : public Session {
 public:
  std::vector<Event> take_events() override { return {}; }
  void wait() override {}
  void send(const Command& /*command*/) override {}
  [[nodiscard]] bool is_live() const override { return false; }
};

bool is_one_lesson(const std::vector<std::filesystem::path>& files) {
  return files.size() == 1 && is_lesson_file(files.front());
}

}  // namespace

Workbench::Run::Run(SessionOptions options, SessionOptions for_rerun, const SessionOpener& opener)
    : build(options.build),
      session(opener(std::move(options))),
      viewer(recording, session->is_live()),
      rerun(std::move(for_rerun), opener) {
  viewer.set_profiles(profile_devices());
}

void Workbench::Run::take_events() {
  for (Event& event : session->take_events()) {
    if (recording.end()) break;
    try {
      recording.apply(std::move(event));
    } catch (const MalformedData& problem) {
      session->send(Cancel{});
      RunEnd end;
      end.outcome = Outcome::CouldNotRun;
      end.message = std::string("The recording is damaged: ") + problem.what();
      recording.apply(std::move(end));
    }
  }
}

Workbench::Workbench(SessionOptions options, SessionOpener opener, std::function<void()> wake,
                     const WorkbenchFiles& files)
    : options_(std::move(options)),
      opener_(std::move(opener)),
      wake_(std::move(wake)),
      data_folder_(files.data_folder),
      recovery_(files.recovery),
      presenter_(files.settings),
      front_screen_(files.data_folder, presenter_.settings(), options_, opener_),
      draft_(files.recovery) {
  if (options_.inputs.size() == 1) note_opened(options_.inputs.front());
  if (is_one_lesson(options_.inputs)) front_screen_.open(std::exchange(options_.inputs, {}).front());
  options_.engine_settings.stop_at_launches = true;
  options_.engine_settings.checksum_inputs = true;
  start();
}

void Workbench::start() {
  // The old program must give up the GPU before the new one asks for it.
  run_.reset();
  next_run_.reset();
  program_.reset();
  program_ = std::make_unique<Program>(options_, wake_, recovery_);
  const SessionOpener none = [](const SessionOptions&) { return std::make_unique<NoSession>(); };
  run_ = std::make_unique<Run>(program_->input.for_first_run(options_), program_->editing.options(),
                               front_screen_.is_in_front() ? none : opener_);
  ++runs_shown_;
  run_->viewer.set_edit_panel(&program_->panel);
}

void Workbench::reload() {
  if (run_->viewer.navigator().launch() != nullptr) program_->place = viz::Bookmark(run_->viewer.navigator());
  const SessionOptions for_rerun = program_->editing.options();
  SessionOptions options = for_rerun;
  options.engine_settings.trace_blocks.push_back(program_->place.block());
  deleter_.add(std::exchange(next_run_, std::make_unique<Run>(std::move(options), for_rerun, opener_)));
  next_run_->viewer.navigator().apply(viz::action::SelectLaunch{program_->place.launch()});
}

void Workbench::follow_reload() {
  Editing& editing = program_->editing;
  const Recording& recording = next_run_->recording;
  viz::Navigator& navigator = next_run_->viewer.navigator();
  next_run_->take_events();
  navigator.sync();
  editing.follow(*next_run_->session, recording);
  for (const Command& command : navigator.control().take_requests().commands) next_run_->session->send(command);
  const bool is_built = recording.device() || recording.progress().activity == Activity::Starting;
  if (is_built && !std::exchange(run_->is_released, true)) run_->session->send(Cancel{});

  const bool has_failed = recording.end() && recording.end()->outcome == Outcome::CouldNotRun;
  if (has_failed && !run_->recording.launches().empty()) {
    editing.note_failed(*recording.end());
    give_up_reload();
  } else if (program_->place.is_reached(recording)) {
    show_next_run();
  } else {
    editing.note_progress(recording.progress(), program_->place.launch());
  }
}

void Workbench::give_up_reload() {
  deleter_.add(std::move(next_run_));
  run_->is_released = false;
}

void Workbench::show_next_run() {
  const viz::Navigator& old = run_->viewer.navigator();
  if (old.launch() != nullptr) {
    // The user may have moved on during the build.
    program_->place = viz::Bookmark(old);
    program_->earlier = std::make_unique<Recording>(std::move(run_->recording));
  }
  deleter_.add(std::exchange(run_, std::move(next_run_)));
  ++runs_shown_;
  run_->viewer.set_edit_panel(&program_->panel);
  run_->viewer.set_earlier(program_->earlier.get());
  program_->place.restore(run_->viewer.navigator());
  program_->editing.note_shown();
  navigator().control().hold_trials(program_->editing.is_timing());
}

void Workbench::leave(std::function<void()> how) {
  if (program_->editing.has_unsaved()) {
    leaving_ = std::move(how);
  } else {
    how();
  }
}

std::optional<viz::Question> Workbench::question() const {
  if (leaving_) return program_->editing.unsaved_question();
  const std::optional<viz::Question> edits = program_->editing.offer();
  return edits ? edits : draft_.offer();
}

void Workbench::settle(viz::Answer answer) {
  Editing& editing = program_->editing;
  if (const std::function<void()> how = std::exchange(leaving_, {})) {
    if (answer == viz::Answer::No) editing.discard_all();
    if (answer == viz::Answer::No || (answer == viz::Answer::Yes && editing.save_all())) how();
  } else if (editing.offer()) {
    editing.settle_offer(answer);
  } else {
    settle_draft_offer(answer);
  }
}

void Workbench::close() {
  if (draft_.is_unsaved() && !std::exchange(has_warned_of_draft_, true)) {
    export_.reset();
    step_dialog_.show({draft_.has_recovery_copy() ? "Not saved. Close the window again, and the next one will offer it."
                                                  : "Not saved. Closing the window again discards it.",
                       Tone::Waste});
    return;
  }
  leave([this] { is_closed_ = true; });
}

void Workbench::open(viz::OpenRequest request) {
  export_.reset();
  if (is_one_lesson(request.files)) {
    open_lesson(request.files.front());
    return;
  }
  // The first file names the program, and a dialog or a drop gives no order.
  std::ranges::stable_partition(request.files, [](const auto& file) { return lower_extension(file) == ".cu"; });
  leave([this, chosen = std::move(request)] {
    options_.inputs = chosen.files;
    options_.program_arguments = chosen.arguments;
    options_.record_to.clear();
    if (chosen.files.size() == 1) note_opened(chosen.files.front());
    front_screen_.step_aside();
    start();
  });
}

void Workbench::take_events() {
  if (next_run_) follow_reload();
  Recording& recording = run_->recording;
  const std::uint64_t revision = recording.revision();
  if (!run_->is_released) run_->take_events();
  // The run on screen speaks for the files only until they are first edited.
  if (!program_->editing.has_rerun()) program_->editing.follow(*run_->session, recording);
  program_->editing.update(recording, run_->viewer.navigator().selection().launch);
  take_rerun_events();
  if (std::optional<Headline> saved = saver_.take_outcome())
    (front_screen_.viewer() != nullptr ? *front_screen_.viewer() : run_->viewer)
        .navigator()
        .control()
        .note_saved(std::move(*saved));
  front_screen_.update();
  viz::RunControl& control = navigator().control();
  const bool was_holding = control.holds_trials();
  control.hold_trials(program_->editing.is_timing());
  if (recording.revision() != revision || was_holding != control.holds_trials()) navigator().sync();
}

void Workbench::take_rerun_events() {
  if (const std::optional<Rerun::Failure> failure = run_->rerun.add_traces(run_->recording)) {
    run_->viewer.navigator().control().note_rerun_failed(failure->launch, failure->reason);
  }
}

void Workbench::carry_out(const viz::Requests& requests) {
  for (const Command& command : requests.commands) run_->session->send(command);
  if (requests.ends_rerun) run_->rerun.cancel();
  if (requests.rerun) run_->rerun.trace(run_->recording, *requests.rerun);
  if (requests.rerun_trial) run_->rerun.try_shape(run_->recording, *requests.rerun_trial);
  if (requests.save) saver_.save(run_->recording, *requests.save);
  Editing& editing = program_->editing;
  if (requests.unoptimised_run) editing.run_unoptimised();
  for (const viz::Edit& edit : program_->panel.take_edits()) {
    if (std::holds_alternative<viz::edit::Stop>(edit)) give_up_reload();
    editing.apply(edit);
  }
  if (editing.take_run_request()) reload();
}

void Workbench::draw_screen(viz::Canvas& canvas) {
  const bool is_covered = has_dialog() || export_;
  if (viz::Viewer* viewer = shown_viewer()) viewer->set_has_clicker(presenter_.wants_full_screen());
  FrontScreen::Asked asked;
  if (front_screen_.is_in_front()) {
    asked = front_screen_.draw(canvas, !is_covered);
  } else {
    run_->viewer.set_large(presenter_.settings().is_large);
    run_->viewer.set_has_lesson(front_screen_.has_lesson());
    asked.dialog = run_->viewer.draw(canvas, !is_covered);
  }
  if (export_ || question()) return;
  if (asked.file) to_open_ = viz::OpenRequest{{*asked.file}};
  if (file_dialog_.visible()) to_open_ = file_dialog_.draw(canvas);
  if (step_dialog_.visible()) draw_step_dialog(canvas);
  viz::Tool tool = viz::pressed_tool();
  shows_keys_ = shows_keys_ ? viz::draw_key_list(canvas, tool) : asked.dialog == viz::Dialog::Keys;
  if (asked.dialog == viz::Dialog::Open) file_dialog_.show(".");
  if (asked.dialog == viz::Dialog::Lessons) front_screen_.come_back();
  presenter_.apply(tool);
  if (!has_dialog()) follow_teaching_keys(tool);
}

void Workbench::frame(viz::Canvas& canvas, double seconds) {
  const bool was_exporting = export_.has_value();
  // What is being exported must not change under it.
  const bool is_capturing = export_ && export_->is_capturing();
  if (!is_capturing) take_events();
  navigator().set_calm(presenter_.settings().is_calm);
  if (viz::Viewer* viewer = shown_viewer())
    is_capturing ? export_->advance(viewer->navigator()) : viewer->navigator().advance(seconds);

  canvas.begin_frame();
  presenter_.begin_frame(canvas, seconds);
  draw_screen(canvas);
  viz::Answer answer = viz::Answer::None;
  if (!export_) {
    if (const std::optional<viz::Question> asked = question()) answer = question_dialog_.draw(canvas, *asked);
    presenter_.draw_announcement(canvas);
    viz::draw_tooltip(canvas);
  }
  canvas.end_frame();
  if (was_exporting) follow_export();

  carry_out(navigator().control().take_requests());
  if (viz::Viewer* viewer = front_screen_.viewer()) {
    const viz::Requests requests = viewer->navigator().control().take_requests();
    if (requests.save) saver_.save(viewer->navigator().recording(), *requests.save);
  }
  if (answer != viz::Answer::None) settle(answer);
  if (to_open_) open(*std::exchange(to_open_, std::nullopt));
}

bool Workbench::animating() const {
  return (front_screen_.is_in_front() ? front_screen_.animating() : run_->viewer.navigator().animating()) ||
         saver_.busy() || export_ || presenter_.is_announcing() || file_dialog_.visible() != file_dialog_.ready();
}

std::optional<RunEnd> Workbench::outcome() const {
  if (end() && end()->outcome == Outcome::CouldNotRun) return end();
  for (const Launch& launch : run_->recording.launches()) {
    if (const Finding* error = first_error(launch))
      return RunEnd{.outcome = Outcome::Crashed, .message = error->message};
  }
  return end();
}

std::string Workbench::title() const {
  if (export_) return fmt::format("exporting, {:.0f}% - Warpglass", 100 * export_->progress());
  return (front_screen_.is_in_front() ? front_screen_.title() : viz::describe(run_->viewer.navigator())) +
         (question()             ? " | " + question()->title
          : file_dialog_.ready() ? " | open dialog"
                                 : "") +
         " - Warpglass";
}

}  // namespace wg::app
