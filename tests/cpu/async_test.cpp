// Copies that end later, barriers in memory and clusters, where the CPU engine has rules of its own.
#include "core/analysis/arrays/kept_cells.h"
#include "core/trace/cell_state.h"
#include "core/trace/cluster_address.h"
#include "core/trace/lanes.h"
#include "core/trace/operands.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;

class Asynchronous : public OnEngine {
 protected:
  void run_case(const char* name, const React& react = {}) {
    options.program_arguments = {name};
    run(std::filesystem::path(WG_SOURCE_DIR) / "tests/cpu/programs/async_cases.cu", react);
  }

  /// Sends one of the commands each time that the launch stops.
  void run_case_with(const char* name, std::vector<Command> commands) {
    options.engine_settings.stop_at_launches = true;
    commands.emplace_back(Resume{});
    std::size_t sent = 0;
    run_case(name, [&](const Event& event, Session& session) {
      if (std::holds_alternative<Stopped>(event)) session.send(commands.at(sent++));
    });
  }

  [[nodiscard]] std::vector<std::string> errors() const {
    std::vector<std::string> messages;
    for (const Finding& finding : errors_and_warnings()) {
      if (finding.severity == Severity::Error) messages.push_back(finding.message);
    }
    return messages;
  }

  [[nodiscard]] Tally tally_of(SiteKind kind) const {
    Tally sum;
    for (const SiteCount& count : launch(1).counts.value().sites) {
      if (recording.kernel_of(launch(1)).sites[count.site].kind == kind) sum += count.tally;
    }
    return sum;
  }
};

TEST_F(Asynchronous, BytesArriveOnlyAtTheWaitThatCoversThem) {
  run_case("early");
  EXPECT_EQ(printed(), "-1 -1 -1,11 -1 -1,11 -1 11,cudaSuccess\n");
}

TEST_F(Asynchronous, AWaitCountsOnceHoweverLongItTakes) {
  run_case("fetch");
  EXPECT_THAT(errors_and_warnings(), IsEmpty());
  EXPECT_EQ(tally_of(SiteKind::Wait), (Tally{2, 64, 0, 0}));
  EXPECT_EQ(tally_of(SiteKind::BulkCopy), (Tally{1, 1, 256, 256}));
  const WarpTrace& warp = launch(1).traces.at(0).warps[0];
  const auto copy = operands_in<TracedCopy>(value_of(warp, events(1, warp, SiteKind::BulkCopy).at(0), 0));
  EXPECT_EQ(copy.other, launch(1).arrays.at(0).base);
  EXPECT_EQ(copy.barrier, addresses_of(warp, events(1, warp, SiteKind::Wait).at(0))[31]);
}

TEST_F(Asynchronous, ATryFailsWhenNothingElseCanHappen) {
  run_case("gives up");
  EXPECT_EQ(printed(), "100,cudaSuccess\n");
}

TEST_F(Asynchronous, LanesPassThoseThatWaitOnlyIfTheyMust) {
  run_case("lanes");
  EXPECT_EQ(printed(), "cudaSuccess\n");
  EXPECT_EQ(totals(1).global_store.lanes, 32);
  EXPECT_EQ(totals(2).global_store.requests, 2);
}

TEST_F(Asynchronous, AMulticastReachesABlockThatHasNoBarrier) {
  run_case("one-sided");
  EXPECT_EQ(printed(), "11,48,cudaSuccess\n");
}

TEST_F(Asynchronous, EachMistakeIsNamed) {
  for (const auto& [name, words, error] :
       {std::tuple{"arrivals", "waits for ever at an mbarrier whose phase 0 lacks 2 arrivals", "LaunchFailure"},
        {"too few bytes", "lacks 192 bytes of those that expect_tx announced", "LaunchFailure"},
        {"too many bytes", "has had 192 bytes more than expect_tx announced", "LaunchFailure"},
        {"no barrier", "uses an mbarrier that is not initialised", "LaunchFailure"},
        {"no remote barrier", "that another block of its cluster has not initialised", "LaunchFailure"},
        {"global overrun", "but in has 56 elements", "Success"},
        {"shared overrun", "writes row[64], but row has 64 elements", "Success"},
        {"misaligned", "must be multiples of 16 bytes", "MisalignedAddress"},
        {"large map", "byte 1040", "Success"},
        {"no map", "no tensor map", "LaunchFailure"},
        {"half a warp", "for lanes 0xffff0000", "Success"},
        {"exited", "a block that has exited", "LaunchFailure"},
        {"no rank", "a block that its cluster does not have", "LaunchFailure"},
        {"remote overrun", "rank 1 in its cluster, at words[8], but words has 8", "Success"},
        {"split", "at the cluster's barrier, which lacks 64 arrivals", "LaunchFailure"}}) {
    run_case(name);
    EXPECT_THAT(errors(), Contains(HasSubstr(words))) << name;
    EXPECT_THAT(printed(), testing::EndsWith(std::string(error) + "\n")) << name;
  }
}

