// One block's trace, arranged for drawing: when each event lasts, and which sectors of which arrays it reaches.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/analysis/request_cost.h"
#include "core/explain/story.h"
#include "core/trace/recording.h"

namespace wg {

/// From an event's clock to the warp's next, in SM cycles. Never empty.
struct Span {
  double start = 0;
  double end = 0;
};

struct EventId {
  std::uint32_t warp = 0;
  std::size_t index = 0;

  bool operator==(const EventId&) const = default;
};

/// The sectors of one global array that the block touches.
struct ArrayShare {
  struct Touch {
    std::uint64_t address = 0;
    double first_clock = 0;
  };
  std::size_t array = 0;
  std::vector<Touch> sectors;    ///< By address.
  std::uint32_t run_length = 0;  ///< The sectors form runs of this many neighbours; 0 if the runs differ.
};

/// Everything that the pictures say about one event.
struct EventDetail {
  EventId id;
  const WarpTrace* warp = nullptr;
  const TraceEvent* event = nullptr;
  const Site* site = nullptr;
  Story story;
  /// For accesses. One that was fused away has the PTX's lanes and width here, and no cost.
  Request request;
  Tally cost;
  std::optional<std::size_t> array;
  std::vector<Sector> sectors;
  std::vector<LaneMask> wavefronts;
};

/// A thread's accesses of one kind to one array.
struct ThreadTouch {
  SiteKind kind = SiteKind::Load;
  Space space = Space::Global;
  std::optional<std::size_t> array;
  std::uint64_t first_address = 0;
  std::uint64_t count = 0;
};

/// The lanes that made a bad access or reached a trap.
[[nodiscard]] inline LaneMask faulting_lanes(const Site& site, const TraceEvent& event) {
  if (site.kind == SiteKind::Trap) return event.mask();
  return is_access(site.kind) ? event.mask() & event.detail() : 0;
}

class TracedBlock {
 public:
  /// The arguments must outlive the object.
  TracedBlock(const Kernel& kernel, const Launch& launch, const BlockTrace& trace);

  [[nodiscard]] const BlockTrace& trace() const { return *trace_; }
  [[nodiscard]] double duration() const { return duration_; }
  [[nodiscard]] bool capped() const;
  [[nodiscard]] std::span<const Span> spans(std::uint32_t warp) const { return spans_[warp]; }
  /// The warp's last event that has begun by `clock`, or its first. Empty if it has none.
  [[nodiscard]] std::optional<EventId> event_at(std::uint32_t warp, double clock) const;
  [[nodiscard]] const TraceEvent& event(EventId id) const { return trace_->warps[id.warp].events[id.index]; }
  [[nodiscard]] const Site& site(EventId id) const { return kernel_->sites[event(id).site()]; }
  /// Whether a request costs more than it need, or a branch splits the warp.
  [[nodiscard]] bool wastes(EventId id) const;
  /// A fault, else the request that exceeds its ideal by most and among equals the dearest, else any event.
  [[nodiscard]] std::optional<EventId> costliest() const;
  [[nodiscard]] EventDetail detail(EventId id) const;

  /// When the last warp arrived at each barrier.
  [[nodiscard]] const std::vector<double>& barrier_releases() const { return barrier_releases_; }
  [[nodiscard]] const std::vector<ArrayShare>& shares() const { return shares_; }
  [[nodiscard]] std::uint64_t row_elements(std::size_t array) const { return row_elements_[array]; }
  [[nodiscard]] std::vector<ThreadTouch> touches(std::uint32_t warp, std::uint32_t lane) const;
  /// "tile[7][5]", or the bare address outside every array.
  [[nodiscard]] std::string element(Space space, std::uint64_t address) const;

 private:
  [[nodiscard]] Tally cost(EventId id) const;
  void time_events();
  void find_shares();

  const Kernel* kernel_;
  const Launch* launch_;
  const BlockTrace* trace_;
  std::vector<std::uint64_t> row_elements_;
  std::vector<std::vector<Span>> spans_;
  std::vector<double> barrier_releases_;
  std::vector<ArrayShare> shares_;
  double duration_ = 1;
  /// Filled as events come on screen: costing a whole long trace would stall a frame.
  mutable std::vector<std::vector<std::optional<bool>>> wastes_;
};

}  // namespace wg
