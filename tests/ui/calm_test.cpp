// The frame around every view: its bars, the drawer, errors, terms and the first start.
#include "app/gui/desktop/pinch.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "tests/ui/driver.h"
#include "tests/viz/sample_transpose.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* kCalmRecording = WG_SOURCE_DIR "/assets/recordings/transpose.wgr";

void feed_transpose(Driver& driver) {
  driver.feed(sample::preamble());
  driver.feed(sample::Transpose{}.events());
}

TEST(CalmScreen, OpensInTheMapAndKeepsFiguresInTheDrawer) {
  Driver driver(true, 1366, 768);
  feed_transpose(driver);
  EXPECT_EQ(driver.workbench().navigator().view(), View::Map);
  EXPECT_THAT(driver.screen({0, 0, 1920, 64}),
              AllOf(HasSubstr("tiled<<<(4, 4), (32, 32)>>> ›  block (3, 1)  ›  thread ("),
                    HasSubstr("Live on Test GPU"), HasSubstr("More Sizing Speed Block GPU Timeline Map")));
  driver.press(ImGuiKey_G);
  EXPECT_THAT(driver.screen(),
              AllOf(HasSubstr("16 blocks take turns on 4 SMs, 2 at a time on each"), HasSubstr("Stopped at launch 1"),
                    Not(testing::ContainsRegex("Counters|sectors|conflict|1×"))));
  driver.press(ImGuiKey_Q);
  for (const char* text : {"Counters", "Blocks on each SM", "32-way conflict", "Nothing printed", "Counters"}) {
    EXPECT_THAT(driver.screen(), HasSubstr(text));
    driver.press(ImGuiKey_Q, 1, ImGuiMod_Shift);
  }
  driver.press(ImGuiKey_Q);
  EXPECT_THAT(driver.screen(), Not(HasSubstr("Launches")));
  driver.click("tiled<<<(4, 4), (32, 32)>>>");
  EXPECT_THAT(driver.screen(), HasSubstr("32-way conflict"));
}

TEST(CalmScreen, MoreLeadsToTheOtherViewsAndShieldsWhatIsUnderIt) {
  Driver driver(false);
  feed_transpose(driver);
  for (const char* name :
       {"Warps", "Arrays", "Memory", "Code", "Matrix", "Swizzle", "Pipeline", "Cluster", "Compare", "Occupancy"}) {
    driver.choose_from_more(name);
    EXPECT_STREQ(driver.workbench().navigator().view_info().name, name);
  }
  const Point details = driver.place_of("Details").center();
  driver.click("More");
  driver.look("more");
  driver.click(details);
  EXPECT_THAT(driver.screen(), AllOf(Not(HasSubstr("Open…")), Not(HasSubstr("Launches"))));
  driver.click("More");
  driver.press(ImGuiKey_Escape);
  EXPECT_THAT(driver.screen(), Not(HasSubstr("Open…")));
  driver.choose_from_more("Keys");
  EXPECT_THAT(driver.screen(), HasSubstr("The drawer of details"));
}

TEST(Drawer, ItsButtonTellsOfAdviceAndOfUnreadOutput) {
  Driver driver(true);
  driver.feed(sample::preamble());
  driver.feed(sample::Transpose{.padding = 1}.events());
  const Rect corner{1860, 1000, 60, 30};
  const auto tip = [&] { return driver.point_at(driver.place_of("Details").center()); };
  EXPECT_THAT(tip(), Not(testing::ContainsRegex("advice|printed")));
  EXPECT_EQ(driver.pixels_of(Theme{}.accent, corner), 0);
  driver.feed({Output{.bytes = "hello\n"}});
  EXPECT_THAT(tip(), HasSubstr("printed"));
  EXPECT_GT(driver.pixels_of(Theme{}.accent, corner), 20);
  EXPECT_THAT(driver.screen_with("Output"), HasSubstr("hello"));
  EXPECT_THAT(tip(), Not(HasSubstr("printed")));
  driver.feed(sample::Transpose{.launch = 2}.events());
  EXPECT_THAT(tip(), HasSubstr("advice"));
  EXPECT_GT(driver.pixels_of(Theme{}.waste, corner), 20);
}

