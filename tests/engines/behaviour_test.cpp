// Programs behave as they do without Warpglass.
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using namespace app;

using testing::HasSubstr;

using Behaviour = OnEngine;

TEST_F(Behaviour, EveryKindOfMemoryIsRestoredAndPrintfIsHeardOnce) {
  run_cleanly(program("memories.cu"));
  EXPECT_EQ(
      printed(),
      "after the launch\nfrom the kernel\nvariable 53\nmapped 32\nmapped, through device memory 42\nregistered 1\n"
      "pooled 7\nlast error cudaErrorMemoryAllocation\nafter a reset 1\n");
  ASSERT_EQ(recording.launches().size(), 7);
  EXPECT_EQ(totals(1).constant_load, (Tally{1, 32, 2, 1}));
  for (std::size_t number = 2; number <= 7; ++number) EXPECT_EQ(totals(number).global_store, (Tally{1, 32, 4, 4}));
}

TEST_F(Behaviour, KernelsThatDoNotMatchThePatternRunUntouched) {
  options.engine_settings.kernel_pattern = "tiled<1>";
  run_cleanly(example("transpose.cu"));
  EXPECT_THAT(notices(2), HasSubstr("--kernel"));
  EXPECT_FALSE(launch(2).counts.has_value());
  EXPECT_EQ(totals(3).shared().cost, 16384);
}

TEST_F(Behaviour, LaunchesAtTheLimitsOfAnSmAreCounted) {
  run_cleanly(program("full.cu"));
  EXPECT_EQ(printed(), "1 1 9 cudaSuccess\n");
  EXPECT_GT(launch(1).begin.registers, 48);
  EXPECT_EQ(totals(1).global_load.requests, 48 * 32);
  EXPECT_GT(totals(2).barrier.requests, 0);
  EXPECT_EQ(totals(3).shared().requests, 2);
}

TEST_F(Behaviour, OtherHostThreadsNeverSeeAReplay) {
  options.build.nvcc_flags = {"--default-stream=per-thread"};
  run_cleanly(program("threads.cu"));
  EXPECT_EQ(printed(), "0 wrong\n");
  EXPECT_EQ(totals(100).global_store.requests, 1);
}

TEST_F(Behaviour, ThrustGivesItsResults) {
  run_cleanly(program("thrust.cu"));
  EXPECT_EQ(printed(), "1249975000 1249975000\n");
  ASSERT_GE(recording.launches().size(), 4);
  for (std::size_t number = 1; number <= recording.launches().size(); ++number)
    EXPECT_GT(totals(number).global_store.requests, 0);
}

struct Bug {
  const char* argument;
  const char* kind;
  std::uint32_t line;
  const char* message;
  const char* output;
};

void PrintTo(const Bug& bug, std::ostream* out) { *out << bug.argument; }  // NOLINT(readability-identifier-naming)

class Faulty : public OnEngine, public testing::WithParamInterface<Bug> {};

TEST_P(Faulty, IsReportedAndThenFailsAsItWouldAlone) {
  const Bug& bug = GetParam();
  options.program_arguments = {bug.argument};
  run(program("faults.cu"));
  ASSERT_EQ(launch(1).findings.size(), 1);
  const Finding& finding = launch(1).findings[0];
  EXPECT_EQ(finding.kind, bug.kind);
  EXPECT_THAT(finding.lines, testing::ElementsAre(bug.line));
  EXPECT_THAT(finding.message, HasSubstr(bug.message));
  EXPECT_FALSE(launch(1).timing.has_value());
  EXPECT_EQ(printed(), bug.output);
}

INSTANTIATE_TEST_SUITE_P(
    Kernel, Faulty,
    testing::Values(
        Bug{"overrun", "out_of_bounds", 8, "Thread 4 of block 3 writes values[100], but values has 100 elements",
            "cudaSuccess cudaSuccess\n"},
        Bug{"aligned", "out_of_bounds", 8, "values[1024]", "cudaSuccess cudaSuccess\n"},
        Bug{"freed", "out_of_bounds", 8, "Thread 0 of block 0 writes", "cudaSuccess cudaSuccess\n"},
        Bug{"cooperative", "invalid_launch", 60, "too many blocks", "cudaErrorCooperativeLaunchTooLarge cudaSuccess\n"},
        Bug{"null", "out_of_bounds", 8, "null pointer", "cudaSuccess cudaErrorIllegalAddress\n"},
        Bug{"misaligned", "misaligned", 11, "2 past a multiple of 4", "cudaSuccess cudaErrorMisalignedAddress\n"},
        Bug{"shared", "out_of_bounds", 15, "tile has 32 elements", "cudaSuccess cudaErrorIllegalAddress\n"},
        Bug{"assert", "assert", 20, "Thread 7 of block 0", "cudaSuccess cudaErrorAssert\n"},
        Bug{"invalid", "invalid_launch", 66, "4096 threads", "cudaErrorInvalidValue cudaSuccess\n"}),
    [](const auto& test) { return test.param.argument; });

TEST_F(Behaviour, AnEndlessKernelStopsAtTheTimeoutWithItsLoop) {
  options.program_arguments = {"endless"};
  options.engine_settings.timeout_seconds = 0.3;
  run(program("faults.cu"));
  ASSERT_EQ(launch(1).findings.size(), 1);
  EXPECT_EQ(launch(1).findings[0].kind, "timeout");
  EXPECT_THAT(launch(1).findings[0].lines, testing::ElementsAre(25));
  EXPECT_EQ(printed(), "cudaSuccess ") << "the host might have answered it, and is ended when it waits instead";
}

TEST_F(Behaviour, CancelEndsALongKernelAndKeepsItsCounts) {
  run(program("slow.cu"), [](const Event& event, Session& session) {
    if (std::holds_alternative<Counts>(event)) session.send(Cancel{});
  });
  EXPECT_EQ(recording.end()->outcome, Outcome::Cancelled);
  EXPECT_FALSE(launch(1).counts.value().complete);
  ASSERT_EQ(launch(1).findings.size(), 1);
  EXPECT_THAT(launch(1).findings[0].lines, testing::ElementsAre(15));
}

}  // namespace
}  // namespace wg::test
