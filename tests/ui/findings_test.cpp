// Goes to findings and looks at their pictures, over real runs of faulty kernels on the CPU engine.
#include <sys/resource.h>

#include "app/gui/gui.h"
#include "app/session/local/local_engines.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "core/trace/retell.h"
#include "tests/ui/driver.h"
#include "tests/ui/real_run.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr Rect kRightColumn{1440, 130, 480, 870};
constexpr Rect kSource{0, 70, 530, 930};

Recording run_of(const std::string& name, const std::string& program = "ui/programs/bugs.cu") {
  return run_on_cpu(program, {name}, {.trace_blocks = {{6, 0, 0}}});
}

/// The first traced step of that kind that the thread takes at the line.
Moment moment_in(const Recording& run, std::uint32_t thread, std::uint32_t line, SiteKind kind, Space space,
                 std::uint64_t block = 0) {
  const Launch& launch = run.launches().front();
  const BlockTrace& trace = launch.traces.at(block);
  const std::vector<TraceEvent>& events = trace.warps[thread / kWarpSize].events;
  const auto found = std::ranges::find_if(events, [&](const TraceEvent& event) {
    const Site& site = run.kernel_of(launch).sites[event.site()];
    return site.line == line && site.kind == kind && event.space() == space;
  });
  if (found == events.end()) throw std::runtime_error("the thread takes no such step");
  return moment_of(run.kernel_of(launch), trace, {thread / kWarpSize, static_cast<std::size_t>(found - events.begin())},
                   thread % kWarpSize);
}

/// The run's events with `finding`, if there is one, in place of the engine's, so that its threads are known here.
std::vector<Event> events_with(const Recording& run, std::optional<Finding> finding = {}) {
  std::vector<Event> events = events_of(run);
  if (!finding) return events;
  std::erase_if(events, [](const Event& event) { return std::holds_alternative<Finding>(event); });
  finding->launch = 1;
  finding->file = 0;
  events.insert(events.end() - 1, *finding);
  return events;
}

void expect_picture(const std::string& name, const std::vector<Event>& events,
                    const testing::Matcher<std::string>& words, const std::function<void(Driver&)>& then = {}) {
  for (const auto& [width, height] : kSizes) {
    Driver driver(false, width, height);
    driver.study_costs();
    driver.feed(events);
    driver.press(ImGuiKey_K);
    EXPECT_THAT(driver.screen(), words) << name;
    driver.look("finding-" + name);
    if (then) then(driver);
  }
}

