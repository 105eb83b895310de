#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <cstring>
#include <optional>
#include <sstream>

#include "core/file/format.h"
#include "core/file/recording_reader.h"
#include "core/trace/recording.h"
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

/// Makes writes past a size fail, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &original_);
    const rlimit limit = {bytes, original_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &original_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit original_ = {};
};

TEST_F(RecordingFile, GivesBackTheEventsThatWereWritten) {
  EXPECT_EQ(events_in(read_file(save("run.wgr", sample_run()))), sample_run());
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

}  // namespace
}  // namespace wg::test
