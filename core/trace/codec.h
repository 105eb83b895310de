// Events and commands to and from bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "core/trace/events.h"

namespace wg {

/// Bytes or events that no engine could have produced.
struct MalformedData : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The largest encoded message that any reader accepts.
inline constexpr std::size_t kMaxMessageBytes = std::size_t{256} << 20;

[[nodiscard]] std::vector<std::uint8_t> encode(const Event& event);
[[nodiscard]] std::vector<std::uint8_t> encode(const Command& command);

/// These verify the bytes, which must be 8-byte aligned, and throw MalformedData.
[[nodiscard]] Event decode_event(std::span<const std::uint8_t> bytes);
[[nodiscard]] Command decode_command(std::span<const std::uint8_t> bytes);
/// For a file: empty for a kind of event that only a newer Warpglass has.
[[nodiscard]] std::optional<Event> decode_known_event(std::span<const std::uint8_t> bytes);

}  // namespace wg
