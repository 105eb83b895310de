// The pictures and the words for tensor cores, asynchronous copies, clusters and spills, over real runs.
#include "core/explain/findings.h"
#include "tests/ui/driver.h"
#include "tests/ui/real_run.h"
#include "viz/model/block/traced_block.h"
#include "viz/model/cluster/cluster_layout.h"
#include "viz/model/matrix/matrix_scene.h"
#include "viz/views/view_list.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Recording run_of_modern(const std::string& name) { return run_on_cpu("engines/programs/modern/" + name + ".cu"); }

void show_launch(Driver& driver, std::uint32_t launch, ImGuiKey view) {
  driver.type(std::to_string(launch));
  driver.press(ImGuiKey_Enter);
  driver.press(view, 1, ImGuiMod_Shift);
}

std::string advice_at(const Recording& run, std::size_t launch) {
  std::string text;
  for (const Finding& finding : findings_of(run, run.launches()[launch - 1])) text += finding.message + "\n";
  return text;
}

TracedBlock first_block(const Recording& run, std::size_t launch) {
  const Launch& own = run.launches()[launch - 1];
  return {run.kernel_of(own), own, own.traces.begin()->second, &run};
}

TEST(MatrixView, HasTheTracedTilesAndLeadsFromLanesToElementsAndBack) {
  const Recording run = run_of_modern("matrix_mma_swizzle");
  const TracedBlock block = first_block(run, 1);
  std::size_t products = 0;
  for (const EventId id : block.order().interleaved()) {
    if (block.site(id).kind != SiteKind::Matrix || ++products % 37 != 0) continue;
    const MatrixScene scene = MatrixScene::of(block, id);
    const TileCell cell{static_cast<std::uint32_t>(products % 16), static_cast<std::uint32_t>(products % 7)};
    double sum = scene.addend->number(cell).value();
    for (std::uint32_t k = 0; k < 16; ++k)
      sum += *scene.tiles[0].number({cell.row, k}) * *scene.tiles[1].number({k, cell.column});
    EXPECT_EQ(scene.tiles[2].number(cell), sum);
  }
  EXPECT_EQ(products, 256);

  Driver driver(false, 1366, 768);
  driver.feed(events_of(run));
  show_launch(driver, 1, ImGuiKey_M);
  driver.look("matrix-product");
  EXPECT_THAT(driver.screen(), HasSubstr("One instruction of one warp does 2,048 multiply-adds"));
  constexpr Rect kLanes{620, 145, 1300, 55};
  driver.point_at(driver.place_of("13", kLanes).center());
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Lane 13's registers"), HasSubstr("D[3][2] = ")));
  driver.click(driver.place_of("13", kLanes).center());
  const Rect name = driver.place_of("r1", {620, 700, 500, 300});
  EXPECT_THAT(driver.point_at({name.x + 50, name.center().y}),
              AllOf(testing::StartsWith("A[11][2] = "), HasSubstr("lane 13, register 1, part 0")));
  const Rect title = driver.place_of("B", {620, 195, 1300, 60});
  const Point corner{title.x + 8, title.center().y + 30};
  EXPECT_THAT(driver.point_at(corner), AllOf(testing::StartsWith("B[0][0] = "), HasSubstr("lane 0, register 0")));
  driver.click(corner);
  driver.point_at({10, 10});
  EXPECT_THAT(driver.screen(), HasSubstr("Lane 0's registers"));
  driver.press(ImGuiKey_LeftArrow);
  driver.look("matrix-rows");
  EXPECT_THAT(driver.screen(), HasSubstr("ldmatrix reads 16 rows of ‘tile_b’"));

  driver.press(ImGuiKey_B);
  driver.look("phases");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("16 wavefronts, where 2 would do"), HasSubstr("Phase 2 8 wavefronts"),
                                     Not(HasSubstr("Phase 3")), HasSubstr("give no address")));
  driver.press(ImGuiKey_W);
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("16 rows"), Not(HasSubstr("16 lanes")), Not(HasSubstr("rejoin"))));
}

