// The viewer's hold on a live program: letting it go on, breakpoints, and asking for traces, trials and data.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/analysis/costs/shapes.h"
#include "core/explain/headline.h"
#include "core/trace/recording.h"
#include "viz/model/navigation/actions.h"

namespace wg::viz {

struct NavigatorParts;

/// The number of the program's own launch, which this is or is a trial of.
[[nodiscard]] inline std::uint32_t own_number(const Launch& launch) {
  return launch.begin.trial ? launch.begin.trial->of_launch : launch.begin.launch;
}

[[nodiscard]] Breakpoint breakpoint_for(const Kernel& kernel);

/// What the viewer wants of whoever runs the program.
struct Requests {
  std::vector<Command> commands;
  /// A block of a launch that is over, which only another run can trace. It replaces the one before.
  std::optional<TraceBlock> rerun;
  /// Likewise a trial of such a launch.
  std::optional<TryShape> rerun_trial;
  /// Likewise its steps and cells. Each is answered by RunControl::note_answered(), unless that run fails.
  std::optional<AskSteps> rerun_steps;
  std::optional<AskCells> rerun_cells;
  std::optional<action::Save> save;
  bool ends_rerun = false;
  /// Answered by RunControl::note_measured().
  bool measures_times = false;
  bool unoptimised_run = false;
};

/// What the viewer wants of whoever holds the program's text, about the constant that sets the selected launch's block.
struct ConstantWish {
  /// Runs the program with this value. Empty for a sweep.
  std::optional<std::int64_t> value;
};

enum class TraceWait { None, Engine, Rerun };

class RunControl {
 public:
  /// The recording must outlive this.
  RunControl(const Recording& recording, bool live) : recording_(&recording), live_(live) {}

  void on(action::NextLaunch action, NavigatorParts& parts);
  void on(action::Run action, NavigatorParts& parts);
  void on(const action::ToggleBreakpoint& action, NavigatorParts& parts);
  void on(action::CancelRun action, NavigatorParts& parts);
  void on(action::CancelRerun action, NavigatorParts& parts);
  void on(action::MeasureTimes action, NavigatorParts& parts);
  void on(action::RunUnoptimised action, NavigatorParts& parts);
  void on(const action::Save& action, NavigatorParts& parts);

  [[nodiscard]] bool live() const { return live_; }
  [[nodiscard]] bool can_resume() const;
  void resume(bool stop_again);
  void cancel();

  /// Lets the program go on until it stops at that launch, or at one with a breakpoint.
  void run_to(std::uint32_t launch);
  /// Keeps run_to() going. Call it after events were added.
  void sync();
  [[nodiscard]] bool is_running_on() const { return target_launch_ != 0; }

  [[nodiscard]] const std::set<Breakpoint>& breakpoints() const { return breakpoints_; }
  [[nodiscard]] bool breaks_at(const Launch& launch) const;

  /// Asks for a trace, once, if there is a way to get it.
  void want_trace(const Launch& launch, std::uint64_t block, bool may_rerun);
  /// The same for the twin's steps. It is called again and again until they are there.
  void want_steps(const Launch& launch, const std::vector<std::uint64_t>& blocks, bool may_rerun);
  [[nodiscard]] TraceWait wait_for_steps(const Launch& launch) const { return awaited_steps_.wait_for(launch); }
  /// The same for a window of an array. A newer wish replaces one that has not been sent.
  void want_cells(const Launch& launch, std::uint32_t array, const CellWindow& window, bool may_rerun);
  [[nodiscard]] TraceWait wait_for_cells(const Launch& launch) const { return awaited_cells_.wait_for(launch); }
  /// Whether the engine is stopped at the launch, so that no second run is needed.
  [[nodiscard]] bool can_ask_engine(const Launch& launch) const { return is_stopped_at(own_number(launch)); }
  [[nodiscard]] TraceWait wait_for(std::uint32_t launch, std::uint64_t block) const;
  [[nodiscard]] bool can_rerun(const Launch& launch) const;
  void cancel_rerun();
  /// Says why another run could not trace the launch. It is not tried again.
  void note_rerun_failed(std::uint32_t launch, std::string reason);
  /// Says that it has done what it could about a request for steps or cells.
  void note_answered(const Command& request);
  /// Empty if it has not failed.
  [[nodiscard]] std::string rerun_failure(std::uint32_t launch) const;

