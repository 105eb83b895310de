// Ends the recording, and not the program, once a run holds as much as a viewer can keep.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "core/format/wgr.h"
#include "core/trace/events.h"

namespace wg::engine {

/// Lies beside the channel's socket, and holds the number of unrecorded launches as a 64-bit word. It is mapped into
/// the program, so counting costs no call and the number is right however the program ends.
inline constexpr const char* kUnrecordedFile = "unrecorded";

/// 0 if there is no such file in `folder`.
[[nodiscard]] std::uint64_t read_unrecorded_launches(const std::filesystem::path& folder);

/// One thread at a time may use it, but any may ask has_room() and is_reached().
class RunLimit {
 public:
  /// What the events of a program's own launches may add up to. The rest of a recording's room is for trials.
  static constexpr std::uint64_t kMaxBytes = std::uint64_t{768} << 20;

  explicit RunLimit(std::filesystem::path folder, std::uint32_t max_launches = wgr::kMaxLaunches,
                    std::uint64_t max_bytes = kMaxBytes)
      : folder_(std::move(folder)), max_launches_(max_launches), max_bytes_(max_bytes) {}

  /// Whether the next launch will be recorded.
  [[nodiscard]] bool has_room() const { return launches_ < max_launches_ && bytes_ <= max_bytes_; }
  /// Whether a launch has gone unrecorded.
  [[nodiscard]] bool is_reached() const { return unrecorded_ > 0; }

  /// Whether to send the event as it is. If so, tell add() its size; if not, ask replace().
  [[nodiscard]] bool admits(const Event& event) const;
  void add(const Event& event, std::size_t bytes);
  /// Counts an unrecorded launch, and returns what the viewer must hear in place of the event.
  [[nodiscard]] std::vector<Event> replace(const Event& event);

 private:
  struct Unmap {
    void operator()(std::uint64_t* word) const;
  };

  std::filesystem::path folder_;
  std::uint32_t max_launches_;
  std::uint64_t max_bytes_;
  std::atomic<std::uint32_t> launches_ = 0;
  std::atomic<std::uint64_t> bytes_ = 0;
  std::atomic<std::uint64_t> unrecorded_ = 0;
  std::unique_ptr<std::uint64_t, Unmap> published_;
};

}  // namespace wg::engine