TEST(SwizzleView, OffersTheSwizzleThatTheTwinHasAndKnowsItThere) {
  const Recording run = run_of_modern("matrix_mma_swizzle");
  EXPECT_THAT(advice_at(run, 1), HasSubstr("Or, swizzled to lie at column ^ (row % 8 * 8): 4 wavefronts."));
  EXPECT_THAT(advice_at(run, 2), Not(HasSubstr("wavefronts")));
  Driver driver(false, 1366, 768);
  driver.feed(events_of(run));
  show_launch(driver, 1, ImGuiKey_W);
  driver.look("swizzle-offered");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("takes 32 wavefronts; swizzled, it would take 4"), HasSubstr("×8"),
                                     HasSubstr("not in this kernel")));
  show_launch(driver, 2, ImGuiKey_W);
  driver.look("swizzle-used");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("takes 4 wavefronts, and not 32"), HasSubstr("Physical order"),
                                     HasSubstr("fit column ^ (row % 8 * 8)")));
  constexpr Rect kRightSide{1320, 190, 600, 700};
  EXPECT_EQ(driver.pixels_of(Theme{}.waste, kRightSide), 0);
  EXPECT_GT(driver.pixels_of(Theme{}.shared, kRightSide), 5000);
}

TEST(SwizzleView, LeavesWmmaToPaddingThatKeepsItsAlignment) {
  const Recording run = run_of_modern("matrix_wmma_shared");
  EXPECT_THAT(advice_at(run, 1), AllOf(HasSubstr("With rows of 72 elements: 4 wavefronts."), Not(HasSubstr("swizzl"))));
  Driver driver(false, 1366, 768);
  driver.feed(events_of(run));
  show_launch(driver, 1, ImGuiKey_W);
  driver.look("swizzle-wmma");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("wmma allows no swizzle"), HasSubstr("With rows of 72 elements")));
  show_launch(driver, 2, ImGuiKey_W);
  EXPECT_THAT(driver.screen(), HasSubstr("needs no swizzle"));
  EXPECT_THAT(driver.screen_with("Costs"), HasSubstr("Each phase moves 8 rows"));
  driver.press(ImGuiKey_G);
  EXPECT_THAT(driver.screen_with("Costs"), HasSubstr("Matrix instructions 512 requests"));
}

TEST(PipelineView, TellsOneBufferFromTwoAndFromAWaitThatIsTooShort) {
  const Recording run = run_on_cpu("../assets/lessons/programs/buffers.cu");
  Driver driver(false, 1366, 768);
  driver.feed(events_of(run));
  const std::array headlines{"No copy is in flight while a buffer is in use", "the next is already on its way",
                             "‘tile[0]’ is read while its copy is still in flight"};
  for (std::uint32_t launch = 1; launch <= headlines.size(); ++launch) {
    const TracedBlock block = first_block(run, launch);
    EXPECT_EQ(block.pipeline().buffers.size(), launch == 1 ? 1 : 2);
    EXPECT_EQ(block.pipeline().fills.size(), 4);
    show_launch(driver, launch, ImGuiKey_B);
    driver.look(fmt::format("pipeline-{}", launch));
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr(headlines[launch - 1]), HasSubstr("turn 4")));
  }
  show_launch(driver, 2, ImGuiKey_B);
  driver.click("turn 2");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("tile[0] 128 B in flight"), HasSubstr("tile[1] 128 B in use")));
  driver.type("3");
  driver.press(ImGuiKey_Enter);
  driver.press(ImGuiKey_K);
  EXPECT_THAT(driver.screen(), HasSubstr("no wait between them"));
}

TEST(PipelineView, FollowsTensorCopiesThroughARingAndDrawsTheirBoxes) {
  const Recording run = run_of_modern("warp_roles");
  const TracedBlock block = first_block(run, 1);
  const Pipeline& pipeline = block.pipeline();
  ASSERT_EQ(pipeline.fills.size(), 8);
  for (std::size_t turn = 0; turn < pipeline.fills.size(); ++turn) {
    const Pipeline::Fill& fill = pipeline.fills[turn];
    EXPECT_EQ(fill.buffer, turn % 3);
    EXPECT_EQ(pipeline.buffers[fill.buffer].bytes, 4096);
    EXPECT_LT(fill.awaited.value(), fill.use.value().first);
  }
  EXPECT_EQ(pipeline.turns_ahead(), 2);
  for (const EventId id : block.order().interleaved()) {
    const Story story = block.detail(id).story;
    EXPECT_EQ(story.headline == "Fence", block.site(id).kind == SiteKind::Fence) << block.site(id).opcode;
    EXPECT_FALSE(story.verdict.empty()) << block.site(id).opcode;
  }

  Driver driver(false, 1366, 768);
  driver.feed(events_of(run));
  driver.press(ImGuiKey_B);
  driver.press(ImGuiKey_C);
  driver.look("box");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("starts a tensor copy: 4 KiB from"), HasSubstr("256 rows of 64"),
                                     HasSubstr("The box has 32 rows of 32, from row 0")));
  driver.press(ImGuiKey_W, 1, ImGuiMod_Shift);
  EXPECT_THAT(driver.screen(), HasSubstr("The tensor copy has ‘ring’ swizzled by 128 bytes"));
  driver.press(ImGuiKey_A);
  EXPECT_THAT(driver.screen(), Not(HasSubstr("unwritten"))) << "the copies write it, with no values in the trace";
}

