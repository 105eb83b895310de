#include "app/gui/editing/open_program.h"

#include <optional>
#include <utility>
#include <vector>

#include "core/analysis/launch_outline.h"

namespace wg::app {

OpenProgram::OpenProgram(viz::Player& player, BackgroundDeleter& deleter, const SessionOptions& options,
                         SessionOpener opener, std::function<void()> wake, const std::filesystem::path& recovery)
    : player_(&player),
      deleter_(&deleter),
      opener_(std::move(opener)),
      input_(options),
      editor_(input_.for_rerun(options), std::move(wake), recovery),
      panel_(editor_.state()) {
  prepare_run(input_.for_first_run(options));
  player.set_run(std::move(next_run_));
  shown_job_ = next_job_;
}

void OpenProgram::prepare_run(SessionOptions options) {
  auto job = std::make_unique<SessionJob>(std::move(options), editor_.options(), opener_);
  next_job_ = job.get();
  has_outlined_next_run_ = false;
  deleter_->add(std::exchange(next_run_, player_->make_run(std::move(job))));
  next_run_->viewer().set_edit_panel(&panel_);
}

viz::Bookmark OpenProgram::current_place() const {
  const viz::Navigator& shown = player_->run().navigator();
  viz::Bookmark place = shown.launch() != nullptr ? viz::Bookmark(shown) : place_;
  for (const auto& [from, to] : outline_moves_) place.follow(from, to);
  return place;
}

void OpenProgram::close_outline() {
  if (viz::ViewedRun* outline = player_->outline()) outline_moves_.back().second = viz::Bookmark(outline->navigator());
  player_->drop_outline();
}

void OpenProgram::run_again() {
  close_outline();
  place_ = current_place();
  SessionOptions options = editor_.options();
  options.engine_settings.trace_blocks.push_back(place_.block());
  prepare_run(std::move(options));
  next_run_->navigator().apply(viz::action::SelectLaunch{place_.launch()});
}

void OpenProgram::follow_next_run() {
  if (!next_run_) return;
  const Recording& recording = next_run_->recording();
  next_run_->take_events();
  next_run_->navigator().sync();
  editor_.follow(next_job_->session(), recording);
  for (const Command& command : next_run_->navigator().control().take_requests().commands) next_job_->send(command);
  const bool is_built = recording.device() || recording.progress().activity == Activity::Starting;
  if (is_built) shown_job_->release();

  const bool has_failed = recording.end() && recording.end()->outcome == Outcome::CouldNotRun;
  if (has_failed && !player_->run().recording().launches().empty()) {
    editor_.note_failed(*recording.end());
    give_up_next_run();
  } else if (place_.is_reached(recording)) {
    show_next_run();
  } else {
    editor_.note_progress(recording.progress(), place_.launch());
    if (!has_outlined_next_run_) show_outline();
    if (viz::ViewedRun* outline = player_->outline()) outline->recording().apply(recording.progress());
  }
}

void OpenProgram::show_outline() {
  // Facts may be ahead of the events, and the outline names a file of the run.
  const build::BuildFacts facts = next_job_->session().build_facts();
  const Recording& coming = next_run_->recording();
  const std::optional<Device>& device = player_->run().recording().device();
  if (!facts.outline || !device || coming.files().size() != facts.paths.size()) return;
  has_outlined_next_run_ = true;
  std::optional<Recording> outlined = outlined_run(coming, *facts.outline, *device);
  const viz::Bookmark place = current_place();
  // With no counts there is nothing to compare, so the last comparison stays.
  if (!outlined || place.view() == viz::View::Compare) return;
  viz::ViewedRun& outline = player_->show_outline(std::move(*outlined));
  outline.viewer().set_edit_panel(&panel_);
  place.restore(outline.navigator());
  const viz::Bookmark opened(outline.navigator());
  outline_moves_.emplace_back(opened, opened);
}

void OpenProgram::give_up_next_run() {
  deleter_->add(std::move(next_run_));
  player_->drop_outline();
  outline_moves_.clear();
  shown_job_->take_back();
}

void OpenProgram::show_next_run() {
  // The user may have moved on during the build.
  close_outline();
  place_ = current_place();
  outline_moves_.clear();
  if (viz::ViewedRun& old = player_->run(); old.navigator().launch() != nullptr)
    earlier_ = std::make_unique<Recording>(std::move(old.recording()));
  deleter_->add(player_->set_run(std::move(next_run_)));
  shown_job_ = next_job_;
  viz::ViewedRun& shown = player_->run();
  shown.viewer().set_earlier(earlier_.get());
  place_.restore(shown.navigator());
  editor_.note_shown();
  shown.navigator().control().hold_trials(editor_.is_timing());
}

void OpenProgram::follow_shown_run() {
  viz::ViewedRun& shown = player_->run();
  // The run on screen speaks for the files only until they are first edited.
  if (!editor_.has_rerun()) editor_.follow(shown_job_->session(), shown.recording());
  editor_.update(shown.recording(), shown.navigator().selection().launch);
  shown.navigator().control().hold_trials(editor_.is_timing());
}

void OpenProgram::carry_out_edits() {
  std::vector<viz::Edit> edits = panel_.take_edits();
  if (viz::ViewedRun* outline = player_->outline()) {
    for (const Command& command : outline->navigator().control().take_requests().commands) {
      if (std::holds_alternative<Cancel>(command)) edits.emplace_back(viz::edit::Stop{});
    }
  }
  for (const viz::Edit& edit : edits) {
    if (std::holds_alternative<viz::edit::Stop>(edit)) give_up_next_run();
    if (std::holds_alternative<viz::edit::Run>(edit) && panel_.has_exercise()) editor_.apply(viz::edit::Save{});
    editor_.apply(edit);
  }
  viz::Navigator& shown = player_->run().navigator();
  if (const std::optional<viz::ConstantWish> wish = shown.control().take_constant_wish();
      wish && shown.launch() != nullptr)
    editor_.try_block_constant(shown.recording(), shown.sizing().own(), wish->value);
  if (editor_.take_run_request()) run_again();
}

}  // namespace wg::app
