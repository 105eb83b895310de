#include <gmock/gmock.h>
#include <zstd.h>

#include <cstring>
#include <optional>
#include <sstream>

#include "core/file/recording_reader.h"
#include "core/format/wgr.h"
#include "core/trace/codec.h"
#include "core/trace/recording.h"
#include "tests/file/file_size_limit.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

using Cause = RecordingError::Cause;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

using RecordingFile = InFolder;

std::vector<Event> events_in(const std::string& bytes) {
  std::istringstream stream(bytes);
  std::vector<Event> events;
  read_recording(stream, "run.wgr", [&events](Event event) { events.push_back(std::move(event)); });
  return events;
}

Recording recording_in(const std::string& bytes) {
  std::istringstream stream(bytes);
  Recording recording;
  read_recording(stream, "run.wgr", [&recording](Event event) { recording.apply(std::move(event)); });
  return recording;
}

std::optional<Cause> refusal_of(const std::string& bytes) {
  try {
    recording_in(bytes);
  } catch (const RecordingError& error) {
    return error.cause();
  }
  return std::nullopt;
}

TEST_F(RecordingFile, GivesBackTheEventsThatWereWritten) {
  EXPECT_EQ(events_in(read_file(save("run.wgr", sample_run()))), sample_run());
}

TEST_F(RecordingFile, GivesBackLongMessagesInTheirOrderUpToACut) {
  std::vector<Event> events = sample_start();
  for (const char letter : {'a', 'b', 'c', 'd'}) events.emplace_back(Output{.bytes = std::string(2 << 20, letter)});
  events.emplace_back(RunEnd{});
  const std::string bytes = read_file(save("run.wgr", events));
  EXPECT_TRUE(events_in(bytes) == events);
  EXPECT_TRUE(only<Output>(events_in(bytes.substr(0, bytes.size() - 1))) == only<Output>(events));
}

TEST_F(RecordingFile, LeavesOutProgressStopsAndSupersededCounts) {
  std::vector<Event> watched;
  for (const Event& event : sample_run()) {
    watched.push_back(event);
    if (const auto* begin = std::get_if<LaunchBegin>(&event)) {
      watched.insert(watched.end(),
                     {Progress{.text = "Counting"}, Counts{.launch = begin->launch}, Stopped{.launch = begin->launch}});
    }
  }
  EXPECT_EQ(events_in(read_file(save("run.wgr", watched))), sample_run());
}

TEST_F(RecordingFile, KeepsTheLastReadingOfALaunchThatNeverEnded) {
  std::vector<Event> events = sample_start();
  events.insert(events.end(), {sample_launch(1), Counts{.launch = 1, .blocks_started = 1},
                               Counts{.launch = 1, .blocks_started = 3}, RunEnd{.outcome = Outcome::Crashed}});
  EXPECT_THAT(only<Counts>(events_in(read_file(save("run.wgr", events)))),
              ElementsAre(Counts{.launch = 1, .blocks_started = 3}));
}

TEST_F(RecordingFile, CutAtAnyByteOpensUpToTheLastWholeLaunch) {
  std::vector<std::uintmax_t> launch_ends;
  RecordingWriter writer(path("run.wgr"));
  for (const Event& event : sample_run()) {
    writer.write(event);
    if (std::holds_alternative<LaunchEnd>(event)) launch_ends.push_back(std::filesystem::file_size(path("run.wgr")));
  }
  const std::string bytes = read_file(path("run.wgr"));
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    const Recording recording = recording_in(bytes.substr(0, size));
    const std::size_t whole = size >= launch_ends[1] ? 2 : size >= launch_ends[0] ? 1 : 0;
    ASSERT_EQ(recording.launches().size(), whole) << "cut at " << size;
    ASSERT_THAT(recording.end()->message, HasSubstr("is cut off")) << "cut at " << size;
  }
}