TEST(ClusterView, HasEachBlockOnItsSmAndWhatItReaches) {
  const Recording run = run_on_cpu("../assets/lessons/programs/clusters.cu");
  const Launch& launch = run.launches().front();
  const ClusterScene scene = ClusterScene::of(run.kernel_of(launch), launch, 6);
  ASSERT_EQ(scene.members.size(), 4);
  EXPECT_EQ(scene.members.front().block, 4);
  for (std::size_t rank = 0; rank < 4; ++rank) EXPECT_EQ(scene.members[2].traffic.at(rank).requests, rank == 2 ? 3 : 1);

  Driver driver(false, 1366, 768);
  driver.feed(events_of(run));
  driver.press(ImGuiKey_G, 1, ImGuiMod_Shift);
  driver.look("cluster");
  EXPECT_THAT(driver.screen(), HasSubstr("4 blocks run together on 4 SMs, and reach each other's shared memory"));
  driver.click("rank 3");
  EXPECT_THAT(driver.screen(), testing::ContainsRegex("are block [37]'s"));
  EXPECT_THAT(driver.screen_with("Costs"), HasSubstr("Other blocks' shared"));
}

TEST(Spills, AreNamedOnTheirLinesAndTrafficThatIsLeftOutMakesTotalsALowerBound) {
  const Recording run = run_of_modern("spills");
  EXPECT_THAT(advice_at(run, 1), Not(HasSubstr("spill")));
  EXPECT_THAT(advice_at(run, 2), AllOf(HasSubstr("Register spills: a thread needs more than its 32 registers"),
                                       Not(HasSubstr("not in the counts"))));
  EXPECT_EQ(headline_of(run, run.launches()[1]).text, "register spills");

  std::vector<Event> events = events_of(run);
  const auto end =
      std::ranges::find_if(events, [](const Event& event) { return std::holds_alternative<LaunchEnd>(event); });
  events.insert(end, Notice{.launch = 1, .kind = NoticeKind::Uncounted, .text = "Something is not counted."});
  Driver driver(false, 1366, 768);
  driver.feed(std::move(events));
  driver.press(ImGuiKey_G);
  EXPECT_THAT(driver.screen_with("Costs"), HasSubstr("at least 1,152 requests"));
  driver.press(ImGuiKey_M);
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("none counted"), Not(HasSubstr("no traffic"))));
  driver.press(ImGuiKey_N);
  driver.press(ImGuiKey_G);
  EXPECT_THAT(driver.screen_with("Costs"), AllOf(HasSubstr("Register spills"), Not(HasSubstr("at least"))));
}

TEST(EveryView, DrawsTodaysInstructionsWithNoTextCutOrOverlaid) {
  for (const char* name : {"matrix_moves", "matrix_wgmma_forms", "cluster_copies"}) {
    Driver driver(false, 1366, 768);
    driver.feed(events_of(run_of_modern(name)));
    for (const std::uint32_t launch : {1, 2}) {
      driver.type(std::to_string(launch));
      driver.press(ImGuiKey_Enter);
      for (const ViewInfo& view : built_in_views().all()) {
        driver.press(static_cast<ImGuiKey>(ImGuiKey_A + view.key - 'A'), 1,
                     view.needs_shift ? ImGuiMod_Shift : ImGuiMod_None);
        for (int step = 0; step < (view.axis->unfolds_requests() ? 12 : 1); ++step) {
          // Long instructions are cut at the edge of their pane.
          driver.look(fmt::format("{}-{}-{}", name, launch, view.id.word()), view.id != View::Code);
          driver.press(ImGuiKey_RightArrow);
        }
      }
    }
  }
}

}  // namespace
}  // namespace wg
