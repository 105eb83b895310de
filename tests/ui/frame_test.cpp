#include <filesystem>

#include "core/file/recording_reader.h"
#include "tests/ui/driver.h"
#include "tests/viz/sample_transpose.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

using sample::make;
using sample::Transpose;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr Theme kTheme;

void start(Driver& driver, const Transpose& launch = {}) {
  driver.study_costs();
  driver.feed(sample::preamble());
  driver.feed(launch.events());
}

TEST(GpuView, ShowsTheLaunchAndPlaysIt) {
  Driver driver(true);
  start(driver);
  EXPECT_TRUE(driver.script.opened.at(0).engine_settings.stop_at_launches);
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Live on Test GPU"), HasSubstr("0 done 8 running 8 waiting"),
                                     HasSubstr("limit Warps 64 of 64"), HasSubstr("reads in[32][103]"),
                                     HasSubstr("Stopped at launch 1"), HasSubstr("2,048 sectors loaded")));
  EXPECT_THAT(driver.screen_with("Launches"), HasSubstr("32-way conflict"));
  EXPECT_THAT(driver.screen_with("Output"), HasSubstr("streams were serialised"));
  const std::ptrdiff_t finished_before = driver.pixels_of(kTheme.finished);
  driver.frame(5);
  EXPECT_THAT(driver.screen(), HasSubstr("8 done 8 running 0 waiting"));
  EXPECT_GT(driver.pixels_of(kTheme.finished), finished_before + 5000);
}

TEST(GpuView, PausesScrubsAndChangesSpeed) {
  Driver driver(false);
  start(driver);
  EXPECT_THAT(driver.screen(), HasSubstr("Recording · Test GPU"));
  driver.show_details("Time");
  driver.click("+");
  driver.frame(1);
  EXPECT_THAT(driver.screen(), HasSubstr("500 ns of 2.0 µs"));
  driver.click("Pause");
  driver.frame(1);
  EXPECT_THAT(driver.screen(), HasSubstr("500 ns of 2.0 µs"));
  EXPECT_FALSE(driver.workbench().animating());
  driver.click(Point{1840, driver.place_of("SM 1", {1440, 0, 480, 1080}).center().y});
  EXPECT_THAT(driver.screen(), HasSubstr("8 done 8 running"));
  driver.press(ImGuiKey_End);
  EXPECT_THAT(driver.screen(), HasSubstr("16 done 0 running"));
}

TEST(GpuView, CountersRiseBeforeThereIsASchedule) {
  Driver driver(true);
  const Transpose launch;
  driver.study_costs();
  driver.feed(sample::preamble());
  driver.feed({launch.begin(), launch.arrays(), launch.counts(3)});
  EXPECT_THAT(driver.screen(),
              AllOf(HasSubstr("3 done 2 running 11 waiting"), HasSubstr("Shared loads: 3,072 wavefronts")));
  driver.feed({launch.counts(9)});
  driver.show_details("Time");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("9 done"), HasSubstr("Shared loads: 9,216 wavefronts"),
                                     HasSubstr("Memory requests so far"), Not(HasSubstr("on SM"))));
  EXPECT_THAT(driver.layout_faults(), IsEmpty());
  driver.click("Cancel");
  EXPECT_THAT(driver.script.commands, ElementsAre(testing::VariantWith<Cancel>(testing::_)));
}

