// Traces blocks, and tries other shapes, of a launch that is over, by running the program again up to it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/session/session.h"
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

  /// Each replaces a request of its kind that is still waiting, and any about another launch. The launch, which for a
  /// trace may be a trial of a shape, must be in `first_run`.
  void trace(const Recording& first_run, TraceBlock wanted);
  void try_shape(const Recording& first_run, const TryShape& wanted);
  void cancel() { session_.reset(); }
  /// Adds the trials that have arrived, and the traces in the first run's addresses, but only if both runs gave the
  /// launch the same inputs. Never blocks.
  [[nodiscard]] std::optional<Failure> add_traces(Recording& first_run);

 private:
  void run_to(const Recording& first_run, std::uint32_t launch, std::vector<Dim3> trace_blocks);
  /// Whether it has brought all that was asked for.
  [[nodiscard]] bool is_idle(const Recording& first_run) const;
  /// Each is empty if nothing is wrong so far.
  [[nodiscard]] std::string follow(Recording& first_run);
  [[nodiscard]] std::string ask(const Command& command);

  SessionOptions options_;
  SessionOpener opener_;
  std::unique_ptr<Session> session_;
  Recording second_run_;
  std::uint32_t launch_ = 0;
  std::optional<TraceBlock> wanted_trace_;
  std::optional<TryShape> wanted_trial_;
  std::optional<Command> asked_;
  std::uint64_t answered_at_stop_ = 0;
};

}  // namespace wg::app