TEST_F(RecordingFile, ATrialsEndDoesNotMakeItsLaunchWhole) {
  LaunchBegin trial = sample_launch(kFirstTrial);
  trial.trial = std::make_unique<Trial>(Trial{.of_launch = 2});
  std::vector<Event> events = sample_start();
  events.insert(events.end(), {sample_launch(1), LaunchEnd{.launch = 1}, sample_launch(2), trial,
                               LaunchEnd{.launch = kFirstTrial}, RunEnd{}});
  std::string bytes = read_file(save("run.wgr", events));
  bytes.pop_back();
  const Recording recording = recording_in(bytes);
  EXPECT_EQ(recording.launches().size(), 1U);
  EXPECT_THAT(recording.trials(), IsEmpty());
  EXPECT_EQ(recording.end()->message, "run.wgr is cut off. It is whole up to launch 1.");
}

TEST_F(RecordingFile, OpensUpToItsLimitsAndSaysSo) {
  std::vector<Event> events = sample_start();
  events.insert(events.end(),
                {sample_launch(1), LaunchEnd{.launch = 1}, sample_launch(wgr::kMaxLaunches + 1), RunEnd{}});
  EXPECT_THAT(recording_in(read_file(save("run.wgr", events))).end()->message, HasSubstr("at the limits"));

  // A few kilobytes that unpack to more than a recording may hold.
  constexpr std::size_t kEventBytes = 1 << 20;
  const std::string file = read_file(save("run.wgr", {Output{.bytes = std::string(kEventBytes, 'x')}, RunEnd{}}));
  const std::size_t end_bytes = read_file(save("end.wgr", {RunEnd{}})).size() - sizeof(wgr::FileHeader);
  std::string bytes = file.substr(0, sizeof(wgr::FileHeader));
  const std::string frame = file.substr(bytes.size(), file.size() - bytes.size() - end_bytes);
  for (std::uint64_t sum = 0; sum <= wgr::kMaxEventBytes; sum += kEventBytes) bytes += frame;
  std::istringstream stream(bytes);
  Event last;
  read_recording(stream, "run.wgr", [&last](Event event) { last = std::move(event); });
  EXPECT_THAT(std::get<RunEnd>(last).message, HasSubstr("at the limits"));
}

TEST_F(RecordingFile, EventsOfANewerKindAreSkippedWithOneWarning) {
  flatbuffers::FlatBufferBuilder message;
  const auto newer = static_cast<wire::EventBody>(static_cast<int>(wire::EventBody::MAX) + 1);
  message.Finish(wire::CreateEventMessage(message, newer, wire::CreateStopped(message, 1).Union()));
  std::string packed(ZSTD_compressBound(message.GetSize()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), message.GetBufferPointer(), message.GetSize(), 1));
  const auto length = static_cast<std::uint32_t>(packed.size());
  const wgr::FrameHeader header{length, ~length};
  const std::string frame = std::string(reinterpret_cast<const char*>(&header), sizeof header) + packed;

  std::vector<Event> events =
      events_in(read_file(save("run.wgr", sample_run())).insert(sizeof(wgr::FileHeader), frame + frame));
  EXPECT_THAT(std::get<Diagnostic>(events.front()).message, HasSubstr("Update Warpglass"));
  events.erase(events.begin());
  EXPECT_EQ(events, sample_run());
}

TEST(Messages, ThatNameOneLargeEntryManyTimesAreRefused) {
  flatbuffers::FlatBufferBuilder bytes;
  const std::vector files(100, wire::CreateSourceFileDirect(bytes, "a.cu", std::string(1000, 'x').c_str()));
  bytes.Finish(
      wire::CreateEventMessage(bytes, wire::EventBody::Sources, wire::CreateSourcesDirect(bytes, &files).Union()));
  EXPECT_THAT([&] { return decode_event({bytes.GetBufferPointer(), bytes.GetSize()}); },
              ThrowsMessage<MalformedData>(HasSubstr("more than it holds")));
}

TEST_F(RecordingFile, NoFlippedBitChangesTheEventsUnnoticed) {
  const std::string bytes = read_file(save("run.wgr", sample_run()));
  for (std::size_t bit = sizeof(wgr::FileHeader) * 8; bit < bytes.size() * 8; ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
    if (const std::optional<Cause> cause = refusal_of(damaged)) {
      ASSERT_EQ(cause, Cause::Damaged) << "bit " << bit;
    } else {
      ASSERT_EQ(events_in(damaged), sample_run()) << "bit " << bit;
    }
  }
}

