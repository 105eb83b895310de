// How much detail is kept of a launch, and of a run.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace wg::engine {

/// The most events that are kept of one warp.
inline constexpr std::uint32_t kTraceCap = 1024;
/// The most blocks whose places are kept.
inline constexpr std::uint64_t kMaxScheduledBlocks = std::uint64_t{1} << 21;
/// Later launches of a kernel get no pass that only a check needs, and are not traced unasked.
inline constexpr std::uint32_t kCheckedLaunchesPerKernel = 16;
/// Where arrays are kept, so many launches of a kernel are traced whole, if they are small.
inline constexpr std::uint32_t kWholeLaunchesPerKernel = 256;
/// How many arrays of a launch have their own traffic and footprints.
inline constexpr std::size_t kMaxFollowedArrays = 16;

/// In a large grid, 2 to the power of this many neighbouring blocks share a footprint.
[[nodiscard]] constexpr std::uint32_t footprint_shift(std::uint64_t blocks) {
  constexpr std::uint64_t kMaxEntries = 16384;
  return std::bit_width((blocks - 1) / kMaxEntries);
}

/// How much more than totals a run may keep, so that thousands of launches fit in a viewer's memory.
class DetailBudget {
 public:
  static constexpr std::uint64_t kBytes = std::uint64_t{256} << 20;

  [[nodiscard]] bool has_room() const { return spent_bytes_ < kBytes; }
  [[nodiscard]] bool is_half_spent() const { return spent_bytes_ >= kBytes / 2; }
  void spend(std::uint64_t bytes) { spent_bytes_ += bytes; }

 private:
  std::uint64_t spent_bytes_ = 0;
};

}  // namespace wg::engine
