// Traces blocks of a launch that is over, by running the program again up to it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/session/session.h"
#include "core/trace/recording.h"

namespace wg {

using SessionOpener = std::function<std::unique_ptr<Session>(SessionOptions)>;

/// The second run prints nothing, studies no other launch, and stays stopped at this one for further blocks.
class Rerun {
 public:
  struct Failure {
    std::uint32_t launch = 0;
    std::string reason;  ///< Whole sentences.
  };

  /// `options` are those of the first run.
  Rerun(SessionOptions options, SessionOpener opener) : options_(std::move(options)), opener_(std::move(opener)) {}

  /// Replaces a request that is still waiting. The launch must be in `first_run`.
  void trace(const Recording& first_run, TraceBlock wanted);
  void cancel() { session_.reset(); }
  /// Adds the traces that have arrived, in the first run's addresses, but only if both runs gave the launch the same
  /// inputs. Never blocks.
  [[nodiscard]] std::optional<Failure> add_traces(Recording& first_run);

 private:
  /// Empty if nothing is wrong so far.
  [[nodiscard]] std::string follow(Recording& first_run);

  SessionOptions options_;
  SessionOpener opener_;
  std::unique_ptr<Session> session_;
  Recording second_run_;
  TraceBlock wanted_;
  std::optional<std::uint64_t> asked_block_;
  std::uint64_t answered_at_stop_ = 0;
};

}  // namespace wg
