// What only the CPU engine has to deal with.
#include <sched.h>

#include <map>
#include <thread>

#include "core/trace/lanes.h"
#include "tests/agreement/differences.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using namespace app;

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Situation : public OnEngine {
 protected:
  void run_case(const char* name, const React& react = {}) {
    options.program_arguments = {name};
    run(std::filesystem::path(WG_SOURCE_DIR) / "tests/cpu/programs/situations.cu", react);
  }

  /// The words of the first lane's value in the block's first event of that kind in global memory.
  [[nodiscard]] std::vector<std::uint32_t> value_in(std::size_t number, std::uint64_t block, SiteKind kind,
                                                    std::size_t nth = 0) const {
    const WarpTrace& warp = launch(number).traces.at(block).warps[0];
    const std::span<const std::uint32_t> words = value_of(warp, events(number, warp, kind, Space::Global).at(nth), 0);
    return {words.begin(), words.end()};
  }
};

TEST_F(Situation, ResultsDoNotDependOnTheNumberOfCores) {
  run_case("order");
  const Recording on_all = std::move(recording);
  // The program inherits the cores of the thread that starts it.
  std::thread([this] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    run_case("order");
  }).join();
  EXPECT_THAT(printed(), HasSubstr("cudaSuccess"));
  EXPECT_EQ(differences(on_all, recording), "");
}

TEST_F(Situation, ABlockTracedLaterSeesWhatItSawInTheLaunchAndChangesNothing) {
  run_case("order");
  const std::string undisturbed = printed();
  constexpr std::uint64_t kBlock = 300;
  options.engine_settings.trace_blocks = {{kBlock, 0, 0}};
  run_case("order");
  const std::vector<std::uint32_t> bumped = value_in(3, kBlock, SiteKind::Load);

  options.engine_settings = {.stop_at_launches = true};
  run_case("order", [&](const Event& event, Session& session) {
    const auto* stopped = std::get_if<Stopped>(&event);
    if (stopped == nullptr) return;
    const bool has_block = launch(stopped->launch).traces.contains(kBlock);
    session.send(has_block ? Command(Resume{}) : Command(TraceBlock{.launch = stopped->launch, .block = kBlock}));
  });
  EXPECT_THAT(value_in(1, kBlock, SiteKind::Atomic, 1), ElementsAre(1, 2 * kBlock)) << "after the blocks before it";
  EXPECT_EQ(value_in(3, kBlock, SiteKind::Load), bumped);
  EXPECT_EQ(printed(), undisturbed);
}

TEST_F(Situation, TheScheduleIsSimulatedAndHasNoTimes) {
  options.gpu_profile = "toy";
  run_case("schedule");
  EXPECT_TRUE(recording.device()->simulated);
  EXPECT_FALSE(launch(1).timing.has_value());
  ASSERT_EQ(launch(1).begin.occupancy->blocks_per_sm, 2);
  const Schedule& uneven = launch(1).schedule.value();
  EXPECT_THAT(std::vector(uneven.sm.begin(), uneven.sm.begin() + 9), ElementsAre(0, 1, 2, 3, 0, 1, 2, 3, 1))
      << "block 0 is slow";
  EXPECT_EQ(uneven.start_ns[7], 0);
  EXPECT_EQ(uneven.start_ns[8], uneven.end_ns[1]);
  for (const std::uint64_t block : {0, 32, 63}) {
    EXPECT_THAT(value_in(2, block, SiteKind::Store), ElementsAre(launch(2).schedule->sm[block])) << "as %smid has it";
  }
}

TEST_F(Situation, AHugeLaunchShowsItsFirstBlocksAndCanBeCancelled) {
  std::string progress;
  run_case("huge", [&](const Event& event, Session& session) {
    if (const auto* now = std::get_if<Progress>(&event); now != nullptr && now->text.ends_with("left"))
      progress = now->text;
    if (std::holds_alternative<Schedule>(event)) session.send(Cancel{});
  });
  EXPECT_EQ(recording.end()->outcome, Outcome::Cancelled);
  EXPECT_THAT(progress, testing::StartsWith("Running launch 1, about "));
  EXPECT_TRUE(launch(1).traces.contains(0));
  EXPECT_FALSE(launch(1).counts.value().complete);
  EXPECT_GT(launch(1).counts->blocks_finished, 0);
  EXPECT_EQ(printed(), "") << "the program never gets to see a part of the product";
}

TEST_F(Situation, WhatIsNotSupportedIsRefusedByNameAndLineBeforeItsLaunch) {
  run_case("texture");
  EXPECT_EQ(recording.end()->outcome, Outcome::CouldNotRun);
  EXPECT_THAT(recording.end()->message, AllOf(HasSubstr("textured uses texture gathers (tld4.r"),
                                              HasSubstr("situations.cu:37"), HasSubstr("GPU engine can")));
  EXPECT_EQ(recording.launches().size(), 1);
  EXPECT_EQ(printed(), "");

  run_case("sparse");
  EXPECT_EQ(recording.end()->outcome, Outcome::CouldNotRun);
  EXPECT_THAT(recording.diagnostics().back().message, HasSubstr("sparse matrices (mma.sp"));
  EXPECT_EQ(recording.diagnostics().back().line, 44);
}

