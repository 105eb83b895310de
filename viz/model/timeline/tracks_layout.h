// Where the lanes of the host's threads, the streams and the GPU's units go, and each call's bars and arrows on them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/speed/timeline/call_arrays.h"
#include "viz/model/response.h"
#include "viz/model/timeline/folded_time.h"

namespace wg::viz {

/// Which lanes a run has. It does not depend on the cursor or the room.
struct LaneList {
  std::vector<std::uint32_t> threads;
  /// How deep NVTX ranges lie within each other, up to a limit.
  std::uint32_t range_depth = 0;
  /// By HostCall::stream and branch.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::string> streams;
  std::vector<GpuUnit> units;
  FoldedTime time;

  LaneList() = default;
  explicit LaneList(const RunTimeline& timeline);
  [[nodiscard]] std::size_t size() const { return threads.size() + range_depth + streams.size() + units.size(); }
};

/// The part of the time that is in sight, in shares of it.
struct TimeWindow {
  double from = 0;
  double to = 1;

  /// By the wheel around the mouse, and by dragging.
  void follow(const Mouse& mouse, Rect tracks);

 private:
  std::optional<double> held_;
};

struct CallBar {
  enum class Look { Call, Wait, Work, Event, Range, Trouble };

  Rect rect;
  /// Into the timeline's calls.
  std::size_t index = 0;
  Look look = Look::Call;
  std::string label;
};

struct OrderArrow {
  Point from;
  Point to;
};

struct TracksLayout {
  struct Lane {
    std::string name;
    Rect label;
    Rect track;
    /// Whether a line parts it from the lane above.
    bool starts_group = false;
  };
  struct Fold {
    Rect rect;
    double ns = 0;
  };

  Rect tracks;
  std::vector<Lane> lanes;
  std::vector<Fold> folds;
  std::vector<CallBar> bars;
  std::vector<OrderArrow> arrows;
  /// Those that a finding of missing order asks for.
  std::vector<OrderArrow> missing;
  /// A stretch of the time axis, as long as `scale_ns`.
  float scale_width = 0;
  double scale_ns = 0;

  struct Subject {
    const Recording& recording;
    const RunTimeline& timeline;
    const CallArrays& arrays;
    const LaneList& lanes;
    std::optional<std::size_t> current;
  };

  [[nodiscard]] static float wanted_height(const LaneList& lanes);
  [[nodiscard]] static TracksLayout of(const Subject& subject, TimeWindow window, Rect area);
};

[[nodiscard]] Response respond(const TracksLayout& layout, const TracksLayout::Subject& subject, const Mouse& mouse);

}  // namespace wg::viz