TEST(FindingPictures, DrawEachKindAndLeadToItsMoments) {
  const TempFolder folder;
  const Recording overrun = run_of("overrun");
  expect_picture("overrun", events_with(overrun),
                 AllOf(HasSubstr("Thread 104 block 7 · warp 3 · line 7"), HasSubstr("The cursor is here"),
                       HasSubstr("The last is [999]. Index 1000 is 1 past it."), HasSubstr("warp 3  ›  lane 8")),
                 [](Driver& driver) {
                   driver.press(ImGuiKey_LeftArrow);
                   EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Back to it"), Not(HasSubstr("past it"))));
                   driver.press(ImGuiKey_Escape);
                   driver.click(driver.place_of("out of bounds", kSource).center());
                   EXPECT_THAT(driver.screen(), HasSubstr("1 past it"));
                   driver.click("Close");
                   driver.press(ImGuiKey_G);
                   driver.look("finding-list");
                   driver.click(driver.place_of("out of bounds, line 7", kRightColumn).center());
                   EXPECT_THAT(driver.screen(), HasSubstr("1 past it"));
                   EXPECT_EQ(driver.workbench().outcome()->outcome, Outcome::Crashed);
                 });
  const std::filesystem::path data = std::filesystem::path(WG_FONT_DIR).parent_path();
  const auto picture = [&](const PictureOptions& options) {
    render_png(overrun, options, data, folder.path() / "picture.png");
    return read_file(folder.path() / "picture.png");
  };
  const std::string by_default = picture({.width = 960, .height = 540});
  EXPECT_TRUE(by_default == picture({.view = View::Block, .width = 960, .height = 540}));
  EXPECT_FALSE(by_default == picture({.view = View::Gpu, .width = 960, .height = 540}));

  const Recording neighbours = run_of("neighbours");
  expect_picture(
      "neighbours",
      events_with(neighbours, Finding{.kind = FindingKind::OutOfBounds,
                                      .severity = Severity::Error,
                                      .lines = {15},
                                      .message = "Thread 63 of block 0 reads left[83], but left has 64 elements.",
                                      .moments = {moment_in(neighbours, 63, 15, SiteKind::Load, Space::Shared)}}),
      AllOf(HasSubstr("reads left[83]"), HasSubstr("Index 83 is 20 past it")));
  expect_picture("null", events_with(run_of("null")), HasSubstr("writes 0x0"));
  expect_picture("misaligned", events_with(run_of("misaligned")), HasSubstr("This one starts 2 bytes later"));
  expect_picture("assert", events_with(run_of("assert")), HasSubstr("28 threads at line 37"));

  const Recording reverse = run_of("reverse");
  const Moment write = moment_in(reverse, 100, 24, SiteKind::Store, Space::Shared);
  const Moment read = moment_in(reverse, 27, 25, SiteKind::Load, Space::Shared);
  expect_picture("race",
                 events_with(reverse, Finding{.kind = FindingKind::Race,
                                              .severity = Severity::Error,
                                              .lines = {24, 25},
                                              .message = "Thread 100 writes tile[100], and thread 27 reads it.",
                                              .moments = {write, read}}),
                 AllOf(HasSubstr("writes tile[100]"), HasSubstr("reads tile[100]"),
                       HasSubstr("no barrier between them"), HasSubstr("warp 3  ›  lane 4")),
                 [](Driver& driver) {
                   driver.click("Click to go here");
                   EXPECT_THAT(driver.screen(), AllOf(HasSubstr("warp 0  ›  lane 27"), HasSubstr("ld.shared")));
                 });
  expect_picture("uninitialized",
                 events_with(reverse, Finding{.kind = FindingKind::UninitializedRead,
                                              .severity = Severity::Warning,
                                              .lines = {25},
                                              .message = "Thread 27 reads tile[100], which nothing has written.",
                                              .moments = {read}}),
                 HasSubstr("whatever was left there"),
                 [](Driver& driver) { EXPECT_EQ(driver.workbench().outcome()->outcome, Outcome::Exited); });

  const Recording barriers = run_of("barriers");
  expect_picture(
      "barriers",
      events_with(barriers, Finding{.kind = FindingKind::BarrierDivergence,
                                    .severity = Severity::Error,
                                    .lines = {30, 32},
                                    .message = "Threads 0 and 96 wait at different barriers.",
                                    .moments = {moment_in(barriers, 0, 30, SiteKind::Barrier, Space::None),
                                                moment_in(barriers, 96, 32, SiteKind::Barrier, Space::None)}}),
      AllOf(HasSubstr("96 threads at the barrier, line 30"), HasSubstr("160 threads at the barrier, line 32")));

  const Recording cut_short = run_of("short");
  expect_picture(
      "unwritten",
      events_with(cut_short, Finding{.kind = FindingKind::UnwrittenOutput,
                                     .severity = Severity::Warning,
                                     .lines = {7},
                                     .message = "The last 104 of its 1000 elements are never written.",
                                     .moments = {moment_in(cut_short, 127, 7, SiteKind::Store, Space::Global, 6)}}),
      AllOf(HasSubstr("The last write is to out[895]"), HasSubstr("never written")));
}

TEST(FindingPictures, ShowWhatTheEngineFindsInEachFaultyKernel) {
  const std::set<std::string> stray = {"dynamic_without_size", "freed_pointer", "host_pointer", "null_pointer"};
  for (const char* program : {"engines/programs/memory_bugs.cu", "engines/programs/sync_bugs.cu"}) {
    std::istringstream names(run_of("list", program).output().at(0).bytes);
    for (std::string name; names >> name;) {
      SCOPED_TRACE(name);
      const Recording run = run_of(name, program);
      Driver driver(false);
      driver.feed(events_of(run));
      driver.press(ImGuiKey_K);
      // The top bar shortens the longest of these names.
      driver.look("bug-" + name, false);
      if (run.launches().at(0).findings.at(0).moments.empty()) continue;
      EXPECT_THAT(driver.screen(), HasSubstr("The cursor is here"));
      EXPECT_THAT(driver.screen(), Not(HasSubstr("does not have this step")));
      const bool shows_address = testing::Value(driver.screen(), testing::ContainsRegex("(reads|writes) 0x"));
      EXPECT_EQ(shows_address, stray.contains(name));
    }
  }
}

Finding race_in(std::uint64_t block, std::int32_t barriers, std::uint32_t line = 4) {
  return {.launch = 1,
          .kind = FindingKind::Race,
          .severity = Severity::Error,
          .file = 0,
          .lines = {line},
          .message = "Two threads meet.",
          .moments = {{block, sample::kTile, 0, sample::kSharedLoad, barriers, Space::Shared}}};
}

