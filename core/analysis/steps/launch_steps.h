// Threads as a debugger would follow them: line by line, with their variables. All go in one order, of rounds.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/costs/totals.h"
#include "core/trace/recording.h"

namespace wg {

/// One thread's run through one source line.
struct LineStep {
  SourceLine line;
  /// In Twin.lines; -1 without a twin.
  std::int32_t twin_line = -1;
  std::uint32_t round = 0;
  /// How many barriers the thread has passed before it.
  std::uint32_t barriers = 0;
  /// Its part of the warp's events.
  std::uint32_t first_event = 0;
  std::uint32_t end_event = 0;
  /// How many of the user's functions it is inside, the kernel not counted.
  std::uint16_t depth = 0;
  /// It is the rest of a line, after a call has returned.
  bool resumes = false;
};

/// Something that a thread does within a step.
struct Deed {
  /// Null where it gives a variable a value.
  const Site* site = nullptr;
  /// That one, in Twin.variables.
  std::uint32_t variable = 0;
  /// For an access: its space and address, and the array of LaunchSteps::arrays() that holds it.
  Space space = Space::None;
  std::uint64_t address = 0;
  std::optional<std::size_t> array;
  /// As in TraceEvent: an atomic or shuffle has what it passed in, then what it got back.
  std::span<const std::uint32_t> words;
  /// How many barriers the thread has passed before it.
  std::uint32_t barriers = 0;
  /// For a branch.
  bool jumps = false;
  /// For an access that was out of bounds, and so was not made.
  bool is_left_out = false;
};

struct Binding {
  /// In Twin.variables.
  std::uint32_t variable = 0;
  std::uint64_t bits = 0;
};

/// In a round, all the threads that have come to one line run it together. Those that are earliest in the source go
/// first, a loop's turn ends before the next begins, and none passes a barrier early. That is one of the orders that
/// CUDA allows, chosen to read well. It is not the order in which they ran.
class LaunchSteps {
 public:
  /// The blocks, which are sorted, must all have steps; or with `from_twin` false, traces. A trace has no variables,
  /// and only the lines that have events, in the compiler's order. The recording must outlive this.
  LaunchSteps(const Recording& recording, const Launch& launch, std::vector<std::uint64_t> blocks, bool from_twin);

  /// Null if it comes from traces.
  [[nodiscard]] const Twin* twin() const { return twin_; }
  [[nodiscard]] std::span<const Site> sites() const { return sites_; }
  /// With their shapes. Global ones are the launch's arrays of the same base.
  [[nodiscard]] std::span<const Array> arrays() const { return arrays_; }
  [[nodiscard]] std::span<const std::uint64_t> blocks() const { return blocks_; }
  [[nodiscard]] bool has_block(std::uint64_t block) const;
  [[nodiscard]] std::uint32_t block_threads() const { return block_threads_; }
  /// As is_shared_filled_unseen().
  [[nodiscard]] bool misses_shared_writes() const { return misses_shared_writes_; }

  /// The line of each round.
  [[nodiscard]] std::span<const SourceLine> rounds() const { return rounds_; }
  /// Empty for a thread of another block.
  [[nodiscard]] std::span<const LineStep> of(ThreadId thread) const;
  /// How many of them are in the rounds up to and including this one.
  [[nodiscard]] std::size_t steps_through(ThreadId thread, std::uint32_t round) const;
  /// Whether the thread went on after its last step here.
  [[nodiscard]] bool is_capped(ThreadId thread) const;

  /// `step` is an index into of(). They are in the order in which the thread did them.
  [[nodiscard]] std::vector<Deed> deeds(ThreadId thread, std::size_t step) const;
  /// The variables that are in scope and have a value, in the order of their declarations.
  [[nodiscard]] std::vector<Binding> variables_after(ThreadId thread, std::size_t step) const;
  /// All of the step's function that have had a value by its start, in scope or not, in no order.
  [[nodiscard]] std::vector<Binding> variables_before(ThreadId thread, std::size_t step) const;

 private:
  [[nodiscard]] std::optional<std::size_t> place_of(std::uint64_t block) const;
  [[nodiscard]] const WarpTrace& warp_of(ThreadId thread) const;
  [[nodiscard]] std::vector<Binding> frame_at(ThreadId thread, std::uint32_t end_event) const;
  void cut_into_steps(const WarpTrace& warp, std::span<std::vector<LineStep>> lanes) const;

  const Twin* twin_ = nullptr;
  std::span<const Site> sites_;
  /// By site; null for one of the program's own.
  std::vector<const Mark*> marks_;
  std::vector<Array> arrays_;
  std::vector<std::uint64_t> blocks_;
  std::vector<const BlockTrace*> traces_;
  std::uint32_t block_threads_;
  bool misses_shared_writes_;
  /// By block and then by thread.
  std::vector<std::vector<LineStep>> threads_;
  std::vector<SourceLine> rounds_;
};

}  // namespace wg
