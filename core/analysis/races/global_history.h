// Finds races in global memory, within and between blocks.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "core/analysis/races/line_history.h"

namespace wg {

/// The global accesses of one cluster that have yet to be judged. Clusters can fill theirs at the same time.
class GlobalLog {
 public:
  void add(const WarpAccess& access, const Stamp& stamp, const Knowledge& knowledge);
  /// One thread's bulk copy reaches all these bytes.
  void add(const Hull& row, SiteKind kind, std::uint32_t lane, const Stamp& stamp, const Knowledge& knowledge);

 private:
  friend class GlobalHistory;

  struct Entry {
    Entry(const WarpAccess& of, const Stamp& when, Knowledge knowing, std::size_t first);

    WarpAccess access;
    Stamp stamp;
    Knowledge knowledge;
    std::size_t first_value;
    std::array<std::int64_t, kWarpSize> offsets;
  };

  struct Row {
    Hull bytes;
    SiteKind kind = SiteKind::Load;
    std::uint32_t lane = 0;
    Stamp stamp;
    Knowledge knowledge;
    /// How many entries come before it.
    std::size_t after_entries = 0;
  };

  std::vector<Entry> entries_;
  std::vector<Row> rows_;
  std::vector<std::byte> values_;
};

class GlobalHistory {
 public:
  static constexpr std::uint64_t kUsualLimitBytes = std::uint64_t{256} << 20;

  /// `rules` must outlive this. Whenever the history outgrows the limit, it starts afresh.
  GlobalHistory(const SyncRules& rules, GridOrder::Blocks blocks, Clusters clusters,
                std::uint64_t limit_bytes = kUsualLimitBytes)
      : rules_(&rules), order_(blocks, clusters), limit_bytes_(limit_bytes) {}

  [[nodiscard]] GridOrder& order() { return order_; }

  /// Judges the log's accesses, and empties it.
  void take(GlobalLog& log, Hazards& hazards);

  /// How often it has started afresh.
  [[nodiscard]] std::uint64_t restarts() const { return restarts_; }

 private:
  static constexpr std::uint64_t kPageLines = 8;

  using Page = std::array<LineHistory, kPageLines>;

  LineHistory& line_at(std::uint64_t address);
  void judge(const GlobalLog::Row& row, Hazards& hazards);

  const SyncRules* rules_;
  GridOrder order_;
  std::uint64_t limit_bytes_;
  std::uint64_t used_bytes_ = 0;
  std::uint64_t restarts_ = 0;
  std::unordered_map<std::uint64_t, Page> pages_;
  std::uint64_t latest_number_ = 0;
  Page* latest_ = nullptr;
};

}  // namespace wg
