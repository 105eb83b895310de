// What is worked out once for a block, and what its cells hold at a moment of the Map.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/analysis/motion/block_flow.h"
#include "core/analysis/motion/staging.h"
#include "viz/model/map/map_cursor.h"

namespace wg::viz {

struct FollowedBlock {
  FollowedBlock(const LaunchSteps& steps, std::uint64_t block) : flow(steps, block), staging(Staging::of(flow)) {}

  BlockFlow flow;
  Staging staging;
};

/// Keeps one between frames.
class FollowedBlockCache {
 public:
  /// The map's steps must have the block. The result is the same object until either changes.
  [[nodiscard]] const FollowedBlock& of(const MapCursor& map, std::uint64_t block);
  /// Rises with each new one.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

 private:
  std::unique_ptr<FollowedBlock> kept_;
  std::uint64_t steps_revision_ = 0;
  std::uint64_t revision_ = 0;
};

struct CellContent {
  enum class State : std::uint8_t { Value, Unwritten, Unknown };

  State state = State::Unknown;
  Component type;
  std::uint64_t bits = 0;
  std::optional<ThreadId> writer;
  /// The block's own write of it, and its slot. Either may be null.
  const Touch* write = nullptr;
  const Slot* slot = nullptr;
};

/// It refers to the block and the launch.
class BlockMoment {
 public:
  BlockMoment(const FollowedBlock& block, const Launch& launch, StepMoment moment);

  [[nodiscard]] const BlockFlow& flow() const { return block_->flow; }
  [[nodiscard]] const Staging& staging() const { return block_->staging; }
  [[nodiscard]] const Launch& launch() const { return *launch_; }
  [[nodiscard]] StepMoment moment() const { return moment_; }

  [[nodiscard]] BlockMoment at_end() const {
    return {*block_, *launch_, {.round = static_cast<std::uint32_t>(flow().steps().rounds().size() - 1)}};
  }

  /// The touches of the current round are those from begun() to ended(). At the end there are none.
  [[nodiscard]] std::uint32_t begun() const { return begun_; }
  [[nodiscard]] std::uint32_t ended() const { return ended_; }
  /// Whether the engine has found reads of unwritten memory, and this block makes some.
  [[nodiscard]] bool reads_unwritten() const { return reads_unwritten_; }

  /// A value that is on its way in the current round is not there yet.
  [[nodiscard]] CellContent content(std::uint32_t array, Spot spot) const;
  [[nodiscard]] CellContent content(const Slot& slot) const;
  /// The last that has begun, or else the first. Null if the block never touches the array.
  [[nodiscard]] const ArrayVisit* visit(std::uint32_t array) const;
  /// The same array in Launch.arrays. Empty for a shared one.
  [[nodiscard]] std::optional<std::uint32_t> in_launch(std::uint32_t array) const { return in_launch_[array]; }

 private:
  [[nodiscard]] CellContent kept_content(std::uint32_t array, std::uint64_t address, Component type) const;

  const FollowedBlock* block_;
  const Launch* launch_;
  StepMoment moment_;
  std::uint32_t begun_;
  std::uint32_t ended_;
  bool reads_unwritten_;
  std::vector<std::optional<std::uint32_t>> in_launch_;
  /// The first number of each array's cells.
  std::vector<Field> fields_;
};

/// Whether the round's values have got to where they are going.
[[nodiscard]] inline bool has_arrived(StepMoment moment) { return moment.is_end || moment.phase >= 1; }

}  // namespace wg::viz
