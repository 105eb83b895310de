#include "app/gui/workbench.h"

#include <algorithm>
#include <utility>

#include "app/session/engine_choice.h"
#include "core/trace/codec.h"
#include "viz/views/shortcuts.h"

namespace wg {

Workbench::Run::Run(SessionOptions options, const SessionOpener& opener)
    : input(options),
      session(opener(input.for_first_run(options))),
      viewer(recording, session->is_live()),
      rerun(input.for_rerun(std::move(options)), opener) {
  viewer.set_profiles(profile_devices());
}

Workbench::Workbench(SessionOptions options, SessionOpener opener)
    : options_(std::move(options)), opener_(std::move(opener)) {
  options_.engine_settings.stop_at_launches = true;
  options_.engine_settings.checksum_inputs = true;
  start();
}

void Workbench::start() {
  // The old program must give up the GPU before the new one asks for it.
  run_.reset();
  run_ = std::make_unique<Run>(options_, opener_);
}

void Workbench::open(OpenRequest request) {
  // The first file names the program, and a dialog or a drop gives no order.
  std::ranges::stable_partition(request.files, [](const auto& file) { return file.extension() == ".cu"; });
  options_.inputs = std::move(request.files);
  options_.program_arguments = std::move(request.arguments);
  options_.record_to.clear();
  start();
}

void Workbench::take_events() {
  Recording& recording = run_->recording;
  const std::uint64_t revision = recording.revision();
  for (Event& event : run_->session->take_events()) {
    if (recording.end()) break;
    try {
      recording.apply(std::move(event));
    } catch (const MalformedData& problem) {
      run_->session->send(Cancel{});
      RunEnd end;
      end.outcome = Outcome::CouldNotRun;
      end.message = std::string("The recording is damaged: ") + problem.what();
      recording.apply(std::move(end));
    }
  }
  take_rerun_events();
  if (std::optional<Headline> saved = saver_.take_outcome())
    run_->viewer.navigator().control().note_saved(std::move(*saved));
  if (recording.revision() != revision) run_->viewer.navigator().sync();
}

void Workbench::take_rerun_events() {
  if (const std::optional<Rerun::Failure> failure = run_->rerun.add_traces(run_->recording)) {
    run_->viewer.navigator().control().note_rerun_failed(failure->launch, failure->reason);
  }
}

void Workbench::carry_out(const Requests& requests) {
  for (const Command& command : requests.commands) run_->session->send(command);
  if (requests.ends_rerun) run_->rerun.cancel();
  if (requests.rerun) run_->rerun.trace(run_->recording, *requests.rerun);
  if (requests.rerun_trial) run_->rerun.try_shape(run_->recording, *requests.rerun_trial);
  if (requests.save) saver_.save(run_->recording, *requests.save);
  if (!requests.unoptimised_run) return;
  const std::uint32_t launch = run_->viewer.navigator().selection().launch;
  const View view = run_->viewer.navigator().view();
  options_.build.debug = true;
  start();
  run_->viewer.navigator().apply(action::Show{view});
  run_->viewer.navigator().apply(action::SelectLaunch{launch});
}

void Workbench::frame(Canvas& canvas, double seconds) {
  take_events();
  Navigator& navigator = run_->viewer.navigator();
  navigator.advance(seconds);

  canvas.begin_frame();
  const Dialog asked = run_->viewer.draw(canvas, !file_dialog_.visible() && !shows_keys_);
  std::optional<OpenRequest> request;
  if (file_dialog_.visible()) request = file_dialog_.draw(canvas);
  shows_keys_ = shows_keys_ ? draw_key_list(canvas) : asked == Dialog::Keys;
  if (asked == Dialog::Open) file_dialog_.show(".");
  draw_tooltip(canvas);
  canvas.end_frame();

  carry_out(navigator.control().take_requests());
  if (request) open(std::move(*request));
}

std::string Workbench::title() const {
  return describe(run_->viewer.navigator()) + (file_dialog_.ready() ? " | open dialog" : "") + " - Warpglass";
}

}  // namespace wg
