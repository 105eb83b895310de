// What one warp holds: its registers, its lanes' local memory and its trace.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cuda_backend/cpu/execute/lanes.h"
#include "cuda_backend/cpu/execute/state.h"

namespace wg::engine::cpu {

/// The most that a lane moves in one access, or that its part of a trace event holds.
inline constexpr std::size_t kMaxLaneBytes = 32;

/// Each lane's bytes, kMaxLaneBytes apart.
using LaneBytes = std::array<std::byte, kWarpSize * kMaxLaneBytes>;

class WarpState {
 public:
  /// `rank` is that of each block that it will be in.
  WarpState(const LaunchState& launch, std::uint32_t number, std::uint32_t rank);

  /// Becomes a warp of another block.
  void start(const LaunchState& launch, std::uint64_t block, bool is_traced);

  [[nodiscard]] std::uint32_t number() const { return number_; }
  [[nodiscard]] std::uint32_t first_thread(LaneMask lanes) const {
    return number_ * kWarpSize + std::countr_zero(lanes);
  }

  [[nodiscard]] std::byte* registers() { return reinterpret_cast<std::byte*>(registers_.data()); }
  [[nodiscard]] std::byte* operand(const Op& op, std::size_t index) { return registers() + op.operands.offsets[index]; }
  void fill(Register place, LaneMask lanes, std::uint64_t value);

  [[nodiscard]] std::byte* local(std::uint32_t lane) { return local_.data() + lane * local_stride_; }
  /// Moves the local memory.
  void reserve_local(std::size_t bytes);

  /// Whether the next event is to be recorded. Call it once for each event.
  [[nodiscard]] bool wants_event() {
    if (!trace_) return false;
    trace_->capped = trace_->events.size() >= trace_cap_;
    return !trace_->capped;
  }
  /// `addresses` and `values` count only for a site that has values.
  void record(const Turn& turn, std::uint32_t site, Space space, LaneMask lanes, std::uint32_t detail,
              const LaneAddresses& addresses = {}, const LaneBytes& values = {});
  /// Counts and records an event that has no values.
  void note(const Turn& turn, const Op& op, LaneMask lanes, std::uint32_t detail, bool diverges = false) {
    if (op.site == kNoSite) return;
    turn.worker.tally(op.site, Space::None) += {1, lane_count(lanes), diverges ? 1U : 0U, 0};
    if (wants_event()) record(turn, op.site, Space::None, lanes, detail);
  }
  /// Counts and records an event of a site that has operands, and tells the observers. `words` is as they get it.
  void note_operands(const Turn& turn, std::uint32_t site, LaneMask lanes, const LaneAddresses& addresses,
                     std::span<const std::uint32_t> words, LaneMask left_out = 0, std::uint64_t cost = 0);
  [[nodiscard]] BlockFailure failure(const Turn& turn, const Op& op, LaneMask lanes, BlockFailure::Cause cause) const {
    return {cause, turn.launch.pc_of(op), turn.block.index, first_thread(lanes)};
  }
  void report(const Turn& turn, const Op& op, LaneMask lanes, Problem problem, Space space = Space::None,
              std::uint64_t address = 0, std::optional<std::uint64_t> origin = std::nullopt) const;

  [[nodiscard]] std::optional<WarpTrace>& trace() { return trace_; }

  /// The lanes that have not exited.
  LaneMask live = 0;
  /// A hash of what the warp has asked of memory that others can change, and heard, in this turn of its loop. 0 if it
  /// has asked nothing.
  std::uint64_t polled = 0;

  void note_poll(std::uint64_t word) { polled = ((polled ^ word) * 0x9e3779b97f4a7c15) | 1; }

 private:
  struct alignas(kRegisterAlignment) Line {
    std::array<std::byte, kRegisterAlignment> bytes;
  };

  void preset(const Preset& preset, const LaunchState& launch, std::uint64_t block);

  std::uint32_t number_;
  std::uint32_t trace_cap_;
  std::vector<Line> registers_;
  std::vector<std::byte> local_;
  std::size_t local_stride_ = 0;
  std::optional<WarpTrace> trace_;
};

}  // namespace wg::engine::cpu
