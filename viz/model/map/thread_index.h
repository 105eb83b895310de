// What single threads do with the Map's arrays, worked out from their steps when it is first asked for.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/explain/working/workings.h"
#include "viz/model/map/map_subject.h"

namespace wg::viz {

/// A thread's access to one cell.
struct CellUse {
  const MapArray* array = nullptr;
  Spot spot;
  SiteKind kind = SiteKind::Load;
  std::uint32_t round = 0;
  /// Indices into the thread's steps, and into that step's deeds.
  std::uint32_t step = 0;
  std::uint32_t deed = 0;
};

struct ThreadStory {
  std::vector<CellUse> uses;
  std::vector<Tested> tests;
  /// One of its accesses was out of bounds.
  bool faults = false;
  /// Those of them that lie just before or after a vector.
  std::vector<CellUse> overruns;
  /// It passes a barrier or uses shared memory, so it has work to do even without an element of its own.
  bool cooperates = false;
  /// Whether it has been followed to its end.
  bool is_whole = false;

  /// Its first use of the array in a turn of its placement, of the kind that placed it.
  [[nodiscard]] const CellUse* use_of(const MapArray& home, std::uint64_t turn) const;
  /// Whether it is known to end where it would have had that use.
  [[nodiscard]] bool stops_before(const MapArray& home, std::uint64_t turn) const;
};

class ThreadIndex {
 public:
  /// All must outlive this.
  ThreadIndex(const MapSubject& subject, const LaunchSteps& steps, const Workings& workings)
      : subject_(&subject), steps_(&steps), workings_(&workings) {}

  [[nodiscard]] const LaunchSteps& steps() const { return *steps_; }
  /// Null for a thread whose block has no steps.
  [[nodiscard]] const ThreadStory* of(ThreadId thread) const;
  /// What a cell holds once the followed threads have run up to and including the round; null if none has written it.
  [[nodiscard]] const std::vector<std::uint8_t>* written_by(std::uint32_t round, const MapArray& array,
                                                            Spot spot) const;

 private:
  struct Write {
    CellUse use;
    const Site* site = nullptr;
    std::uint32_t offset = 0;
    std::span<const std::byte> bytes;
  };

  /// Calls `take(Write)` for each cell that each of its accesses reaches, and `see(Deed, step)` for all that it does.
  template <typename Take, typename See>
  void for_each_access(ThreadId thread, Take take, See see) const;
  void list_writes() const;
  void apply(const Write& write) const;

  const MapSubject* subject_;
  const LaunchSteps* steps_;
  const Workings* workings_;
  mutable std::map<ThreadId, ThreadStory> stories_;
  /// By round.
  mutable std::optional<std::vector<Write>> writes_;
  mutable std::size_t applied_ = 0;
  mutable std::map<std::pair<const MapArray*, Spot>, std::vector<std::uint8_t>> written_;
};

}  // namespace wg::viz