TEST(Simulated, ShowsTheFirstBlocksOfALongLaunchAndCountsInSteps) {
  std::vector<Event> events = sample::preamble();
  std::get<RunInfo>(events[0]).engine = "cpu";
  std::get<RunInfo>(events[0]).engine_reason = "No NVIDIA driver was found.";
  std::get<Device>(events[2]).simulated = true;
  Driver driver(true);
  driver.study_costs();
  driver.feed(std::move(events));
  const Transpose launch;
  const auto first_blocks = [&](std::size_t count) {
    Schedule schedule = launch.schedule();
    schedule.sm.resize(count);
    schedule.start_ns.resize(count);
    schedule.end_ns.resize(count);
    return schedule;
  };
  driver.feed({launch.begin(), launch.arrays(), launch.trace(0), launch.counts(3), first_blocks(3),
               Progress{.text = "Simulating launch 1, about 20 s left", .fraction = 0.2F}});
  EXPECT_THAT(driver.screen(),
              AllOf(HasSubstr("Simulated Test GPU"), HasSubstr("No NVIDIA driver was found."),
                    HasSubstr("about 20 s left"), HasSubstr("3 running 13 waiting"),
                    HasSubstr("3 blocks simulated so far"), HasSubstr("% played"), HasSubstr("reads in[0][7]")));
  EXPECT_THAT(driver.screen_with("Output"), HasSubstr("timers give CPU time"));
  const Rect grid{550, 280, 430, 300};
  const std::ptrdiff_t running_before = driver.pixels_of(kTheme.running, grid);
  driver.feed({launch.counts(12), first_blocks(12)});
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("8 running 8 waiting"), testing::Not(HasSubstr("steps"))));
  EXPECT_GT(driver.pixels_of(kTheme.running, grid), running_before + 2000);
  for (const ImGuiKey key : {ImGuiKey_B, ImGuiKey_W, ImGuiKey_A, ImGuiKey_M, ImGuiKey_G}) {
    driver.press(key);
    EXPECT_THAT(driver.screen(), Not(testing::ContainsRegex("µs|[0-9] ns|cycle|measured")));
    EXPECT_THAT(driver.layout_faults(), IsEmpty());
  }
  driver.click("Cancel");
  EXPECT_THAT(driver.script.commands, ElementsAre(testing::VariantWith<Cancel>(testing::_)));
}

TEST(GpuView, ClickingABlockTracesItOrOffersTheNearest) {
  Driver driver(true);
  const Transpose launch;
  start(driver, launch);
  const Rect title = driver.place_of("Grid");
  driver.click(Point{title.x + 10, title.y + 100});
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Block (0, 0)"), HasSubstr("Tracing this block")));
  EXPECT_EQ(std::get<TraceBlock>(driver.script.commands.at(0)).block, 0);
  driver.feed({launch.trace(0), launch.event<LaunchEnd>()});
  EXPECT_THAT(driver.screen(), HasSubstr("reads in[0][7]"));

  driver.press(ImGuiKey_RightBracket);
  EXPECT_THAT(driver.screen(), HasSubstr("This block was not traced"));
  EXPECT_THAT(driver.layout_faults(), IsEmpty());
  driver.click("Block");
  driver.click("Go to traced block (0, 0)");
  EXPECT_THAT(driver.screen(), HasSubstr("reads in[0][7]"));
}

TEST(GpuView, ASecondRunForAFinishedLaunchCanBeCancelledAndAskedForAgain) {
  Driver driver(true);
  start(driver);
  driver.feed({Inputs{.launch = 1}, LaunchEnd{.launch = 1}, RunEnd{}});
  driver.press(ImGuiKey_RightBracket);
  EXPECT_EQ(driver.script.opened.at(1).engine_settings.only_launch, 1);
  EXPECT_THAT(driver.screen(), HasSubstr("Running the program again"));
  EXPECT_THAT(driver.layout_faults(), IsEmpty());
  driver.click("Cancel");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Block (0, 2)"), HasSubstr("This block was not traced")));
  driver.click("Trace it");
  EXPECT_THAT(driver.script.opened.at(2).engine_settings.trace_blocks, ElementsAre(Dim3{0, 2, 0}));
}

TEST(BlockView, ARecordingSaysWhichBlocksItHolds) {
  Driver driver(false);
  start(driver);
  driver.feed({Transpose{}.trace(0)});
  for (const ImGuiKey key : {ImGuiKey_B, ImGuiKey_RightBracket}) driver.press(key);
  EXPECT_THAT(driver.screen(), HasSubstr("The recording holds blocks (0, 0) and (3, 1). Go to traced block (0, 0)"));
}

