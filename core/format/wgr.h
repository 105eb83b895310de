// The layout of a .wgr file, shared by its writer and reader. See docs/internals/recording-format.md.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace wg::wgr {

static_assert(std::endian::native == std::endian::little, "the headers below are written as they lie in memory");

/// As in PNG, the first byte and the line ends show a transfer that treated the file as text.
inline constexpr std::array<char, 8> kMagic = {'\x89', 'W', 'G', 'R', '\r', '\n', '\x1a', '\n'};
inline constexpr std::uint32_t kVersion = 6;

/// The most that the events of one file may add up to before compression.
inline constexpr std::uint64_t kMaxEventBytes = std::uint64_t{1} << 30;
inline constexpr std::uint32_t kMaxLaunches = 50'000;

struct FileHeader {
  std::array<char, 8> magic = kMagic;
  std::uint32_t version = kVersion;
};

/// Precedes each zstd frame. The complement tells a damaged length from a file that ends early.
struct FrameHeader {
  std::uint32_t bytes = 0;
  std::uint32_t complement = 0;
};

}  // namespace wg::wgr
