// What is known of one cell of an array around a launch: the bits of Cells.states.
#pragma once

#include <cstdint>

namespace wg::cell_state {

/// Something had written it before the launch, or may have.
inline constexpr std::uint8_t kSetBefore = 1;
inline constexpr std::uint8_t kWritten = 2;
/// A plain store wrote bytes of it that the launch had written already.
inline constexpr std::uint8_t kWrittenAgain = 4;
/// More than one thread wrote it.
inline constexpr std::uint8_t kManyWriters = 8;
inline constexpr std::uint8_t kAtomic = 16;
/// Its values are right, but the launch may have read or written it unseen.
inline constexpr std::uint8_t kUsesUnknown = 32;

}  // namespace wg::cell_state
