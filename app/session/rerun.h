// Gets traces, trials, steps and cells of a launch that is over, by running the program again up to it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/session/session.h"
#include "app/session/times_run.h"
#include "core/trace/recording.h"

namespace wg::app {

using SessionOpener = std::function<std::unique_ptr<Session>(SessionOptions)>;

/// The second run prints nothing, changes no file, studies no other launch, and stays stopped at this one for further
/// requests.
class Rerun {
 public:
  struct Failure {
    std::uint32_t launch = 0;
    std::string reason;  ///< Whole sentences.
  };

  /// `options` are those of the first run.
  Rerun(SessionOptions options, SessionOpener opener) : options_(std::move(options)), opener_(std::move(opener)) {}

  /// Each replaces a request of its kind that is still waiting, and any about another launch. The launch, which but for
  /// try_shape() may be a trial of a shape, must be in `first_run`.
  void trace(const Recording& first_run, TraceBlock wanted);
  void try_shape(const Recording& first_run, const TryShape& wanted);
  void ask_steps(const Recording& first_run, AskSteps wanted);
  void ask_cells(const Recording& first_run, AskCells wanted);
  /// Starts a run of its own, which has the GPU to itself.
  void measure_times();
  /// Once that run is over: empty if its times have been added, and else why not. Never blocks.
  [[nodiscard]] std::optional<std::string> add_times(Recording& first_run);
  void cancel() {
    session_.reset();
    timing_.reset();
  }
  /// Adds what has arrived, in the first run's addresses, but only if both runs gave the launch the same inputs. Never
  /// blocks.
  [[nodiscard]] std::optional<Failure> add_traces(Recording& first_run);
  /// The requests for steps and cells that have been dealt with since the last call, with a result or without.
  [[nodiscard]] std::vector<Command> take_answered() { return std::exchange(answered_, {}); }

 private:
  /// `launch` may be a trial. A run that has to be started traces `block` at once.
  void run_to(const Recording& first_run, std::uint32_t launch, std::optional<std::uint64_t> block);
  /// Whether it has brought all that was asked for.
  [[nodiscard]] bool is_idle() const;
  /// Each is empty if nothing is wrong so far.
  [[nodiscard]] std::string follow(Recording& first_run);
  [[nodiscard]] std::string pursue(Recording& first_run);
  [[nodiscard]] std::string ask(const Command& command);
  /// Each ends the request of its kind, or returns what the engine must be asked for that.
  [[nodiscard]] std::optional<Command> pursue_trace(Recording& first_run, const Launch& original,
                                                    const Launch& repeated);
  [[nodiscard]] std::optional<Command> pursue_cells(Recording& first_run, const Launch& original,
                                                    const Launch& repeated);
  [[nodiscard]] std::optional<Command> pursue_steps(Recording& first_run, const Launch& original,
                                                    const Launch& repeated);

  SessionOptions options_;
  SessionOpener opener_;
  std::unique_ptr<Session> session_;
  Recording second_run_;
  std::unique_ptr<Session> timing_;
  CallsOfRun timed_;
  std::uint32_t launch_ = 0;
  std::optional<TraceBlock> wanted_trace_;
  std::optional<TryShape> wanted_trial_;
  std::optional<AskSteps> wanted_steps_;
  std::optional<AskCells> wanted_cells_;
  std::vector<Command> answered_;
  std::optional<Command> asked_;
  std::uint64_t answered_at_stop_ = 0;
};

}  // namespace wg::app