TEST(GpuView, FoldsEveryShapeIntoWarps) {
  const std::vector<std::pair<Dim3, std::string>> cases{
      {{48, 1, 1}, "16 idle lanes"}, {{16, 16, 1}, "8 warps of 2 rows each"},
      {{5, 5, 3}, "21 idle lanes"},  {{1024, 1, 1}, "32 warps"},
      {{1, 1, 1}, "31 idle lanes"},  {{1, 1024, 1}, "32 warps"}};
  Driver driver(true);
  driver.study_costs();
  driver.feed(sample::preamble());
  std::uint32_t launch = 0;
  for (const auto& [block, text] : cases) {
    driver.feed(Transpose{.launch = ++launch, .grid = {3, 2, 4}, .block = block}.events());
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr(text), HasSubstr("z = 3")));
    EXPECT_THAT(driver.layout_faults(), IsEmpty());
  }
}

TEST(GpuView, WorkFollowsPixelsNotBlocksOrLaunches) {
  Driver driver(true);
  driver.study_costs();
  driver.feed(sample::preamble());
  std::vector<Event> launches;
  for (std::uint32_t launch = 1; launch < 4400; ++launch) launches.emplace_back(Transpose{.launch = launch}.begin());
  launches.emplace_back(make<Output>([](Output& output) {
    for (int line = 0; line < 50000; ++line) output.bytes += std::to_string(line) + " 100%s ##x\n";
  }));
  driver.feed(std::move(launches));
  driver.feed(Transpose{.launch = 4400, .grid = {1024, 1024, 1}}.events());
  driver.show_details("Output");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("4,400: tiled<<<"), HasSubstr("1,048,576 blocks"),
                                     HasSubstr("One cell is"), HasSubstr("49999 100%s ##x")));
  EXPECT_LT(driver.canvas().shape_count(), 20000);
  EXPECT_LT(driver.canvas().drawn_texts().size(), 400);
}

TEST(ArraysView, CountsTheElementsOfAVectorTypeAndNotItsCells) {
  Driver driver(false);
  driver.feed(sample::preamble());
  std::vector<Event> events = Transpose{}.events();
  Array& tile = std::get<Arrays>(events[1]).arrays[2];
  tile.type = "float4";
  tile.element_bytes = 16;
  tile.rank = 1;
  driver.feed(std::move(events));
  driver.press(ImGuiKey_A);
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("float4[256], 4 cells to an element"), HasSubstr("+6 +7 "),
                                     Not(HasSubstr("+8")), HasSubstr(" 240 "), Not(HasSubstr(" 960 "))));
  driver.click("Matrix");
  EXPECT_THAT(driver.screen(), HasSubstr("−1 8 +1"));
  driver.click("+1");
  EXPECT_THAT(driver.screen(), HasSubstr("−1 9 +1"));
}

TEST(BlockView, StepsToAConflictAndServesItWavefrontByWavefront) {
  Driver driver(false);
  start(driver);
  driver.click("Block");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("4 sectors"), HasSubstr("128 bytes used 0 unused")));
  for (int warp = 0; warp < 5; ++warp) driver.press(ImGuiKey_DownArrow);
  driver.click("Step");
  driver.click("Step");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Waiting 6 of 32 warps"), HasSubstr("Still on the way 26 of 32 warps")));
  driver.press(ImGuiKey_RightArrow);
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("32 wavefronts 1 would do"), HasSubstr("Wavefront 1 of 32"),
                                     HasSubstr("With rows of 33 floats: 1 wavefront."), HasSubstr("reads tile[7][5]"),
                                     HasSubstr("value 7"), HasSubstr("written by thread (5, 7), line 2")));
  const std::ptrdiff_t served_before = driver.pixels_of(kTheme.waste);
  driver.frame(60);
  EXPECT_THAT(driver.screen(), HasSubstr("32 wavefronts served"));
  EXPECT_GT(driver.pixels_of(kTheme.waste), served_before + 2000);
  EXPECT_FALSE(driver.workbench().animating());
}

TEST(Launches, NextLaunchResumesAndFollows) {
  Driver driver(true);
  start(driver);
  EXPECT_EQ(driver.workbench().title(), "sample.cu | launch 1: tiled | GPU view | playing | stopped - Warpglass");
  driver.click("Next launch");
  EXPECT_THAT(driver.script.commands, ElementsAre(testing::VariantWith<Resume>(testing::_)));
  EXPECT_THAT(driver.workbench().title(), HasSubstr("| running"));
  driver.feed({Transpose{}.event<LaunchEnd>()});
  driver.feed(Transpose{.launch = 2, .padding = 1}.events());
  driver.click("2: tiled<<<(4, 4), (32, 32)>>>");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("2: tiled<<<"), HasSubstr("no wasted traffic")));
  driver.click("32-way conflict");
  EXPECT_THAT(driver.screen(), HasSubstr("1: tiled<<<"));
}

