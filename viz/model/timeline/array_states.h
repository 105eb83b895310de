// Which arrays exist after some of the host's calls, and the first bytes that they hold.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "core/speed/timeline/call_arrays.h"

namespace wg::viz {

struct KnownByte {
  enum class State : std::uint8_t { Unwritten, Unknown, Known };

  State state = State::Unknown;
  std::uint8_t value = 0;
};

struct ArrayState {
  std::vector<KnownByte> bytes;
  /// The index of the latest call that has used it.
  std::size_t used_at = 0;
};

/// A part of one of the CallArrays.
struct ArrayPart {
  std::size_t array = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

/// What a copy or fill does. Either end is empty where it is no array that is known.
struct Movement {
  std::optional<ArrayPart> from;
  std::optional<ArrayPart> to;
};

[[nodiscard]] Movement movement_of(const RunTimeline& timeline, const CallArrays& arrays, std::size_t index);

/// The host's own arrays hold what was last copied from or to them. Host code may have changed them since.
class ArrayStates {
 public:
  static constexpr std::size_t kKeptBytes = 128;

  /// To just before the call at `index`; with `is_done`, to just after it.
  void go_to(const Recording& recording, const RunTimeline& timeline, const CallArrays& arrays, std::size_t index,
             bool is_done);
  /// To before the first call.
  void clear() { *this = {}; }

  /// By their indices among the CallArrays.
  [[nodiscard]] const std::map<std::size_t, ArrayState>& live() const { return live_; }
  /// The first bytes of that call's copy or fill.
  [[nodiscard]] std::span<const KnownByte> carried() const { return carried_; }

 private:
  /// Half of a call each: what is known as it begins, and what it has done.
  void begin_call(const Recording& recording, const RunTimeline& timeline, const CallArrays& arrays, std::size_t index);
  void end_call(const RunTimeline& timeline, const CallArrays& arrays, std::size_t index);
  ArrayState& use(const CallArrays& arrays, std::size_t array, std::size_t call);
  void put(const ArrayPart& part);
  void take_cells(const Launch& launch, const CallArrays& arrays, std::size_t index, bool is_done);

  std::uint64_t revision_ = 0;
  std::size_t halves_ = 0;
  std::map<std::size_t, ArrayState> live_;
  std::vector<KnownByte> carried_;
};

}  // namespace wg::viz