TEST(Errors, ShowInEveryViewAndFromOtherLaunchesWithTheDrawerClosed) {
  Driver driver(true, 1366, 768);
  feed_transpose(driver);
  driver.feed({Finding{.launch = 1,
                       .kind = FindingKind::Race,
                       .severity = Severity::Error,
                       .file = 0,
                       .lines = {4},
                       .message = "Two threads meet."}});
  for (const ViewInfo& view : built_in_views().all()) {
    driver.press(static_cast<ImGuiKey>(ImGuiKey_A + view.key - 'A'), 1,
                 view.needs_shift ? ImGuiMod_Shift : ImGuiMod_None);
    EXPECT_THAT(driver.screen(), HasSubstr("Error: race, line 4")) << view.name;
    driver.look(fmt::format("error-{}", view.id.word()));
  }
  driver.feed({LaunchEnd{.launch = 1}});
  driver.feed(sample::Transpose{.launch = 2}.events());
  driver.feed({RunEnd{.exit_code = 3}});
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Error in launch 1: race"), HasSubstr("exited with status 3")));
  driver.click("Go there");
  driver.click("Show it");
  EXPECT_THAT(driver.screen(), HasSubstr("Two threads meet."));
}

TEST(Terms, ExplainThemselvesButNotInCodeOrOverAnotherTooltip) {
  Driver driver(false, 1366, 768);
  driver.press(ImGuiKey_G);
  feed_transpose(driver);
  const std::string headline = "16 blocks take turns on 4 SMs, 2 at a time on each";
  const Rect place = driver.place_of(headline);
  const auto tip_at = [&](const char* word) {
    const float before = driver.canvas().text_width(headline.substr(0, headline.find(word) + 1), font::kHeadline);
    return driver.point_at({place.x + before, place.center().y});
  };
  EXPECT_THAT(tip_at("blocks"), StartsWith("Block\nA group of up to 1,024 threads"));
  EXPECT_THAT(tip_at("SMs"), StartsWith("SM\nA streaming multiprocessor"));
  driver.look("term");
  EXPECT_EQ(tip_at("turns"), "");
  EXPECT_EQ(driver.point_at(driver.place_of("Block", {0, 0, 1920, 64}).center()), "Block view (B)");
  const Point covered = {place.x + driver.canvas().text_width("16 b", font::kHeadline), place.center().y};
  driver.press(ImGuiKey_O);
  EXPECT_THAT(driver.point_at(covered), Not(StartsWith("Block\n")));
  driver.press(ImGuiKey_Escape);

  driver.feed({Output{.bytes = "warp\n"}});
  driver.show_details("Output");
  EXPECT_EQ(driver.point_at(driver.place_of("warp").center()), "");
}

TEST(FirstStart, SaysWhereToBeginOnceAndTheDrawerIsRemembered) {
  const TempFolder folder;
  const DesktopFiles files{WG_SOURCE_DIR "/assets", folder.path() / "settings.json"};
  {
    Driver driver({.inputs = {kCalmRecording}}, 1366, 768, files);
    driver.wait_for("<<<");
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("New here?"), HasSubstr("Step walks"), HasSubstr("The wheel zooms"),
                                       HasSubstr("drawer")));
    driver.look("welcome");
    driver.click("Start lesson 1");
    driver.frame();
    EXPECT_THAT(driver.workbench().title(), HasSubstr("step 1 of"));
  }
  {
    Driver driver({.inputs = {kCalmRecording}}, 1366, 768, files);
    driver.wait_for("<<<");
    EXPECT_THAT(driver.screen(), AllOf(Not(HasSubstr("New here?")), Not(HasSubstr("Launches"))));
    driver.show_details("Output");
  }
  EXPECT_EQ(read_settings(files.settings).drawer, (DrawerState{true, DrawerPage::Output}));
  Driver driver({.inputs = {kCalmRecording}}, 1366, 768, files);
  driver.wait_for("exit status 0");

  write_file(files.settings, R"({"version": 1, "light": true, "drawer": "yes", "drawer_page": 7})");
  EXPECT_EQ(read_settings(files.settings), Settings{.is_light = true});
}

TEST(PinchGauge, GivesEachFrameItsShareOfEachPinch) {
  PinchGauge gauge;
  gauge.begin();
  for (const double scale : {1.5, 2.0}) gauge.update(scale);
  EXPECT_FLOAT_EQ(gauge.take(), 2);
  EXPECT_FLOAT_EQ(gauge.take(), 1);
  for (const double scale : {0.0, 3.0}) gauge.update(scale);
  gauge.begin();
  gauge.update(0.5);
  EXPECT_FLOAT_EQ(gauge.take(), 0.75F);
}

}  // namespace
}  // namespace wg
