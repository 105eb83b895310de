// What only the GPU engine has to deal with.
#include <sstream>
#include <thread>

#include "core/system/process.h"
#include "core/system/temp_folder.h"
#include "cuda_backend/build/driver/driver.h"
#include "cuda_backend/build/toolkit/toolkit.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using namespace app;
using namespace build;

using testing::HasSubstr;

using Replays = OnEngine;

TEST_F(Replays, EventTimersLeaveOutPausesAndReplays) {
  constexpr std::chrono::milliseconds kPause(200);
  options.engine_settings.stop_at_launches = true;
  run_cleanly(program("timers.cu"), [&](const Event& event, Session& session) {
    if (!std::holds_alternative<Stopped>(event)) return;
    std::this_thread::sleep_for(kPause);
    session.send(Resume{});
  });
  double one_ms = 0;
  double all_ms = 0;
  std::istringstream(printed()) >> one_ms >> all_ms;
  // The kernels wait 2 ms by the GPU's own clock, so one replay that was not left out would add that much.
  EXPECT_NEAR(one_ms, 2, 0.5);
  EXPECT_NEAR(all_ms, 6, 1);
  EXPECT_NEAR(launch(2).timing->median_us, 2000, 100);
}

TEST_F(Replays, WhatIsNotCountedRunsAndSaysSo) {
  run_cleanly(program("untouched.cu"));
  EXPECT_EQ(printed(), "graph 2\nasync 4\nheap 41\n");
  ASSERT_EQ(recording.launches().size(), 4);
  EXPECT_THAT(notices(1), HasSubstr("CUDA graph"));
  EXPECT_FALSE(launch(1).counts.has_value());
  EXPECT_EQ(totals(2).global_load.requests, 2) << "an asynchronous copy is counted as any load is";
  EXPECT_EQ(totals(2).global_store.requests, 1);
  EXPECT_THAT(notices(3), HasSubstr("calls malloc"));
}

TEST_F(Replays, AGraphStopsAtEachOfItsKernels) {
  run_cleanly(program("graphs.cu"));
  EXPECT_EQ(printed(),
            "forks 110 10 0\nby hand 221 21 0\nchanged 2441 2041 0\ndisabled 4881 4081 0\nupdated 4890 4081 0\n"
            "together 8971 8171 0\nallocates 8970 8170 0\n");
  std::string kernels;
  for (const Launch& each : recording.launches()) {
    kernels += recording.kernel_of(each).name + (each.counts ? " " : "? ");
    EXPECT_THAT(each.findings, testing::IsEmpty());
  }
  EXPECT_EQ(kernels, "add twice twice add twice last add twice last graph? add together idle add? graph? ");
  EXPECT_EQ(totals(1).global_store, (Tally{2, 64, 8, 8}));
  EXPECT_THAT(notices(1), HasSubstr("node of a CUDA graph"));
  EXPECT_THAT(notices(10), HasSubstr("has changed it"));
  EXPECT_EQ(totals(11).global_store.requests, 1);
  EXPECT_THAT(notices(15), HasSubstr("allocates memory"));

  const std::string by_nodes = printed();
  options.engine_settings.kernel_pattern = "together";
  run_cleanly(program("graphs.cu"));
  EXPECT_EQ(printed(), by_nodes);
  EXPECT_THAT(notices(1), HasSubstr("a match for --kernel"));
}

TEST_F(Replays, WritesToSurfacesAreUndone) {
  run_cleanly(program("surfaces.cu"));
  EXPECT_EQ(printed(), "8\n8\n8\n");
  EXPECT_EQ(totals(1).global_store, (Tally{1, 32, 4, 4}));
  EXPECT_TRUE(launch(2).timing.has_value());
  EXPECT_THAT(notices(3), HasSubstr("a surface whose array may not be known"));
}

TEST_F(Replays, TakeArraysThatArePinnedInTheCache) {
  if (query_driver().gpu->arch() == "sm_75") GTEST_SKIP() << "Turing cannot pin arrays";
  run_cleanly(program("pinned_in_cache.cu"));
  EXPECT_EQ(printed(), "2 cudaSuccess\n");
  for (const int number : {1, 2}) {
    EXPECT_EQ(totals(number).global_store, (Tally{1, 32, 4, 4}));
    EXPECT_TRUE(launch(number).timing.has_value());
  }
}

TEST_F(Replays, AWarpIsWholeAfterABarrierOfTheGrid) {
  run_cleanly(program("grid_barrier.cu"));
  EXPECT_EQ(totals(1).global_store, (Tally{32, 1024, 128, 128}));
  EXPECT_EQ(totals(1).barrier.requests, 32);
  EXPECT_EQ(totals(2).global_store.requests, 32);
}

TEST_F(Replays, KernelsOfALibraryWithoutPtxRunUntouched) {
  const TempFolder folder;
  const std::string arch = query_driver().gpu->arch().substr(std::string_view("sm_").size());
  const ToolResult library = run_to_end({.executable = find_toolkit().nvcc,
                                         .arguments = {"-c", "-gencode=arch=compute_" + arch + ",code=sm_" + arch,
                                                       program("library.cu"), "-o", folder.path() / "library.o"}});
  ASSERT_TRUE(library.succeeded()) << library.err;
  options.inputs = {folder.path() / "library.o"};
  run_cleanly(program("library_user.cu"));
  EXPECT_EQ(printed(), "42\n");
  EXPECT_EQ(recording.kernel_of(launch(1)).name, "fill_kernel");
  EXPECT_THAT(notices(1), HasSubstr("without PTX"));
  EXPECT_EQ(totals(2).global_store.requests, 1);
}

