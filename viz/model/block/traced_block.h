// One block's trace, arranged for drawing: its events, and what they do to which arrays.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/analysis/costs/guards.h"
#include "core/analysis/costs/request_cost.h"
#include "core/analysis/costs/totals.h"
#include "core/analysis/motion/pipeline.h"
#include "core/analysis/races/moments.h"
#include "core/explain/story.h"
#include "core/explain/working/branch_words.h"
#include "core/trace/recording.h"
#include "viz/model/arrays/array_history.h"

namespace wg::viz {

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
  BranchWords branch;
  /// For accesses. One that was fused away has the PTX's lanes and width here, and no cost.
  Request request;
  Tally cost;
  std::optional<std::size_t> array;
  std::vector<Sector> sectors;
  std::vector<LaneMask> wavefronts;

  /// The lanes of the request that name each address.
  [[nodiscard]] std::map<std::uint64_t, LaneMask> lanes_by_address() const;
};

/// A thread's accesses of one kind to one array.
struct ThreadTouch {
  SiteKind kind = SiteKind::Load;
  Space space = Space::Global;
  std::optional<std::size_t> array;
  std::uint64_t first_address = 0;
  std::uint64_t count = 0;
};

/// Drops global ones last, since the GPU view draws their arrays, and late ones before early ones. The rest keep their
/// order.
[[nodiscard]] std::vector<ThreadTouch> at_most(std::size_t count, std::vector<ThreadTouch> touches);

/// The accesses that only a few of the block's threads make, such as those that fetch a halo.
struct ExtraWork {
  std::vector<std::uint32_t> threads;
  std::set<std::uint32_t> lines;
};

/// How a value got into shared memory.
struct Provenance {
  std::optional<LaneAccess> store;
  /// The load from another space that the value was copied from, through however many places in shared memory.
  std::optional<LaneAccess> origin;
};

class TracedBlock {
 public:
  /// The arguments must outlive the object. Without the recording, branches have no conditions.
  TracedBlock(const Kernel& kernel, const Launch& launch, const BlockTrace& trace,
              const Recording* recording = nullptr);

  [[nodiscard]] const BlockTrace& trace() const { return *trace_; }
  [[nodiscard]] const EventOrder& order() const { return order_; }
  [[nodiscard]] bool capped() const;
  [[nodiscard]] const TraceEvent& event(EventId id) const { return trace_->warps[id.warp].events[id.index]; }
  [[nodiscard]] const Site& site(EventId id) const { return kernel_->sites[event(id).site()]; }
  [[nodiscard]] SourceLine line(EventId id) const { return {site(id).file, site(id).line}; }
  /// Those that have events.
  [[nodiscard]] const std::set<SourceLine>& lines() const { return lines_; }
  /// Whether a request costs more than it need, or a branch that is no guard splits the warp.
  [[nodiscard]] bool wastes(EventId id) const;
  /// Of the whole launch.
  [[nodiscard]] const Guards& guards() const;
  /// A fault, else the request that exceeds its ideal by most and among equals the dearest, else any event.
  [[nodiscard]] std::optional<EventId> costliest() const;
  /// To name a branch's ways, each lane's whole thread is worked through, which is slow in a long loop.
  [[nodiscard]] EventDetail detail(EventId id, bool names_ways = true) const;
  /// Of a branch.
  [[nodiscard]] BranchWords branch_words(EventId id) const;
  /// "shared load", or a branch's condition.
  [[nodiscard]] std::string name(EventId id) const;

  [[nodiscard]] const std::vector<ArrayShare>& shares() const { return shares_; }
  /// Made on first use.
  [[nodiscard]] const Pipeline& pipeline() const;
  /// Those that were carried out, in their order.
  [[nodiscard]] const std::vector<EventId>& bulk_copies() const { return bulk_copies_; }
  /// The launch's, with their shapes.
  [[nodiscard]] const std::vector<Array>& arrays() const { return arrays_; }
  [[nodiscard]] const std::vector<ThreadTouch>& touches(std::uint32_t warp, std::uint32_t lane) const;
  /// In the order in which the block first touches them.
  [[nodiscard]] const std::vector<std::size_t>& touched_arrays() const { return touched_arrays_; }
  /// Made on first use.
  [[nodiscard]] const ArrayHistory& history(std::size_t array) const;
  /// The cells of its history that some lanes reach in an event, in order.
  [[nodiscard]] std::vector<std::int64_t> cells_reached(std::size_t array, EventId id, LaneMask lanes) const;
  /// The same for one thread over the whole trace. Valid until the array is asked about with another thread.
  [[nodiscard]] const std::vector<std::int64_t>& cells_of_thread(std::size_t array, std::uint32_t thread) const;
  /// For a lane that takes part in a load from shared memory.
  [[nodiscard]] Provenance provenance(EventId load, std::uint32_t lane) const;
  /// By thread, over the whole trace.
  [[nodiscard]] const std::vector<std::uint32_t>& access_counts() const { return access_counts_; }
  [[nodiscard]] const ExtraWork& extra_work() const { return extra_work_; }
  /// "tile[7][5]", or the bare address outside every array. `bytes` is as in element_text().
  [[nodiscard]] std::string element(Space space, std::uint64_t address, std::uint32_t bytes = 0) const;

 private:
  [[nodiscard]] Tally cost(EventId id) const;
  [[nodiscard]] BranchReader* branches() const;
  [[nodiscard]] std::optional<EventId> find_costliest() const;
  void add_cells(std::vector<std::int64_t>& cells, std::size_t array, EventId id, LaneMask lanes) const;
  void count_accesses();
  void survey_sites();
  void find_shares();

  const Kernel* kernel_;
  const Launch* launch_;
  const BlockTrace* trace_;
  const Recording* recording_;
  std::vector<Array> arrays_;
  EventOrder order_;
  std::vector<ArrayShare> shares_;
  std::vector<std::size_t> touched_arrays_;
  std::vector<std::uint32_t> access_counts_;
  ExtraWork extra_work_;
  std::set<SourceLine> lines_;
  std::vector<EventId> bulk_copies_;

  // What takes a pass over the trace is worked out when it is first asked for, and kept.
  mutable std::map<std::size_t, ArrayHistory> histories_;
  mutable std::optional<EventId> costliest_;
  mutable std::optional<Pipeline> pipeline_;
  mutable std::optional<Guards> guards_;
  mutable std::shared_ptr<BranchReader> branches_;
  mutable std::map<std::uint32_t, std::vector<ThreadTouch>> touches_;  ///< By thread.
  /// By array: the thread that was last asked about, and its cells.
  mutable std::map<std::size_t, std::pair<std::optional<std::uint32_t>, std::vector<std::int64_t>>> thread_cells_;
  /// Filled as events come on screen: costing a whole long trace would stall a frame.
  mutable std::vector<std::vector<std::optional<bool>>> wastes_;
};

}  // namespace wg::viz