  /// Whether other shapes of one of the program's launches can be tried, now or once the engine is free.
  [[nodiscard]] bool can_try(const Launch& launch) const;
  /// Whether one can be asked for now: only one is on its way at a time.
  [[nodiscard]] bool is_ready_to_try(const Launch& launch) const;
  /// While something else is being timed on the GPU, no trial is asked for.
  void hold_trials(bool hold) { holds_trials_ = hold; }
  [[nodiscard]] bool holds_trials() const { return holds_trials_; }
  /// Gives the trial its number, and sends it to the engine or, if the launch is over, to another run.
  void try_shape(TryShape shape);

  /// That takes a program that has come to its end on a GPU.
  [[nodiscard]] bool can_measure() const;
  [[nodiscard]] bool is_measuring() const { return is_measuring_; }
  /// `failure` is empty if the times have come.
  void note_measured(std::string failure);
  [[nodiscard]] const std::string& measuring_failure() const { return measuring_failure_; }

  /// Only where block_constant() finds one.
  void want_constant(ConstantWish wish) { constant_wish_ = wish; }
  [[nodiscard]] std::optional<ConstantWish> take_constant_wish() { return std::exchange(constant_wish_, {}); }

  /// Says where the last save went, or why it failed.
  void note_saved(Headline outcome) { saved_ = std::move(outcome); }
  [[nodiscard]] const Headline& saved() const { return saved_; }

  /// Those since the last call.
  [[nodiscard]] Requests take_requests() { return std::exchange(requests_, {}); }

 private:
  /// The one request of its kind that is on its way.
  template <class Ask>
  struct Awaited {
    Ask ask;
    TraceWait from = TraceWait::None;
    /// From the engine: Recording::stops() once it has been answered.
    std::uint64_t answered_at_stop = 0;

    [[nodiscard]] TraceWait wait_for(const Launch& launch) const {
      return ask.launch == launch.begin.launch ? from : TraceWait::None;
    }
  };

  [[nodiscard]] bool is_stopped_at(std::uint32_t launch) const {
    return can_resume() && recording_->stopped_at() == launch;
  }
  void send_to_engine(Command command);
  /// There is one other run, so what was asked of it about another launch is dropped.
  void rerun_for(std::uint32_t launch);
  /// Who can be asked about the launch now.
  [[nodiscard]] TraceWait source_for(const Launch& launch, bool may_rerun) const;
  /// Ends the waits for steps and cells that the engine has answered, and passes on a wish that had to wait.
  void follow_answers();
  /// They got no answer, through no fault of their own, so they may be asked for again.
  void forget_awaited_steps();
  void forget_awaited_cells();

  const Recording* recording_;
  bool live_;
  Requests requests_;
  std::uint32_t resumed_launch_ = 0;
  std::uint32_t target_launch_ = 0;
  std::set<Breakpoint> breakpoints_;
  std::optional<TraceBlock> asked_of_engine_;
  std::uint64_t answered_at_stop_ = 0;  ///< Recording::stops() once the engine has answered every request.
  std::optional<TraceBlock> asked_of_rerun_;
  std::map<std::uint32_t, std::string> failed_reruns_;
  std::uint32_t rerun_launch_ = 0;
  std::optional<TryShape> awaited_trial_;
  bool awaits_rerun_trial_ = false;
  bool holds_trials_ = false;
  std::uint32_t next_trial_ = kFirstTrial;
  std::uint32_t refused_launch_ = 0;  ///< The engine answered a TryShape for it with no trial.
  Awaited<AskSteps> awaited_steps_;
  /// By launch and block. What an answer has not brought is not asked for again.
  std::set<std::pair<std::uint32_t, std::uint64_t>> asked_steps_;
  Awaited<AskCells> awaited_cells_;
  std::vector<AskCells> asked_cells_;
  /// The newest, while an earlier one is awaited.
  struct CellsWish {
    const Launch* launch = nullptr;
    std::uint32_t array = 0;
    CellWindow window;
    bool may_rerun = false;
  };
  std::optional<CellsWish> cells_wish_;
  std::optional<ConstantWish> constant_wish_;
  bool is_measuring_ = false;
  std::string measuring_failure_;
  Headline saved_;
};

}  // namespace wg::viz