TEST_F(Asynchronous, TheCellsOfABoxAreReadAndWritten) {
  options.engine_settings.keep_arrays = true;
  run_case("box");
  EXPECT_THAT(errors_and_warnings(), IsEmpty());
  const auto cell = [this](std::size_t array, int x, int y) {
    return facts_at(launch(1), array, (y * 16 + x) * sizeof(int)).value();
  };
  for (int y = 0; y < 16; ++y) {
    for (int x = 0; x < 16; ++x) {
      EXPECT_EQ(cell(0, x, y).reads, x >= 4 && x < 12 && y >= 2 && y < 6 ? 1 : 0) << x << ", " << y;
      EXPECT_EQ(cell(1, x, y).writer, x >= 12 && y < 4 ? std::optional(ThreadId{0, 3}) : std::nullopt)
          << x << ", " << y;
    }
  }
  EXPECT_THAT(cell(1, 13, 1).after, testing::ElementsAreArray(cell(0, 5, 3).before));
  EXPECT_EQ(launch(1).counts->traffic.at(0).load_sectors, 8);
  EXPECT_EQ(launch(1).counts->traffic.at(1).store_sectors, 4);
}

TEST_F(Asynchronous, AClusterIsScheduledTracedAndSteppedAsOne) {
  options.gpu_profile = "toy";
  run_case_with("pairs", {TraceBlock{.launch = 1, .block = 53}, AskSteps{.launch = 1, .blocks = {53}}});
  EXPECT_THAT(errors_and_warnings(), IsEmpty());
  EXPECT_EQ(launch(1).begin.cluster, (Dim3{1, 2, 1}));
  const Schedule& schedule = launch(1).schedule.value();
  for (std::uint64_t block = 0; block < 256; ++block) {
    EXPECT_NE(schedule.sm.at(block), schedule.sm.at(block ^ 16));
    EXPECT_EQ(schedule.start_ns[block], schedule.start_ns[block ^ 16]);
  }
  EXPECT_GT(schedule.start_ns.back(), 0);
  for (const auto& [block, other_rank] : {std::pair{37U, 1U}, {53U, 0U}}) {
    const WarpTrace& warp = launch(1).traces.at(block).warps[0];
    const TraceEvent load = events(1, warp, SiteKind::Load, Space::Cluster).at(0);
    EXPECT_THAT(value_of(warp, load, 0), ElementsAre(block ^ 16));
    EXPECT_EQ(ClusterAddress::of(addresses_of(warp, load)[0]).rank, other_rank);
  }
  EXPECT_THAT(launch(1).steps.blocks, Contains(Key(53))) << launch(1).steps.remark;
}

TEST_F(Asynchronous, ATrialKeepsItsClusters) {
  run_case_with("pairs", {TryShape{.launch = 1, .trial = kFirstTrial, .grid = {16, 16, 1}, .block = {1, 1, 1}},
                          TryShape{.launch = 1, .trial = kFirstTrial + 1, .grid = {8, 32, 1}, .block = {1, 1, 1}}});
  EXPECT_EQ(recording.trials().at(kFirstTrial).verdict.value().result, Result::Same);
  EXPECT_EQ(recording.trials().at(kFirstTrial + 1).verdict.value().result, Result::Differs);
}

TEST_F(Asynchronous, TexturesAreCountedAndTraced) {
  run_case("texture");
  EXPECT_EQ(tally_of(SiteKind::Texel), (Tally{2, 40, 0, 0}));
  EXPECT_EQ(events(1, launch(1).traces.at(0).warps[1], SiteKind::Texel).at(0).mask(), 0xff);
}

}  // namespace
}  // namespace wg::test
