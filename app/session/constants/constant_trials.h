// Tries other values of a constant: each is a build and a whole run of a private copy, judged against the program's
// own.
#pragma once

#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

#include "app/session/edits/documents.h"
#include "app/session/session.h"
#include "core/source/constants.h"
#include "core/trace/recording.h"

namespace wg::app {

inline constexpr std::uint32_t kFirstConstantTrial = kFirstTrial + (1U << 30);

struct ConstantPlan {
  struct Variant {
    std::int64_t value = 0;
    build::Overlays overlays;
  };

  struct Baseline {
    build::BuildOptions build;
    /// The constant's value in that build.
    std::int64_t value = 0;
  };

  /// Of the program as it is. Its stdin must be a file that can be read again.
  SessionOptions options;
  std::uint32_t launch = 0;
  /// The name of that launch's kernel.
  std::string kernel;
  Constant constant;
  std::vector<Variant> variants;
  /// What the trials are judged against, if that is not the program as it is.
  std::optional<Baseline> baseline;

  /// `file` is the constant's.
  void add_values(const Document& file, std::span<const std::int64_t> values);
};

struct ConstantTrial {
  /// With its `trial` and verdict. It has no shape if the program did not get there.
  Launch launch;
  std::optional<Kernel> kernel;

  /// The events that add it to `recording`, which must be of the program as it is.
  [[nodiscard]] std::vector<Event> events_for(const Recording& recording) const;
};

/// Blocks. A value whose run takes far longer than the program's own is stopped, and fails. Throws Cancelled, and
/// std::runtime_error if the program as it is does not make the launch.
void try_constant(const ConstantPlan& plan, const std::function<void(ConstantTrial)>& sink,
                  const std::stop_token& stop);

/// The same on a thread of its own.
class ConstantJob {
 public:
  struct News {
    std::vector<ConstantTrial> trials;
    bool is_over = false;
    /// Why it ended early.
    std::string problem;
  };

  /// `on_news` is called on that thread.
  ConstantJob(ConstantPlan plan, std::function<void()> on_news);

  /// With the trials since the last call.
  [[nodiscard]] News take_news();

 private:
  std::mutex mutex_;
  News news_;
  std::jthread worker_;
};

}  // namespace wg::app
