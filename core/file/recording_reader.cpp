#include "core/file/recording_reader.h"

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <future>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "core/file/extension.h"
#include "core/file/format.h"
#include "core/trace/codec.h"

namespace wg {
namespace {

using Cause = RecordingError::Cause;

constexpr std::string_view kCutOff = "is cut off";
/// While a message of this size is decoded, another thread unpacks the next. A smaller one would not repay the thread.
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
  if (header.bytes != ~header.complement || header.bytes > ZSTD_compressBound(kMaxMessageBytes)) {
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

void read_events(std::istream& in, std::string_view name, const EventSink& sink) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> unpacker(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!unpacker) throw std::bad_alloc();
  std::vector<Event> held;
  // The launch whose events are held. A trial may lie inside its launch, or after it.
  std::optional<std::uint32_t> open;
  std::uint32_t whole_launches = 0;
  std::uint64_t event_bytes = 0;
  bool has_skipped = false;
  std::vector<std::uint8_t> room;
  std::vector<std::uint8_t> other_room;
  const auto read_next = [&] { return read_message(in, *unpacker, room); };
  auto next = std::async(std::launch::deferred, read_next);
  while (const auto message = next.get()) {
    room.swap(other_room);
    next = std::async(message->size() >= kLongMessageBytes ? std::launch::async : std::launch::deferred, read_next);
    std::optional<Event> known = decode_known_event(*message);
    const auto* begin = known ? std::get_if<LaunchBegin>(&*known) : nullptr;
    event_bytes += message->size();
    if (event_bytes > wgr::kMaxEventBytes || (begin != nullptr && begin->launch == wgr::kMaxLaunches + 1)) {
      return sink(ends_early(name,
                             fmt::format("is cut off at the limits of a recording ({} launches, {} GiB unpacked)",
                                         wgr::kMaxLaunches, wgr::kMaxEventBytes >> 30),
                             whole_launches));
    }
    if (!known) {
      if (!std::exchange(has_skipped, true)) held.emplace_back(skipped_events(name));
      continue;
    }
    if (begin != nullptr && (!open || !begin->trial)) open = begin->launch;
    const Event& event = held.emplace_back(std::move(*known));
    if (const auto* end = std::get_if<LaunchEnd>(&event); end != nullptr && end->launch == open) {
      open.reset();
      if (end->launch < kFirstTrial) whole_launches = end->launch;
    }
    const bool run_ends = std::holds_alternative<RunEnd>(event);
    if (open && !run_ends) continue;
    for (Event& ready : held) sink(std::move(ready));
    held.clear();
    if (run_ends) return;
  }
  sink(ends_early(name, kCutOff, whole_launches));
}

}  // namespace

void read_recording(std::istream& bytes, std::string_view name, const EventSink& sink) {
  try {
    if (check_file_header(bytes, name)) {
      read_events(bytes, name, sink);
    } else {
      sink(ends_early(name, kCutOff, 0));
    }
  } catch (const MalformedData& error) {
    throw RecordingError(Cause::Damaged, fmt::format("{} is damaged: {}.", name, error.what()));
  }
}

void read_recording(const std::filesystem::path& path, const EventSink& sink) {
  std::ifstream file(path, std::ios::binary);
  std::error_code ignored;
  if (!file || std::filesystem::is_directory(path, ignored)) {
    const std::string cause = std::generic_category().message(file ? EISDIR : errno);
    throw RecordingError(Cause::Unreadable, fmt::format("Cannot read {}: {}.", path.string(), cause));
  }
  read_recording(file, path.filename().string(), sink);
}

bool is_recording(const std::filesystem::path& path) {
  if (lower_extension(path) == ".wgr") return true;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::ifstream file(path, std::ios::binary);
  wgr::FileHeader header;
  return read_header(file, header) && header.magic == wgr::kMagic;
}

}  // namespace wg
