// Sweeps without a window: asking an engine for them, and finding their trials.
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "app/session/session.h"
#include "core/source/constants.h"
#include "core/trace/recording.h"

namespace wg::app::cli {

struct SweepOptions {
  /// Empty for no sweep.
  std::vector<std::uint32_t> launches;
  /// Empty for sweep_blocks().
  std::vector<Dim3> blocks;
  /// Empty for one that covers the launch's threads.
  std::optional<Dim3> grid;
  /// Each is tried with each block. Empty for scaled_shared_bytes().
  std::vector<std::uint32_t> shared_bytes;
  /// Whether to try no shapes where a constant sets the block, and that constant's values in their place.
  bool yields_to_constant = false;
  /// Those of the build, which block_constant() must know.
  std::vector<std::string> defines;
  /// If not empty, this constant's `values` are tried in place of shapes; values_to_try() if there are none.
  std::string constant;
  /// Of several with that name, the one on this line; 0 for the one that does most for the launch.
  std::uint32_t constant_line = 0;
  std::vector<std::int64_t> values;

  [[nodiscard]] bool names_shapes() const { return !blocks.empty() || grid || !shared_bytes.empty(); }
};

/// As block_constant(), for one of the recording's launches.
[[nodiscard]] std::optional<Constant> block_constant_of(const Recording& recording, const Launch& launch,
                                                        const SweepOptions& options);

/// Answers the stops of a live run.
class Sweeper {
 public:
  explicit Sweeper(SweepOptions options) : options_(std::move(options)) {}

  /// Call this for each Stopped. The first time at a launch, it queues the launch's trials, if any, and Resume.
  void operator()(const Recording& recording, Session& session);

 private:
  SweepOptions options_;
  std::uint32_t answered_launch_ = 0;
  std::uint32_t next_trial_ = kFirstTrial;
};

/// The launch's finished trials of the shapes that the options name, in that order; or, if they name none, one of each
/// shape. Throws std::runtime_error if there is none, or if a run that was not cut short lacks a named one.
[[nodiscard]] std::vector<const Launch*> swept_trials(const Recording& recording, const Launch& launch,
                                                      const SweepOptions& options);
/// For a recording that is good without them.
void warn_of_missing_sweeps(const Recording& recording, const SweepOptions& options, std::ostream& err);

}  // namespace wg::app::cli
