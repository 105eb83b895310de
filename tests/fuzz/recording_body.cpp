#include <zstd.h>

#include <sstream>

#include "core/format/event_reader.h"
#include "core/format/wgr.h"
#include "core/trace/codec.h"
#include "core/trace/recording.h"
#include "core/trace/retell.h"
#include "tests/fuzz/bodies.h"

namespace wg::fuzz {
namespace {

/// Parts the messages of an input. Unlike a length, it stays right when bytes are put in or taken out.
constexpr std::string_view kSeparator = "<WG>";

template <class Header>
std::string_view bytes_of(const Header& header) {
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

std::string as_file(std::string_view messages) {
  static const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> kCompressor(ZSTD_createCCtx(), ZSTD_freeCCtx);
  std::string file(bytes_of(wgr::FileHeader()));
  while (!messages.empty()) {
    const std::string_view message = messages.substr(0, messages.find(kSeparator));
    messages.remove_prefix(std::min(messages.size(), message.size() + kSeparator.size()));
    std::string frame(ZSTD_compressBound(message.size()), '\0');
    const auto length = static_cast<std::uint32_t>(
        ZSTD_compressCCtx(kCompressor.get(), frame.data(), frame.size(), message.data(), message.size(), -1));
    file.append(bytes_of(wgr::FrameHeader{length, ~length})).append(frame, 0, length);
  }
  return file;
}

/// With an event of every kind.
std::vector<Event> small_run() {
  Kernel kernel;
  kernel.file = 0;
  kernel.parameters = {{.name = "a", .type = "int*"}};
  kernel.sites = {{.kind = SiteKind::Load, .space = Space::Global, .file = 0, .bytes = 4, .machine_bytes = 4},
                  {.kind = SiteKind::Store, .space = Space::Shared, .bytes = 4, .copies = 0},
                  {.kind = SiteKind::Barrier}};
  kernel.ptx = std::make_unique<Listing>(Listing{.text = "ld\n", .origins = {{0, 1, -1, 0}}});
  kernel.sass = std::make_unique<Listing>(Listing{.text = "LDG\n", .origins = {{0, 1, 0, -1}}});
  LaunchBegin begin;
  begin.launch = 1;
  begin.grid = begin.block = {2, 1, 1};
  begin.arguments = {"int[4]"};
  begin.occupancy = std::make_unique<Occupancy>(Occupancy{.blocks_per_sm = 1, .limited_by = {Resource::Blocks}});
  LaunchBegin trial = begin;
  trial.launch = kFirstTrial;
  trial.trial = std::make_unique<Trial>(Trial{.of_launch = 1, .constant = "N", .file = 0});
  const Array array{.name = "a", .element_bytes = 4, .space = Space::Global, .base = 256, .bytes = 16};
  const WarpTrace warp{.events = {{1, 0, 3, 0, 0, 0, 1, Space::Global}, {2, 2, 3, 0, 0, 0, 0, Space::None}},
                       .addresses = {256, 260},
                       .values = {7, 8}};
  return {
      RunInfo{.program = "a.cu", .engine = "cpu"},
      Sources{.files = {{.name = "a.cu", .text = "one\n"}}},
      Diagnostic{.severity = Severity::Warning, .file_name = "a.cu", .line = 1},
      Device{.name = "GPU", .sm_count = 2},
      HostCall{.kind = HostCallKind::Fill, .bytes = 16},
      Progress{.text = "Counting"},
      kernel,
      begin,
      Arrays{.launch = 1, .arrays = {array}},
      Inputs{.launch = 1, .checksum = 5},
      Counts{.launch = 1, .complete = true, .sites = {{.site = 1, .space = Space::Shared}}, .traffic = {{.array = 0}}},
      Footprints{.launch = 1, .blocks_per_entry = 2, .arrays = {{.loads = {1}, .stores = {2}}}},
      Schedule{.launch = 1, .sm = {0, 1}, .start_ns = {0, 1}, .end_ns = {2, 3}},
      BlockTrace{.launch = 1, .block = 1, .warps = {warp}},
      Timing{.launch = 1, .median_us = 2},
      Finding{.launch = 1, .kind = FindingKind::Race, .severity = Severity::Error, .lines = {1}, .moments = {Moment()}},
      Notice{.launch = 1, .kind = NoticeKind::Limited, .text = "capped"},
      Stopped{.launch = 1},
      trial,
      Arrays{.launch = kFirstTrial, .arrays = {array}},
      Verdict{
          .launch = kFirstTrial, .result = Result::Differs, .arrays = {{.element_bytes = 4, .elements_per_part = 1}}},
      LaunchEnd{.launch = kFirstTrial},
      LaunchEnd{.launch = 1},
      Output{.stream = OutputStream::Stderr, .bytes = "done\n"},
      RunEnd{.outcome = Outcome::Crashed, .exit_code = 1}};
}

}  // namespace

bool try_recording(std::string_view input) {
  const bool is_file = input.starts_with(wgr::kMagic.front());
  std::istringstream file(is_file ? std::string(input) : as_file(input));
  Recording recording;
  try {
    read_recording(file, "a.wgr", [&recording](Event event) { recording.apply(std::move(event)); });
  } catch (const RecordingError&) {
    return false;
  }
  require(recording.end().has_value(), "a recording has no end");

  // What opens can be saved, and opens again.
  Recording again;
  for (const Event& event : events_of(recording)) again.apply(decode_event(encode(event)));
  require(again.launches().size() == recording.launches().size(), "saving loses a launch");
  return true;
}

std::vector<std::string> recording_seeds() {
  std::string messages;
  for (const Event& event : small_run()) {
    const std::vector<std::uint8_t> message = encode(event);
    messages.append(message.begin(), message.end()).append(kSeparator);
  }
  return {messages, as_file(messages)};
}

}  // namespace wg::fuzz
