// What an engine tells of the host's calls, and tracing a finished launch in another run.
#include "app/session/rerun.h"

#include <chrono>
#include <fstream>
#include <thread>

#include "core/system/temp_folder.h"
#include "core/trace/lanes.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using namespace app;

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

class SecondRun : public OnEngine {
 protected:
  void run_once(const std::filesystem::path& source) {
    options.engine_settings.checksum_inputs = true;
    run_cleanly(source);
    options.inputs = {source};
  }

  void run_repeats() {
    options.stdin_file = folder_.path() / "input";
    std::ofstream(options.stdin_file) << "3\n";
    run_once(std::filesystem::path(WG_SOURCE_DIR) / "tests/ui/programs/repeats.cu");
  }

  /// Returns why a block could not be traced, if one could not. ctest's limit ends a run that hangs.
  std::string trace_again(std::uint32_t number, std::initializer_list<std::uint64_t> blocks) {
    options.engine_settings.stop_at_launches = true;
    Rerun rerun(options, [](SessionOptions chosen) { return open_session(std::move(chosen)); });
    for (const std::uint64_t block : blocks) {
      EXPECT_FALSE(launch(number).traces.contains(block));
      rerun.trace(recording, {.launch = number, .block = block});
      while (!launch(number).traces.contains(block)) {
        if (const auto failure = rerun.add_traces(recording)) return failure->reason;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    }
    return "";
  }

 private:
  TempFolder folder_;
};

TEST_F(SecondRun, LeavesTheFilesOfTheFirstAsTheyAre) {
  const TempFolder work;
  options.working_folder = work.path();
  run_once(program("writes_files.cu"));
  ASSERT_EQ(trace_again(1, {5}), "");
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(work.path()))
    std::getline(std::ifstream(entry.path()), files[entry.path().filename()], '\0');
  EXPECT_THAT(files, ElementsAre(std::pair("late.txt", "late"), std::pair("log.txt", "ran\nchild\n"),
                                 std::pair("result.txt", "41"), std::pair("setting.txt", "changed")));
}

TEST_F(SecondRun, TracesBlocksInTheFirstRunsAddresses) {
  run_repeats();
  ASSERT_EQ(trace_again(18, {1, 5}), "");
  for (const std::uint64_t block : {1, 5}) {
    const WarpTrace& warp = launch(18).traces.at(block).warps.at(0);
    const TraceEvent& load = warp.events.at(0);
    EXPECT_EQ(addresses_of(warp, load)[6], launch(18).arrays.at(0).base + (64 * block + 6) * sizeof(int));
    EXPECT_EQ(value_of(warp, load, 6)[0], 17 * 3);
  }
}

TEST_F(SecondRun, IsRefusedWhenTheInputsDiffer) {
  options.program_arguments = {"varying"};
  run_repeats();
  EXPECT_THAT(trace_again(2, {2}), HasSubstr("other inputs"));
}

TEST_F(SecondRun, HasTheSameChecksumWithConstantMemory) {
  run_once(example("convolve.cu"));
  ASSERT_FALSE(recording.host_calls_after(0).empty());
  EXPECT_THAT(recording.host_calls_after(0).front(),
              testing::AllOf(Field(&HostCall::kind, HostCallKind::CopyToDevice), Field(&HostCall::bytes, 12),
                             Field(&HostCall::name, "weights")));
  EXPECT_EQ(trace_again(2, {77}), "");
}

TEST_F(SecondRun, HostCallsComeBetweenTheLaunches) {
  run_repeats();
  const std::uint64_t data = launch(1).arrays.at(0).base;
  const std::uint64_t bytes = sizeof(int) * 72 * 64;
  const auto all = [&](std::uint32_t number) {
    const std::span<const HostCall> calls = recording.host_calls_after(number);
    std::vector<HostCall> untimed;
    for (const HostCall& call : calls)
      untimed.push_back(
          {.kind = call.kind, .calls = call.calls, .bytes = call.bytes, .base = call.base, .span = call.span});
    return untimed;
  };
  EXPECT_THAT(
      all(0),
      ElementsAre(HostCall{.kind = HostCallKind::Allocate, .bytes = bytes, .base = data}, Field(&HostCall::bytes, 20),
                  HostCall{.kind = HostCallKind::CopyToDevice, .bytes = bytes, .base = data, .span = bytes}));
  EXPECT_THAT(all(20), ElementsAre(HostCall{.kind = HostCallKind::CopyToHost, .bytes = 4, .base = data, .span = 4},
                                   Field(&HostCall::kind, HostCallKind::Fill)));
  std::uint64_t calls = 0;
  for (const HostCall& call : all(21)) calls += call.calls;
  EXPECT_EQ(calls, 1001);
  EXPECT_EQ(all(21).size(), 258) << "256 calls, and the sums of two kinds";
}

}  // namespace
}  // namespace wg::test
