// Every value that one block reads and writes, in the order of the rounds, and which came from which.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/analysis/arrays/components.h"
#include "core/analysis/arrays/geometry.h"
#include "core/analysis/steps/launch_steps.h"

namespace wg {

/// In place of the index of a touch, a slot or a node.
inline constexpr std::uint32_t kNoIndex = std::numeric_limits<std::uint32_t>::max();

enum class TouchKind : std::uint8_t { Read, Write, Update, Shuffle };

/// One thread's access to one number, or its part in a shuffle.
struct Touch {
  /// What was read, or what is there afterwards.
  std::uint64_t bits = 0;
  /// None for a shuffle.
  std::uint32_t slot = kNoIndex;
  std::uint32_t site = 0;
  std::uint32_t round = 0;
  std::uint32_t barriers = 0;
  /// The block's last write to the slot before it.
  std::uint32_t source = kNoIndex;
  std::uint32_t first_input = 0;
  std::uint16_t thread = 0;
  /// For a write to shared memory: how many threads read that value.
  std::uint16_t readers = 0;
  /// Within a round, the touches of one wave happen together.
  std::uint16_t wave = 0;
  std::uint8_t inputs = 0;
  TouchKind kind = TouchKind::Read;
  /// A write that only passes on its one input.
  bool is_copy = false;
  /// False after an atomic whose result cannot be worked out, as where other blocks can have come between.
  bool is_known = true;

  [[nodiscard]] bool writes() const { return kind == TouchKind::Write || kind == TouchKind::Update; }
};

/// A number in memory that the block touches: a cell, or a member of one.
struct Slot {
  std::uint32_t array = 0;
  Spot spot;
  std::uint64_t address = 0;
  Component type;
  /// Another of the same cell.
  std::uint32_t next = kNoIndex;
  std::vector<std::uint32_t> writes;
  /// The first read that came before any write of the block's, and how many of those there were.
  std::uint32_t first_fetch = kNoIndex;
  std::uint32_t fetches = 0;
};

class BlockFlow {
 public:
  static constexpr std::size_t kMostTouches = 1'000'000;

  /// `steps` has the block, and must outlive this. It stops with the round in which it passes `most_touches`.
  BlockFlow(const LaunchSteps& steps, std::uint64_t block, std::size_t most_touches = kMostTouches);

  [[nodiscard]] const LaunchSteps& steps() const { return *steps_; }
  [[nodiscard]] std::uint64_t block() const { return block_; }
  /// Whether the block went on after the last touch here.
  [[nodiscard]] bool is_cut() const { return is_cut_; }

  [[nodiscard]] std::span<const Touch> touches() const { return touches_; }
  [[nodiscard]] std::span<const std::uint32_t> touches_of(std::uint32_t thread) const { return by_thread_[thread]; }
  /// How many are in the rounds before this one.
  [[nodiscard]] std::uint32_t touches_before(std::uint32_t round) const;
  /// The reads that a write or a shuffle is taken to be made of. No trace has arithmetic, so they are the thread's
  /// latest reads that nothing else has used, unless the code or the values tell more.
  [[nodiscard]] std::span<const std::uint32_t> inputs_of(const Touch& touch) const {
    return std::span(inputs_).subspan(touch.first_input, touch.inputs);
  }

  [[nodiscard]] std::span<const Slot> slots() const { return slots_; }
  [[nodiscard]] const Slot& slot_of(const Touch& touch) const { return slots_[touch.slot]; }
  /// The first that the block touches in the cell. Null if there is none.
  [[nodiscard]] const Slot* slot_at(std::uint32_t array, Spot spot) const;
  /// Among the first `touches`. Null if there is none.
  [[nodiscard]] const Touch* last_write(const Slot& slot, std::uint32_t touches) const;

  /// Whether a read found something else than the last write before it here, as in a race that went another way.
  [[nodiscard]] bool is_out_of_order(const Touch& read) const;

  [[nodiscard]] const Array& array(std::uint32_t index) const { return steps_->arrays()[index]; }
  [[nodiscard]] const Geometry& geometry(std::uint32_t array) const { return geometries_[array]; }
  /// False for a shuffle.
  [[nodiscard]] bool is_shared(const Touch& touch) const {
    return touch.slot != kNoIndex && array(slot_of(touch).array).space == Space::Shared;
  }

 private:
  void add_step(std::uint32_t thread, std::size_t step);
  void add_access(Touch touch, const Deed& deed);
  [[nodiscard]] std::uint32_t slot_for(std::uint32_t array, std::uint64_t address, Component type);
  void link_sources();
  void link_inputs();

  const LaunchSteps* steps_;
  std::uint64_t block_;
  bool is_cut_ = false;
  std::vector<Geometry> geometries_;
  std::vector<Touch> touches_;
  std::vector<std::vector<std::uint32_t>> by_thread_;
  std::vector<std::uint32_t> inputs_;
  std::vector<Slot> slots_;
  /// By array, and then by the first byte of a cell.
  std::vector<std::unordered_map<std::uint64_t, std::uint32_t>> cells_;
};

/// Whether two numbers agree, apart from the rounding of floats.
[[nodiscard]] bool nearly_equal(double a, double b);

}  // namespace wg