TEST(Launches, ShowFindingsAndNoticesEvenWithoutAGrid) {
  Driver driver(true);
  const Transpose launch{.block = {64, 64, 1}};
  auto finding = launch.event<Finding>();
  finding.kind = FindingKind::InvalidLaunch;
  finding.severity = Severity::Error;
  finding.message = "A block of 4,096 threads is too large.";
  auto notice = launch.event<Notice>();
  notice.text = "It ran as it is.";
  driver.study_costs();
  driver.feed(sample::preamble());
  driver.feed({launch.begin(), finding, notice});
  for (const ImGuiKey key : {ImGuiKey_B, ImGuiKey_RightArrow, ImGuiKey_DownArrow, ImGuiKey_C, ImGuiKey_T, ImGuiKey_W,
                             ImGuiKey_A, ImGuiKey_I, ImGuiKey_M, ImGuiKey_PageDown, ImGuiKey_G}) {
    driver.press(key);
    EXPECT_THAT(driver.screen(),
                AllOf(HasSubstr("This launch cannot run"), HasSubstr(finding.message), HasSubstr(notice.text)));
  }
}

TEST(Run, ShowsProgressThenACompileErrorAtItsLine) {
  Driver driver(true);
  std::vector<Event> events = sample::preamble();
  events.resize(2);
  SourceFile& header = std::get<Sources>(events[1]).files.emplace_back();
  header.name = "util.h";
  header.text = "first\nsecond\nthird\n";
  events.emplace_back(make<Progress>([](Progress& progress) { progress.text = "Compiling"; }));
  driver.feed(std::move(events));
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Compiling"), HasSubstr("Cancel"), HasSubstr("// 100%s ##sure")));
  driver.feed({make<Diagnostic>([](Diagnostic& diagnostic) {
                 diagnostic.severity = Severity::Error;
                 diagnostic.file_name = "util.h";
                 diagnostic.line = 2;
                 diagnostic.message = "no such thing";
               }),
               sample::run_end(Outcome::CouldNotRun, "It did not compile.")});
  EXPECT_THAT(driver.screen(),
              AllOf(HasSubstr("second error: no such thing 3 third"), HasSubstr("Could not run It did not compile.")));
  driver.click("›");
  EXPECT_THAT(driver.screen(), HasSubstr("__syncthreads"));
}

TEST(Run, ADamagedEventEndsTheRunAndKeepsWhatArrived) {
  Driver driver(false);
  start(driver);
  driver.feed({Transpose{.launch = 9}.schedule()});
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("The recording is damaged"), HasSubstr("8 running")));
  EXPECT_EQ(driver.workbench().end()->outcome, Outcome::CouldNotRun);
}

TEST(Dialogs, OpenSeveralFilesWithArguments) {
  Driver driver(true);
  start(driver);
  driver.choose_from_more("Open…");
  driver.frame();
  driver.type(WG_SOURCE_DIR "/assets");
  driver.press(ImGuiKey_Enter);
  driver.click("examples/");
  driver.click("matmul.cu");
  driver.click("reduce.cu");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("2 files chosen"), Not(HasSubstr("check.h"))));
  const Rect label = driver.place_of("Arguments");
  driver.click(Point{label.right() + 200, label.center().y});
  driver.type("64 'two words' \"\"");
  driver.press(ImGuiKey_N);
  driver.click("Open files");
  EXPECT_THAT(driver.script.commands, IsEmpty());
  const SessionOptions& options = driver.script.opened.at(1);
  const std::filesystem::path examples = std::filesystem::canonical(WG_SOURCE_DIR "/assets/examples");
  EXPECT_THAT(options.inputs, ElementsAre(examples / "matmul.cu", examples / "reduce.cu"));
  EXPECT_THAT(options.program_arguments, ElementsAre("64", "two words", ""));
  EXPECT_THAT(driver.screen(), HasSubstr("Waiting for the first launch"));
}

