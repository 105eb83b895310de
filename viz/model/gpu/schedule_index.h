// A launch's schedule, arranged so that the state at any moment costs a search per SM slot, not a pass over blocks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/trace/recording.h"

namespace wg::viz {

struct Resident {
  std::uint32_t block = 0;
  std::uint32_t sm = 0;
  std::uint32_t slot = 0;
  float progress = 0;  ///< The share of its time on the SM that has passed.
};

struct ScheduleState {
  std::vector<Resident> residents;  ///< By SM, and then by slot.
  std::uint64_t finished = 0;
};

/// Which 64ths of an array are loaded and stored; see Footprint.
struct Parts {
  std::uint64_t loads = 0;
  std::uint64_t stores = 0;
};

[[nodiscard]] Parts parts_of(const Footprints& footprints, const Footprint& footprint, std::uint64_t block);

class ScheduleIndex {
 public:
  /// The launch must have a schedule, and outlive the index.
  ScheduleIndex(const Launch& launch, std::uint32_t sm_count);

  /// False once the launch has been given footprints, or another schedule.
  [[nodiscard]] bool is_current(const Launch& launch) const;

  [[nodiscard]] std::uint64_t block_count() const { return block_count_; }
  [[nodiscard]] std::uint32_t sm_of(std::uint64_t block) const { return schedule_->sm[block]; }
  [[nodiscard]] double start_ns(std::uint64_t block) const { return static_cast<double>(schedule_->start_ns[block]); }
  /// After the start, even for a block shorter than one step of the GPU's timer.
  [[nodiscard]] double end_ns(std::uint64_t block) const;
  [[nodiscard]] double duration_ns() const { return duration_ns_; }

  /// Those that get a block, in order.
  [[nodiscard]] std::span<const std::uint32_t> used_sms() const { return used_sms_; }
  /// A slot is a place for one block on an SM. Each block is given the lowest that is free when it starts.
  [[nodiscard]] std::uint32_t slots_per_sm() const { return slots_per_sm_; }
  /// The most blocks that ran in one slot.
  [[nodiscard]] std::size_t waves() const { return waves_; }
  /// The slot's blocks that have not ended by `ns`, in order.
  [[nodiscard]] std::span<const std::uint32_t> blocks_from(std::uint32_t sm, std::uint32_t slot, double ns) const;

  [[nodiscard]] ScheduleState at(double ns) const;
  /// The parts of Footprints::arrays[footprint] that the blocks started by `ns` touch.
  [[nodiscard]] Parts reached_by(std::size_t footprint, double ns) const;
  /// The blocks running at evenly spaced times from 0 to duration_ns().
  [[nodiscard]] const std::vector<double>& running_curve() const { return running_curve_; }

  /// The first moment after `ns` at which a block starts or ends, or the last before it.
  [[nodiscard]] std::optional<double> change_after(std::uint32_t sm, double ns) const;
  [[nodiscard]] std::optional<double> change_before(std::uint32_t sm, double ns) const;

 private:
  struct Slot {
    std::vector<std::uint32_t> blocks;
    /// A copy, so that a search stays within a few cache lines.
    std::vector<double> ends_ns;
  };
  struct FirstTouch {
    std::array<double, kFootprintParts> load_ns;
    std::array<double, kFootprintParts> store_ns;
  };

  void fill_slots(std::uint32_t sm_count);
  void sample_running();
  void time_footprints(const Footprints& footprints);

  const Schedule* schedule_;
  std::uint64_t block_count_;
  std::vector<std::vector<Slot>> sms_;
  std::vector<std::uint32_t> used_sms_;
  std::vector<FirstTouch> first_touches_;
  std::vector<double> running_curve_;
  double duration_ns_ = 1;
  std::uint32_t slots_per_sm_ = 1;
  std::size_t waves_ = 1;
};

}  // namespace wg::viz
