// The limits of the fake GPU, which are those of sm_90.
#pragma once

namespace wg::test::fake {

inline constexpr int kMaxBlockThreads = 1024;
inline constexpr int kThreadsPerSm = 2048;
inline constexpr int kBlocksPerSm = 32;
inline constexpr int kRegistersPerSm = 65536;
inline constexpr int kSharedBytesPerSm = 228 << 10;
inline constexpr int kReservedSharedBytes = 1 << 10;
inline constexpr int kUsualSharedBytes = 48 << 10;
inline constexpr int kMostSharedBytes = kSharedBytesPerSm - kReservedSharedBytes;

}  // namespace wg::test::fake
