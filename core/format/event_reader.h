// Reads the events of a .wgr file from its bytes, which are not trusted.
#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/trace/events.h"

struct ZSTD_DCtx_s;

namespace wg {

using EventSink = std::function<void(Event)>;

/// Starts `work` beside the caller's own, and returns a function that waits for it and throws what it threw.
/// Destroying that function waits too. Where there are no threads, leave it empty.
using StartAside = std::function<std::function<void()>(std::function<void()> work)>;

class RecordingError : public std::runtime_error {
 public:
  enum class Cause { Unreadable, Foreign, TooNew, Damaged };

  RecordingError(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// A launch is passed on only once it is whole. The last event is a RunEnd, which says so if the file was cut off or
/// goes on past the limits of wgr.h.
class EventReader {
 public:
  /// `bytes` must outlive this. Messages call the file `name`.
  EventReader(std::istream& bytes, std::string name, StartAside aside = {});
  EventReader(const EventReader&) = delete;
  EventReader& operator=(const EventReader&) = delete;

  /// Reads one message, and gives `sink` the events that are then ready. False after the RunEnd. Throws
  /// RecordingError, also where `sink` throws MalformedData. After either, do not call it again.
  bool read_some(const EventSink& sink);
  /// What the messages so far add up to, unpacked.
  [[nodiscard]] std::uint64_t event_bytes() const { return event_bytes_; }

 private:
  using Message = std::span<const std::uint8_t>;

  /// Empty where the file ends first. It lasts until the next call.
  [[nodiscard]] std::optional<Message> next_message();
  [[nodiscard]] bool take(Message message, const EventSink& sink);

  std::istream* bytes_;
  std::string name_;
  StartAside aside_;
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> unpacker_;
  bool has_begun_ = false;
  std::vector<Event> held_;
  /// The launch whose events are held. A trial may lie inside its launch, or after it.
  std::optional<std::uint32_t> open_;
  std::uint32_t whole_launches_ = 0;
  std::uint64_t event_bytes_ = 0;
  bool has_skipped_ = false;
  /// One message is decoded while the next is unpacked.
  std::vector<std::uint8_t> room_;
  std::vector<std::uint8_t> other_room_;
  std::optional<Message> unpacked_;
  /// Last, so that the work is over before what it uses goes.
  std::function<void()> await_unpacked_;
};

/// All that an EventReader gives.
void read_recording(std::istream& bytes, std::string_view name, const EventSink& sink, const StartAside& aside = {});

}  // namespace wg
