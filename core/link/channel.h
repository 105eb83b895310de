// The connection between Warpglass and the hook in a running program, or a backend: encoded messages over a stream
// socket or pipes, each after its length as a 32-bit word.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace wg {

/// The hook connects to the Unix socket at this path, and asks for modules at that one. It removes both variables,
/// and does nothing where they are not set.
inline constexpr const char* kChannelVariable = "WARPGLASS_CHANNEL";
inline constexpr const char* kPlanVariable = "WARPGLASS_PLAN";
/// Names a file with the program's HostLines, unless its host code is Warpglass's own.
inline constexpr const char* kHostLinesVariable = "WARPGLASS_HOST_LINES";
/// A folder whose name is the number of a launch. The engine saves there what that launch writes.
inline constexpr const char* kDumpVariable = "WARPGLASS_DUMP";

/// Owns its descriptors. One thread may send while another receives.
class Channel {
 public:
  explicit Channel(int socket) : input_(socket), output_(socket) {}
  /// The other end counts as gone once it has kept a call waiting for `patience`. For pipes, ignore SIGPIPE.
  Channel(int input, int output, std::chrono::milliseconds patience);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  /// Blocks. False if the other end has gone.
  bool send(std::span<const std::uint8_t> message) const;

  /// Blocks. Empty once the other end has gone. Throws MalformedData if a message is longer than kMaxMessageBytes.
  [[nodiscard]] std::optional<std::vector<std::uint8_t>> receive() const;

  /// For poll() and shutdown().
  [[nodiscard]] int socket() const { return input_; }

 private:
  int input_;
  int output_;
  int patience_ms_ = -1;
};

}  // namespace wg