TEST(Run, DroppedFilesReplaceTheRun) {
  Driver driver(true);
  start(driver);
  driver.workbench().open({{"helper.cpp", "main.cu"}});
  driver.frame();
  EXPECT_THAT(driver.script.opened.at(1).inputs, ElementsAre("main.cu", "helper.cpp"));
  EXPECT_THAT(driver.screen(), Not(HasSubstr("tiled")));
}

TEST(BlockView, DrawsEveryKindOfEvent) {
  using sample::site;
  std::vector<Event> events = sample::preamble();
  std::get<Kernel>(events.back()).sites = {
      site(SiteKind::Load, Space::Constant, 1), site(SiteKind::Store, Space::Local, 1),
      site(SiteKind::Branch, Space::None, 1),   site(SiteKind::Shuffle, Space::None, 1),
      site(SiteKind::Store, Space::Global, 1),  site(SiteKind::Trap, Space::None, 1)};
  const Transpose launch{.grid = {1, 1, 1}, .block = {32, 1, 1}};
  auto trace = launch.event<BlockTrace>();
  WarpTrace& warp = trace.warps.emplace_back();
  sample::add_access(warp, 0, 0, Space::Constant, [](auto lane) { return 4 * (lane % 3); });
  sample::add_access(warp, 10, 1, Space::Local, [](auto lane) { return 4 * lane; });
  warp.events.emplace_back(20, 2, ~0U, 0xFF, 0, 0, 0, Space::None);
  sample::add_access(warp, 30, 3, Space::None, [](auto lane) { return 31 - lane; });
  warp.events.emplace_back(40, 4, ~0U, 1U << 7, warp.addresses.size(), 0, 0, Space::Global);
  for (std::uint64_t lane = 0; lane < kWarpSize; ++lane)
    warp.addresses.push_back(sample::kOut + 4 * (lane == 7 ? 5000 : lane));
  warp.events.emplace_back(50, 5, 1, 0, 0, 0, 0, Space::None);

  Driver driver(false);
  driver.feed(std::move(events));
  driver.study_costs();
  driver.feed({launch.begin(), launch.arrays(), trace});
  driver.press(ImGuiKey_B);
  for (const char* text : {"3 addresses 1 would do", "32 sectors 4 would do", "24 one way, 8 the other",
                           "takes from lane 24", "was kept from out[5000]", "Lane 7 takes no part"}) {
    EXPECT_THAT(driver.screen(), HasSubstr(text));
    EXPECT_THAT(driver.layout_faults(), IsEmpty());
    driver.click("Step");
  }
}

TEST(Dialogs, ListTheKeys) {
  Driver driver(true);
  driver.press(ImGuiKey_F1);
  EXPECT_THAT(driver.screen(), HasSubstr("Play or pause"));
  EXPECT_THAT(driver.layout_faults(), IsEmpty());
  driver.press(ImGuiKey_Escape);
  EXPECT_THAT(driver.screen(), Not(HasSubstr("Play or pause")));
}

TEST(BundledRecording, NothingClipsOrOverlapsAtEitherSize) {
  for (const auto& [width, height] : kSizes) {
    Driver driver(false, width, height);
    read_recording(WG_SOURCE_DIR "/assets/recordings/transpose.wgr",
                   [&](Event event) { driver.script.events.push_back(std::move(event)); });
    driver.study_costs();
    for (const char* cost : {"32 sectors 4 would do", "32 wavefronts 1 would do", "1 wavefront the fewest possible"}) {
      for (const ImGuiKey key : {ImGuiKey_G, ImGuiKey_B, ImGuiKey_RightArrow, ImGuiKey_RightArrow, ImGuiKey_W,
                                 ImGuiKey_A, ImGuiKey_M, ImGuiKey_I, ImGuiKey_B, ImGuiKey_C}) {
        driver.press(key);
        EXPECT_THAT(driver.layout_faults(), IsEmpty()) << driver.workbench().title() << " at " << width;
      }
      EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Recording · H100"), HasSubstr(cost)));
      driver.press(ImGuiKey_N);
    }
  }
}

}  // namespace
}  // namespace wg
