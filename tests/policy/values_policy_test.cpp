// When the launch policy sends Cells and Steps, and their limits.
#include <gmock/gmock.h>

#include <numeric>
#include <stdexcept>

#include "core/analysis/arrays/geometry.h"
#include "core/trace/cell_state.h"
#include "core/trace/event_checks.h"
#include "cuda_backend/engine/cells/cell_windows.h"
#include "tests/policy/policy_fixture.h"

namespace wg::test {
namespace {

using namespace engine;

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

/// Its three sites are a line's mark, a variable's mark, and a store of the program's.
std::unique_ptr<ModulePlan> marked_twin() {
  auto module = std::make_unique<ModulePlan>();
  KernelPlan& plan = module->kernels.emplace_back(kernel_named("scale", 0));
  plan.kernel->sites.assign(3, {.kind = SiteKind::Store, .space = Space::Local, .bytes = 4});
  plan.twin = std::make_unique<Twin>(Twin{.marks = {{0, 0, MarkKind::Line}, {1, 0, MarkKind::Value}}});
  return module;
}

class ValuePolicy : public Policy {
 protected:
  /// The twin is ready at its `ready_at`th request, or as soon as one waits.
  void start(Configure given, int ready_at = 1) {
    settings = std::move(given);
    policy().take_twins_from([this, ready_at](const KernelPlan& /*kernel*/, bool waits) {
      return ++requests >= ready_at || waits ? marked_twin() : nullptr;
    });
  }

  /// The log without its traces, from `entry` on.
  [[nodiscard]] Log untraced_from(const char* entry) const {
    Log rest = from(entry);
    std::erase(rest, "BlockTrace");
    return rest;
  }