TEST_F(Replays, MemoryIsSavedOnTheHostWhenTheGpuIsFull) {
  run_cleanly(program("crowded.cu"));
  EXPECT_EQ(printed(), "1\n");
  EXPECT_EQ(totals(1).global_store.requests, 1);
  EXPECT_THAT(notices(1), HasSubstr("kept on the host"));
}

TEST_F(Replays, CountsAreReadWhileTheKernelRuns) {
  std::vector<Counts> readings;
  options.program_arguments = {"1"};
  run_cleanly(program("slow.cu"), [&](const Event& event, Session&) {
    if (const auto* counts = std::get_if<Counts>(&event)) readings.push_back(*counts);
  });
  ASSERT_TRUE(readings.back().complete);
  EXPECT_GE(static_cast<double>(readings.size() - 1), 20 * readings.back().elapsed_ms / 1000);
  EXPECT_TRUE(std::ranges::is_sorted(readings, {}, &Counts::blocks_finished));
  const Counts& midway = readings[readings.size() / 2];
  EXPECT_GT(midway.blocks_finished, 0);
  EXPECT_LT(midway.blocks_finished, readings.back().blocks_finished);
  EXPECT_GT(midway.traffic.at(0).load_sectors, readings.front().traffic.at(0).load_sectors);
}

TEST_F(Replays, TraceAnEarlyBlockOfALongKernelWhole) {
  options.program_arguments = {"0.2"};
  options.engine_settings.stop_at_launches = true;
  run_cleanly(program("slow.cu"), [&](const Event& event, Session& session) {
    if (!std::holds_alternative<Stopped>(event)) return;
    session.send(launch(1).traces.contains(2) ? Command(Resume{}) : Command(TraceBlock{.launch = 1, .block = 2}));
  });
  for (const WarpTrace& warp : launch(1).traces.at(2).warps) {
    EXPECT_TRUE(warp.capped ? warp.events.size() == 1024 : !events(1, warp, SiteKind::Exit).empty());
  }
}

TEST_F(Replays, PassesEndBeforeADisplayWatchdogWould) {
  options.program_arguments = {"1"};
  options.environment["WARPGLASS_PASS_SECONDS"] = "0.2";
  run_cleanly(program("slow.cu"));
  EXPECT_EQ(printed(), "cudaSuccess\n");
  EXPECT_FALSE(launch(1).counts.value().complete);
  EXPECT_FALSE(launch(1).timing.has_value());
  EXPECT_THAT(notices(1), HasSubstr("stopped after 0.2 s"));
}

TEST_F(Replays, ATrialIsNotJudgedByAnOutputThatTheWatchdogCutShort) {
  options.program_arguments = {"1"};
  options.environment["WARPGLASS_PASS_SECONDS"] = "0.2";
  options.engine_settings.stop_at_launches = true;
  run_cleanly(program("slow.cu"), [&](const Event& event, Session& session) {
    if (!std::holds_alternative<Stopped>(event)) return;
    const TryShape one_block{.launch = 1, .trial = kFirstTrial, .grid = {1, 1, 1}, .block = {1024, 1, 1}};
    session.send(recording.trials().empty() ? Command(one_block) : Command(Resume{}));
  });
  const Verdict& verdict = recording.trials().at(kFirstTrial).verdict.value();
  EXPECT_EQ(verdict.result, Result::Failed);
  EXPECT_THAT(verdict.message, HasSubstr("own launch runs longer"));
  EXPECT_EQ(printed(), "cudaSuccess\n");
}

TEST_F(Replays, WorkWhenConstantMemoryIsFull) {
  run_cleanly(program("constants.cu"));
  EXPECT_EQ(printed(), "7\n");
  EXPECT_EQ(totals(1).constant_load.cost, 32);
}

TEST_F(Replays, MemoryThatALibraryMayHaveWrittenGetsNoWarning) {
  options.build.libraries = {"cuda"};
  run_cleanly(program("driver_fill.cu"));
  EXPECT_EQ(printed(), "42\n");
  EXPECT_THAT(launch(1).findings, testing::IsEmpty());
}

TEST_F(Replays, ATrialOfAccessesThatCannotBeCheckedFailsAndSparesTheProgram) {
  options.engine_settings = {.stop_at_launches = true, .only_launch = 2};
  run_cleanly(program("untouched.cu"), [&](const Event& event, Session& session) {
    if (!std::holds_alternative<Stopped>(event)) return;
    const TryShape overrun{.launch = 2, .trial = kFirstTrial, .grid = {1, 1, 1}, .block = {1024, 1, 1}};
    session.send(recording.trials().empty() ? Command(overrun) : Command(Resume{}));
  });
  EXPECT_EQ(printed(), "graph 2\nasync 4\nheap 41\n");
  EXPECT_EQ(recording.trials().at(kFirstTrial).verdict.value().result, Result::Failed);
}

TEST_F(Replays, AKernelThatWaitsOnABadLoadIsStopped) {
  options.program_arguments = {"search"};
  run(program("faults.cu"));
  ASSERT_EQ(launch(1).findings.size(), 1);
  EXPECT_THAT(launch(1).findings[0].lines, testing::ElementsAre(31));
  EXPECT_THAT(launch(1).findings[0].message, HasSubstr("values has 100 elements"));
  EXPECT_EQ(printed(), "cudaSuccess cudaSuccess\n");
}

}  // namespace
}  // namespace wg::test