TEST_F(Situation, ABlockThatCannotGoOnFailsItsLaunch) {
  for (const auto& [name, line, words, error] :
       {std::tuple{"overflow", 47U, "overflows its stack", "cudaErrorIllegalAddress\n"},
        {"deadlock", 51U, "waits at a barrier", "cudaErrorLaunchFailure\n"},
        {"call", 55U, "no code", "cudaErrorIllegalAddress\n"},
        {"free", 57U, "did not get from malloc", "cudaErrorIllegalAddress\n"}}) {
    run_case(name);
    ASSERT_EQ(launch(1).findings.size(), 1) << name;
    EXPECT_THAT(launch(1).findings[0].lines, ElementsAre(line));
    EXPECT_THAT(launch(1).findings[0].message, HasSubstr(words));
    EXPECT_FALSE(launch(1).counts.value().complete);
    EXPECT_EQ(printed(), error);
  }
}

TEST_F(Situation, AFaultIsBlamedOnWhatCausedIt) {
  for (const auto& [name, words, error] :
       {std::tuple{"halo", "reads window[-1]", "cudaSuccess\n"},
        {"wild", "writes dynamic[536870928], but dynamic has 32", "cudaErrorIllegalAddress\n"},
        {"unsized", "the third argument in <<<>>>", "cudaErrorIllegalAddress\n"},
        {"managed", "writes to[1152], but to has 1024", "cudaSuccess\n"},
        {"neighbour", "but to has 1024", "cudaSuccess\n"},
        {"host", "reads the host's own memory", "cudaErrorIllegalAddress\n"},
        {"freed", "reads memory that has been freed", "cudaSuccess\n"},
        {"mask", "for lanes 0xffff0000", "cudaSuccess\n"}}) {
    run_case(name);
    ASSERT_EQ(launch(1).findings.size(), 1) << name;
    EXPECT_THAT(launch(1).findings[0].message, HasSubstr(words));
    EXPECT_EQ(printed(), error) << name;
  }
}

TEST_F(Situation, ATimeoutDoesNotWaitForARoundOfBlocksThatPrint) {
  options.engine_settings.timeout_seconds = 1e-9;
  run_case("chatter");
  EXPECT_EQ(launch(1).findings.at(0).kind, "timeout");
  EXPECT_EQ(printed(), "") << "a whole round prints more than the engine holds back";
}

TEST_F(Situation, ThreadsThatWaitForEverAtDifferentBarriersAreBothShown) {
  run_case("deadlock");
  const std::vector<Moment>& moments = launch(1).findings.at(0).moments;
  ASSERT_EQ(moments.size(), 2);
  EXPECT_EQ(moments[0].thread(), 0);
  EXPECT_EQ(moments[1].thread(), 32);
  EXPECT_EQ(recording.kernel_of(launch(1)).sites[moments[1].site()].line, 52);
}

TEST_F(Situation, WhatOneLaunchWritesCountsForTheNext) {
  run_case("handed");
  for (const std::size_t number : {1, 2, 3}) EXPECT_THAT(launch(number).findings, testing::IsEmpty()) << number;
  ASSERT_EQ(launch(4).findings.size(), 1);
  EXPECT_THAT(launch(4).findings[0].message, HasSubstr("from[0], which nothing has written"));
}

TEST_F(Situation, OnlyALoopThatWaitsOnMemoryLetsOtherLanesGoAhead) {
  run_case("loops");
  EXPECT_EQ(totals(1).global_store, (Tally{1, 32, 4, 4}));
  EXPECT_LT(totals(2).global_atomic.requests, 32 * 16) << "a few tries for each holder of the lock";
}

TEST_F(Situation, ABlockTracedLaterSeesThePlainStoresOfThoseBeforeIt) {
  options.engine_settings.stop_at_launches = true;
  run_case("race", [&](const Event& event, Session& session) {
    if (!std::holds_alternative<Stopped>(event)) return;
    session.send(launch(1).traces.contains(70) ? Command(Resume{}) : Command(TraceBlock{.launch = 1, .block = 70}));
  });
  EXPECT_THAT(value_in(1, 70, SiteKind::Load), ElementsAre(5));
}

TEST_F(Situation, FloatsOfEightBitsAreConvertedAsTheToolkitDoesOnTheHost) {
  run_cleanly(std::filesystem::path(WG_SOURCE_DIR) / "tests/cpu/programs/byte_floats.cu");
  EXPECT_THAT(recording.kernel_of(launch(1)).ptx->text, HasSubstr("cvt.rn.satfinite.e4m3x2.f32"));
  EXPECT_EQ(printed(), "65536 65536 ");
}

TEST_F(Situation, RecursionMayGoAsDeepAsTheStackLimitAllows) {
  run_case("deep");
  EXPECT_EQ(printed(), "cudaSuccess\n");
  EXPECT_EQ(totals(1).global_load.requests, 3000);
}

}  // namespace
}  // namespace wg::test