  int requests = 0;
};

TEST_F(ValuePolicy, SendsCellsAndThenStepsAfterAllElseAndAfterAVerdict) {
  start({.stop_at_launches = true, .keep_arrays = true, .steps = UnaskedSteps::IfReady});
  TryShape detailed = trial_with(64, kFirstTrial + 1);
  detailed.detailed = true;
  viewer.commands = {trial_with(64), detailed};
  launch();
  Log own = untraced_from("trace");
  own.resize(7);
  EXPECT_EQ(own, (Log{"trace", "read_cells", "Cells", "Twin", "run_twin", "Steps", "Stopped"}));
  EXPECT_EQ(untraced_from("trial read_cells"), (Log{"trial read_cells", "Cells", "trial run_twin", "Steps", "LaunchEnd",
                                                    "Stopped", "close_replays", "LaunchEnd", "go_ahead"}));
  EXPECT_EQ(*std::prev(std::ranges::find(log, "trial read_cells")), "Verdict");
  EXPECT_THAT(each(&Cells::launch), ElementsAre(1, kFirstTrial + 1));
  EXPECT_THAT(viewer.all<Steps>().at(0).blocks, SizeIs(100));
  EXPECT_THAT(viewer.all<Steps>().at(1).blocks, SizeIs(4));
  EXPECT_THAT(each(&Twin::kernel), ElementsAre(7));
}

TEST_F(ValuePolicy, TracesWholeOnlySmallLaunchesAndOnlySoMany) {
  start({.keep_arrays = true});
  shape = {{4097, 1, 1}, {1, 1, 1}};
  launch(&blur);
  EXPECT_THAT(each(&BlockTrace::block), ElementsAre(0, 2048, 4096));
  shape = {{4, 1, 1}, {1024, 1, 1}};
  for (std::uint32_t i = 0; i < kWholeLaunchesPerKernel; ++i) launch();
  EXPECT_EQ(std::ranges::count(log, "BlockTrace"), 4);
  launch();
  EXPECT_THAT(log, Not(Contains("BlockTrace")));
  EXPECT_THAT(log, Contains("Cells"));
  EXPECT_EQ(requests, 0);
}

TEST_F(ValuePolicy, KeepsOfMarksOnlyTheValuesOfVariables) {
  start({.steps = UnaskedSteps::Always}, 1000);
  launch();
  const std::vector<BlockTrace> blocks = viewer.all<Steps>().at(0).blocks;
  ASSERT_THAT(blocks, SizeIs(3));
  const WarpTrace& warp = blocks[0].warps.at(0);
  EXPECT_THAT(warp.addresses, ElementsAre(0, 0, 12, 22));
  EXPECT_THAT(warp.values, ElementsAre(101, 201, 102, 202));
  EXPECT_EQ(warp.events.at(2).first_address(), 2);
  EXPECT_EQ(warp.events.at(2).first_value(), 2);
  EXPECT_THAT(viewer.all<Twin>().at(0).sites, SizeIs(3));
}

TEST_F(ValuePolicy, WaitsForATwinOnlyWhenAskedAndUntilTheNextCommand) {
  start({.stop_at_launches = true, .steps = UnaskedSteps::IfReady}, 5);
  const AskSteps ask{.launch = 1, .blocks = {7, 100}};
  viewer.commands = {ask, TraceBlock{.launch = 1, .block = 9}, ask};
  launch();
  EXPECT_EQ(from("Stopped"), (Log{"Stopped", "Stopped", "BlockTrace", "Stopped", "Twin", "run_twin", "Steps", "Stopped",
                                  "close_replays", "LaunchEnd", "go_ahead"}));
  EXPECT_THAT(viewer.all<Steps>().at(0).blocks, SizeIs(1));
  EXPECT_EQ(requests, 5);
}

TEST_F(ValuePolicy, SaysOnceThatThereIsNoTwin) {
  settings.steps = UnaskedSteps::Always;
  policy().take_twins_from(
      [](const KernelPlan&, bool) -> std::unique_ptr<ModulePlan> { throw std::runtime_error("nobody answers"); });
  launch();
  launch();
  EXPECT_THAT(each(&Twin::missing), ElementsAre(HasSubstr("nobody answers")));
  EXPECT_THAT(viewer.all<Steps>(), IsEmpty());
}

TEST_F(ValuePolicy, GoesOnWithNoFindingWhenCellsOrStepsFail) {
  start({.keep_arrays = true, .steps = UnaskedSteps::Always});
  script.during["read_cells"] = [](LaunchContext*) { throw std::runtime_error("there is no room"); };
  script.during["run_twin"] = [](LaunchContext*) { throw PassTimeout(LoopPosition{0, 5}, ""); };
  launch();
  EXPECT_THAT(each(&Notice::text), ElementsAre(HasSubstr("could not be kept: there is no room.")));
  EXPECT_THAT(each(&Steps::remark), ElementsAre(HasSubstr("it ran out of time.")));
  EXPECT_THAT(viewer.all<Finding>(), IsEmpty());
  EXPECT_EQ(from("Steps"), (Log{"Steps", "close_replays", "LaunchEnd", "go_ahead"}));
}

TEST_F(ValuePolicy, StopsOverviewsAtTheirLimitButServesRequests) {
  start({.stop_at_launches = true, .keep_arrays = true});
  RunCells run;
  const CellRequest request{.window = {.column_step = 1, .columns = 1 << 20, .cell_bytes = 1}};
  CellResult cells{.before = std::vector<std::uint8_t>(1 << 20)};
  cells.after = cells.states = cells.before;
  const auto spend = [&](int mebibytes, LayerStore::Account account) {
    for (int i = 0; i < mebibytes; ++i) {
      ++cells.after[cells.after[0] == 255 ? 1 : 0];
      EXPECT_THAT(run.layers.event_of(request, cells, account).after->bytes, SizeIs(1 << 20));
    }
  };
  spend(100, LayerStore::Account::Asked);
  EXPECT_EQ(run.layers.samples_after(0), 512 * 512);
  EXPECT_EQ(run.layers.samples_after(4), 256 * 256);
  spend(50, LayerStore::Account::Overview);
  EXPECT_EQ(run.layers.samples_after(4), 128 * 128);
  spend(50, LayerStore::Account::Overview);
  EXPECT_EQ(run.layers.samples_after(4), 0);
  EXPECT_TRUE(run.layers.has_room());
  spend(220, LayerStore::Account::Exact);
  EXPECT_FALSE(run.layers.has_room());

  ScriptedExecutor executor(script, scale, log);
  DetailBudget budget;
  LaunchReporter reporter(viewer, settings, budget, 1);
  LaunchContext context{.reporter = reporter};
  PassExecutor& passes = executor.open_replays(context).own_passes();
  const LaunchBegin begin;
  LaunchCells launch(run, reporter, {.plan = &scale, .shape = shape}, begin);
  launch.send_overviews(passes);
  EXPECT_THAT(each(&Notice::text), ElementsAre(HasSubstr("Arrays have reached their limit of 320 MiB")));
  EXPECT_THAT(viewer.all<Cells>(), IsEmpty());
  launch.send_asked(passes, {.window = {.columns = 1, .cell_bytes = 1}});
  EXPECT_THAT(viewer.all<Cells>(), SizeIs(1));
}

Array floats_in(const std::vector<std::uint64_t>& extents) {
  return {.element_bytes = 4,
          .space = Space::Global,
          .bytes = std::accumulate(extents.begin(), extents.end(), std::uint64_t{4}, std::multiplies()),
          .extents = extents};
}

TEST(Overview, HasAllOfASmallArrayAndEvenSamplesOfALargeOne) {
  const auto counts = [](const std::vector<std::uint64_t>& extents, std::uint64_t samples, Dim3 block = {16, 16, 1}) {
    const Array array = floats_in(extents);
    const CellWindow window = overview_of(array, block, samples).value();
    EXPECT_TRUE(fits_in(window, array.bytes));
    return std::array{window.slices, window.rows, window.columns};
  };
  EXPECT_THAT(counts({256, 256}, 0), ElementsAre(1, 256, 256));
  EXPECT_THAT(counts({512, 768}, 512 * 512), ElementsAre(1, 512, 768));
  EXPECT_THAT(counts({4096, 4096}, 512 * 512), ElementsAre(1, 586, 586));
  EXPECT_THAT(counts({4096, 4096}, 512 * 512, {14, 14, 1}), ElementsAre(1, 456, 456));
  EXPECT_THAT(counts({3, 2048, 2048}, 512 * 512), ElementsAre(3, 293, 293));
  EXPECT_THAT(counts({256, 256, 256}, 128 * 128), ElementsAre(29, 29, 29));
  EXPECT_EQ(counts({1 << 24, 8}, 256 * 256)[2], 8);
  EXPECT_LE(counts({std::uint64_t{1} << 34}, 256 * 256)[2], 98304);
}

TEST(Overview, IsSetBeforeWhereAnyByteOfACellIs) {
  UnwrittenMemory unwritten;
  unwritten.note_allocated(1000, 32);
  unwritten.note_written(1007, 2);
  unwritten.note_written(1020, 4);
  std::vector<std::uint8_t> states(6);
  mark_set_before(states, {.column_step = 4, .row_step = 16, .columns = 3, .rows = 2, .cell_bytes = 4}, 1000,
                  unwritten);
  EXPECT_THAT(states, ElementsAre(0, cell_state::kSetBefore, cell_state::kSetBefore, 0, cell_state::kSetBefore, 0));
}

}  // namespace
}  // namespace wg::test