TEST(FindingPictures, SayWhyAMomentIsNotTracedAndGoThereOnceItIs) {
  for (const bool live : {true, false}) {
    Driver driver(live);
    driver.study_costs();
    driver.feed(sample::preamble());
    driver.feed(sample::Transpose{}.events());
    driver.feed({race_in(2, 1), race_in(3, 9)});
    driver.press(ImGuiKey_K);
    EXPECT_THAT(driver.screen(), HasSubstr(live ? "Tracing this block…" : "The recording has no trace of this block"));
    EXPECT_EQ(driver.script.commands.size(), live ? 1 : 0);
    BlockTrace capped = sample::Transpose{}.trace(3);
    capped.warps[0].capped = true;
    driver.feed({sample::Transpose{}.trace(2), capped});
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("The cursor is here"), HasSubstr("event 4 of 5")));
    driver.press(ImGuiKey_K);
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("past the trace's cap"), Not(HasSubstr("This request"))));
    driver.look("finding-capped");
  }
}

TEST(FindingList, ManyStayReadableAdviceLeadsToItsRequestAndCoverageIsQuiet) {
  for (const auto& [width, height] : kSizes) {
    Driver driver(false, width, height);
    driver.study_costs();
    driver.feed(sample::preamble());
    driver.feed(sample::Transpose{}.events());
    // The line of the advice has no error, which would silence it.
    for (std::uint32_t i = 0; i < 40; ++i) driver.script.events.emplace_back(race_in(7, 1, 1 + i % 2));
    driver.feed({Notice{.launch = 1, .kind = NoticeKind::Coverage, .text = "Races were looked for in 1 block."}});
    EXPECT_THAT(driver.screen(kRightColumn), AllOf(HasSubstr("40 errors, 1 tip"), HasSubstr("1 to 5 of 41"),
                                                   HasSubstr("Counters"), Not(HasSubstr("not all counted"))));
    driver.look("finding-many");
    driver.press(ImGuiKey_J);
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("41 of 41"), HasSubstr("32 wavefronts 1 would do"),
                                       HasSubstr("With rows of 33 floats: 1 wavefront.")));
    driver.look("finding-advice");
  }
}

TEST(Limits, TheLargestRunsOfACourseStayUnderAGibibyte) {
  Driver driver(true);
  std::vector<Event> events = sample::preamble();
  events[2] = sample::hopper();
  driver.study_costs();
  driver.feed(std::move(events));
  for (std::uint32_t number = 1; number < 4399; ++number) {
    const sample::Transpose launch{.launch = number, .grid = {32, 32, 1}, .block = {256, 1, 1}};
    for (Event& event : launch.events()) driver.script.events.push_back(std::move(event));
  }
  // One thread, whose trace is capped long before its 32 million turns are over.
  const sample::Transpose loop{.launch = 4399, .grid = {1, 1, 1}, .block = {1, 1, 1}};
  BlockTrace trace{.launch = 4399, .warps = {{.capped = true}}};
  for (std::uint64_t turn = 0; turn < 65536; ++turn)
    sample::add_access(
        trace.warps[0], turn, sample::kGlobalLoad, Space::Global, [&](auto) { return sample::kIn + 4 * turn; }, 1);
  Counts counts = loop.counts(1);
  counts.sites = {
      {.site = sample::kGlobalLoad, .space = Space::Global, .tally = {32U << 20, 32U << 20, 32U << 20, 32U << 20}}};
  driver.feed({loop.begin(), loop.arrays(), counts, loop.schedule(), trace});
  EXPECT_THAT(driver.screen(), HasSubstr("low occupancy"));
  const auto tour = [&] {
    for (const ImGuiKey key :
         {ImGuiKey_B, ImGuiKey_W, ImGuiKey_A, ImGuiKey_M, ImGuiKey_D, ImGuiKey_G, ImGuiKey_PageDown}) {
      driver.press(key);
      EXPECT_LT(driver.canvas().shape_count(), 40000);
    }
  };
  tour();
  const sample::Transpose large{.launch = 4400, .grid = {2048, 1024, 1}, .block = {128, 1, 1}};
  driver.feed(
      {large.begin(), large.arrays(), large.counts(large.grid.volume()), large.schedule(), Stopped{.launch = 4400}});
  EXPECT_THAT(driver.screen(), HasSubstr("2,097,152 blocks"));
  tour();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  EXPECT_LT(usage.ru_maxrss, 1 << 20) << "KiB";
}

}  // namespace
}  // namespace wg
