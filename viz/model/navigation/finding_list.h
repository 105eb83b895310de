// The findings of the launch on screen, worked out only when it has changed, and which of them is open.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/trace/lanes.h"
#include "core/trace/recording.h"

namespace wg::viz {

class FindingList {
 public:
  /// Catches up with the launch. The open finding stays open, wherever it now ranks.
  void update(const Recording& recording, const Launch& launch);
  void open(std::optional<std::size_t> index, std::size_t moment = 0);

  /// As findings_of() gives them, with those of the run among them.
  [[nodiscard]] const std::vector<Finding>& all() const { return all_; }
  [[nodiscard]] std::optional<std::size_t> open_index() const { return open_; }
  /// Null while none is open.
  [[nodiscard]] const Finding* opened() const { return open_ ? &all_[*open_] : nullptr; }
  /// Which of its moments was asked for.
  [[nodiscard]] std::size_t moment_index() const { return moment_; }
  /// Where a moment of the open finding is in its block's trace, if there is one and it is there.
  [[nodiscard]] std::optional<EventId> event(std::size_t moment) const { return events_[moment]; }

 private:
  const Kernel* kernel_ = nullptr;
  const Launch* launch_ = nullptr;
  /// How much of the launch all_ is for.
  std::array<std::size_t, 5> known_{};
  std::vector<Finding> all_;
  std::optional<std::size_t> open_;
  std::size_t moment_ = 0;
  std::vector<std::optional<EventId>> events_;
};

/// The array that a moment of the finding reaches or, out of bounds, was meant to. Null if there is none.
[[nodiscard]] const Array* array_meant(const Launch& launch, const Finding& finding, const Moment& moment);

}  // namespace wg::viz
