#include "core/format/event_reader.h"

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <new>
#include <utility>

#include "core/format/wgr.h"
#include "core/trace/codec.h"

namespace wg {
namespace {

using Cause = RecordingError::Cause;

constexpr std::string_view kCutOff = "is cut off";
/// While a message of this size is decoded, the next is unpacked aside. A smaller one would not repay a thread.
constexpr std::size_t kLongMessageBytes = std::size_t{1} << 20;

template <class Header>
bool read_header(std::istream& in, Header& header) {
  return static_cast<bool>(in.read(reinterpret_cast<char*>(&header), sizeof header));
}

/// Grows with what the file really holds, so a false length allocates nothing.
std::optional<std::vector<char>> read_bytes(std::istream& in, std::size_t count) {
  constexpr std::size_t kStepBytes = std::size_t{1} << 20;
  std::vector<char> bytes;
  while (bytes.size() < count) {
    const std::size_t step = std::min(kStepBytes, count - bytes.size());
    bytes.resize(bytes.size() + step);
    if (!in.read(bytes.data() + bytes.size() - step, static_cast<std::streamsize>(step))) return std::nullopt;
  }
  return bytes;
}

/// Empty where the file ends before the frame does. The message lies in `room`, which is reused because fresh pages
/// cost more than unpacking does.
std::optional<std::span<const std::uint8_t>> read_message(std::istream& in, ZSTD_DCtx& unpacker,
                                                          std::vector<std::uint8_t>& room) {
  wgr::FrameHeader header;
  if (!read_header(in, header)) return std::nullopt;
  if (header.bytes != ~header.complement || header.bytes > ZSTD_COMPRESSBOUND(kMaxMessageBytes)) {
    throw MalformedData("a length is wrong");
  }
  const auto frame = read_bytes(in, header.bytes);
  if (!frame) return std::nullopt;

  // zstd's codes for an unknown size and for an error are both above the limit.
  const std::uint64_t size = ZSTD_getFrameContentSize(frame->data(), frame->size());
  if (size > kMaxMessageBytes) throw MalformedData("a frame has an impossible size");
  if (size > room.size()) room = std::vector<std::uint8_t>(size);
  const std::span message(room.data(), size);
  if (ZSTD_decompressDCtx(&unpacker, message.data(), message.size(), frame->data(), frame->size()) != size) {
    throw MalformedData("a frame fails its checksum");
  }
  return message;
}

/// False if the file ends inside its header.
bool check_file_header(std::istream& in, std::string_view name) {
  wgr::FileHeader header;
  const bool whole = read_header(in, header);
  if (in.gcount() == 0) throw RecordingError(Cause::Foreign, fmt::format("{} is empty.", name));
  if (header.magic != wgr::kMagic) {
    throw RecordingError(Cause::Foreign, fmt::format("{} is not a Warpglass recording.", name));
  }
  if (whole && header.version > wgr::kVersion) {
    throw RecordingError(Cause::TooNew,
                         fmt::format("{} was saved by a newer Warpglass (format {}; this one reads up to {}). Update "
                                     "Warpglass to open it.",
                                     name, header.version, wgr::kVersion));
  }
  if (header.version == 0) throw MalformedData("its format number is wrong");
  return whole;
}

RunEnd ends_early(std::string_view name, std::string_view how, std::uint32_t whole_launches) {
  return {.outcome = Outcome::Crashed,
          .message = whole_launches == 0
                         ? fmt::format("{} {}, and holds no whole launch.", name, how)
                         : fmt::format("{} {}. It is whole up to launch {}.", name, how, whole_launches)};
}

Diagnostic skipped_events(std::string_view name) {
  return {
      .severity = Severity::Warning,
      .message = fmt::format("{} holds more than this Warpglass can show. Update Warpglass to see all of it.", name)};
}

}  // namespace

EventReader::EventReader(std::istream& bytes, std::string name, StartAside aside)
    : bytes_(&bytes), name_(std::move(name)), aside_(std::move(aside)), unpacker_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!unpacker_) throw std::bad_alloc();
}

std::optional<EventReader::Message> EventReader::next_message() {
  if (!std::exchange(has_begun_, true) && !check_file_header(*bytes_, name_)) return std::nullopt;
  const auto unpack = [this] { unpacked_ = read_message(*bytes_, *unpacker_, room_); };
  if (await_unpacked_) {
    std::exchange(await_unpacked_, {})();
  } else {
    unpack();
  }
  const std::optional<Message> message = unpacked_;
  room_.swap(other_room_);
  if (message && message->size() >= kLongMessageBytes && aside_) await_unpacked_ = aside_(unpack);
  return message;
}

bool EventReader::take(Message message, const EventSink& sink) {
  std::optional<Event> known = decode_known_event(message);
  const auto* begin = known ? std::get_if<LaunchBegin>(&*known) : nullptr;
  event_bytes_ += message.size();
  if (event_bytes_ > wgr::kMaxEventBytes || (begin != nullptr && begin->launch == wgr::kMaxLaunches + 1)) {
    sink(ends_early(name_,
                    fmt::format("is cut off at the limits of a recording ({} launches, {} GiB unpacked)",
                                wgr::kMaxLaunches, wgr::kMaxEventBytes >> 30),
                    whole_launches_));
    return false;
  }
  if (!known) {
    if (!std::exchange(has_skipped_, true)) held_.emplace_back(skipped_events(name_));
    return true;
  }
  if (begin != nullptr && (!open_ || !begin->trial)) open_ = begin->launch;
  const Event& event = held_.emplace_back(std::move(*known));
  if (const auto* end = std::get_if<LaunchEnd>(&event); end != nullptr && end->launch == open_) {
    open_.reset();
    if (end->launch < kFirstTrial) whole_launches_ = end->launch;
  }
  const bool run_ends = std::holds_alternative<RunEnd>(event);
  if (open_ && !run_ends) return true;
  for (Event& ready : held_) sink(std::move(ready));
  held_.clear();
  return !run_ends;
}

bool EventReader::read_some(const EventSink& sink) {
  try {
    if (const std::optional<Message> message = next_message()) return take(*message, sink);
    sink(ends_early(name_, kCutOff, whole_launches_));
    return false;
  } catch (const MalformedData& error) {
    throw RecordingError(Cause::Damaged, fmt::format("{} is damaged: {}.", name_, error.what()));
  }
}

void read_recording(std::istream& bytes, std::string_view name, const EventSink& sink, const StartAside& aside) {
  EventReader reader(bytes, std::string(name), aside);
  while (reader.read_some(sink)) continue;
}

}  // namespace wg