TEST_F(RecordingFile, TellsForeignAndNewerFilesApart) {
  EXPECT_EQ(refusal_of(""), Cause::Foreign);
  EXPECT_EQ(refusal_of("hi"), Cause::Foreign);
  EXPECT_EQ(refusal_of("\x89PNG\r\n\x1a\n and a picture"), Cause::Foreign);
  std::string newer = read_file(save("run.wgr", sample_run()));
  ++newer[wgr::kMagic.size()];
  EXPECT_EQ(refusal_of(newer), Cause::TooNew);
}

TEST_F(RecordingFile, RefusesALengthAboveTheLimit) {
  std::string bytes = read_file(save("run.wgr", sample_run()));
  const wgr::FrameHeader huge = {0xF0000000, ~0xF0000000};
  std::memcpy(&bytes[sizeof(wgr::FileHeader)], &huge, sizeof huge);
  EXPECT_EQ(refusal_of(bytes), Cause::Damaged);
}

TEST_F(RecordingFile, EventsThatContradictEachOtherAreDamage) {
  EXPECT_EQ(refusal_of(read_file(save("run.wgr", {sample_counts(7), RunEnd{}}))), Cause::Damaged);
}

TEST_F(RecordingFile, ValuesThatNoEngineSendsAreDamage) {
  LaunchBegin crowded = sample_launch(2);
  crowded.occupancy->blocks_per_sm = 1U << 31;
  for (const Event& odd : {Event(crowded), Event(Finding{.launch = 1, .severity = Severity{200}}),
                           Event(Output{.stream = OutputStream{2}})}) {
    std::vector<Event> events = sample_start();
    events.insert(events.end(), {sample_launch(1), LaunchEnd{.launch = 1}, odd, RunEnd{}});
    EXPECT_EQ(refusal_of(read_file(save("run.wgr", events))), Cause::Damaged) << odd.index();
  }
}

TEST_F(RecordingFile, IsKnownByItsContentUnderAnyName) {
  EXPECT_TRUE(is_recording(save("download.bin", sample_run())));
  EXPECT_FALSE(is_recording(put("a.cu", "int main() { return 0; }")));
}

TEST_F(RecordingFile, AFullDiskLeavesTheExistingFileAlone) {
  put("run.wgr", "last week's lecture");
  {
    const FileSizeLimit limit(300);
    EXPECT_THAT([&] { save("run.wgr", sample_run()); }, ThrowsMessage<SaveError>(HasSubstr("run.wgr: File too large")));
  }
  EXPECT_EQ(read_file(path("run.wgr")), "last week's lecture");
  EXPECT_THAT(names_in(), ElementsAre("run.wgr"));
}

TEST_F(RecordingFile, AWriterThatGetsNoEndLeavesNothing) {
  save("run.wgr", sample_start());
  EXPECT_THAT(names_in(), IsEmpty());
}

TEST_F(RecordingFile, SavingThroughALinkReplacesItsTarget) {
  std::filesystem::create_symlink(put("real.wgr", "old"), path("link.wgr"));
  save("link.wgr", sample_run());
  EXPECT_TRUE(std::filesystem::is_symlink(path("link.wgr")));
  EXPECT_EQ(events_in(read_file(path("real.wgr"))), sample_run());
}

TEST_F(RecordingFile, SavingThroughADanglingLinkCreatesItsTarget) {
  std::filesystem::create_symlink("real.wgr", path("link.wgr"));
  save("link.wgr", sample_start());
  EXPECT_THAT(names_in(), ElementsAre("link.wgr"));
  save("link.wgr", sample_run());
  EXPECT_TRUE(std::filesystem::is_symlink(path("link.wgr")));
  EXPECT_EQ(events_in(read_file(path("real.wgr"))), sample_run());
}

}  // namespace
}  // namespace wg::test
