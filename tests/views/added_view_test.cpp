// A view that only this file knows, with a time axis of its own, is reached in every way that the program's views are.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "app/cli/option_values.h"
#include "app/gui/offscreen/offscreen.h"
#include "app/slides/playback.h"
#include "core/lesson/lesson_text.h"
#include "tests/viz/sample_transpose.h"
#include "viz/model/lessons/lesson_place.h"
#include "viz/model/navigation/bookmark.h"
#include "viz/views/lessons/lesson_check.h"
#include "viz/views/lessons/lesson_look.h"
#include "viz/views/panels/shortcuts.h"
#include "viz/views/viewer.h"

namespace wg {
namespace {

using namespace viz;

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr View kToy{"toy"};
constexpr std::uint32_t kLaunches = 4;

/// The whole run, one unit for each launch.
class RunAxis final : public TimeAxis {
 public:
  [[nodiscard]] double duration(const NavigatorParts& parts) const override {
    return static_cast<double>(parts.recording->launches().size());
  }
  [[nodiscard]] std::string clock_text(const NavigatorParts& parts) const override {
    return fmt::format("{:.1f} launches in", time(parts));
  }
  void step(NavigatorParts& parts, Stride /*stride*/, int direction) const override {
    seek(parts, std::floor(time(parts)) + direction);
  }
  void set_time(NavigatorParts& parts, double time) const override {
    TimeAxis::set_time(parts, time);
    parts.selector.on(action::SelectLaunch{static_cast<std::uint32_t>(std::min(time + 1, duration(parts)))}, parts);
  }
};

/// That of the Timeline, whose place the toy takes.
constexpr char kToyKey = 'Z';

class ToyPage final : public ViewPage {
 public:
  static ViewEntry entry() {
    static const RunAxis kAxis;
    const Shortcut rewind{"Backspace", "Rewind the toy", {ImGuiKey_Backspace}, [](const Navigator&, int) -> Action {
                            return action::Seek{0};
                          }};
    return {.info = {.id = kToy, .name = "Toy", .key = kToyKey, .help = "Toy view (a test)", .axis = &kAxis},
            .keys = {.inside = {rewind}},
            .make = make_page<ToyPage>};
  }

  Headline headline(const Frame& /*frame*/) override { return {"The toy's headline"}; }
  void draw(const Frame& frame, Rect area) override {
    write(frame, area.cut_top(size::kControl), fmt::format("A {} toy in launch {}", shade_, frame.selection().launch));
    if (button_at_left(frame.canvas, area, "Darken", Look::Normal, "")) shade_ = "dark";
  }
  void draw_facts(const Frame& frame, Rect& column) override {
    write(frame, column.cut_top(size::kControl), "Toy facts");
  }
  void draw_tracks(const Frame& frame, Rect area) override { write(frame, area, "Toy tracks"); }

  void note_look(const Navigator& /*navigator*/, Place& place) const override { place.settings["shade"] = shade_; }
  bool take_setting(const std::string& name, const std::string& value) override {
    if (name == "shade") shade_ = value;
    return name == "shade";
  }

 private:
  static void write(const Frame& frame, Rect area, const std::string& text) {
    frame.canvas.text(area, text, font::kBody, frame.theme.text);
  }

  std::string shade_ = "light";
};

/// The program's views, with another before the one at `index`.
ViewList list_with(const ViewEntry& added, std::size_t index = built_in_views().entries().size() - 1) {
  std::vector<ViewEntry> entries(built_in_views().entries().begin(), built_in_views().entries().end());
  std::erase_if(entries, [](const ViewEntry& entry) { return entry.info.key == kToyKey; });
  entries.insert(entries.begin() + static_cast<std::ptrdiff_t>(index), added);
  return ViewList(std::move(entries));
}

std::shared_ptr<const Recording> several_launches() {
  auto recording = std::make_shared<Recording>();
  sample::apply_all(*recording, sample::preamble());
  for (std::uint32_t launch = 1; launch <= kLaunches; ++launch) {
    sample::apply_all(*recording, sample::Transpose{.launch = launch}.events());
    recording->apply(LaunchEnd{.launch = launch});
  }
  return recording;
}

class AddedView : public testing::Test {
 protected:
  /// Returns all the text that `draw` put on screen.
  template <typename Draw>
  std::string screen_of(Draw draw) {
    offscreen.prepare_frame(1);
    ImGui::GetIO().KeyRepeatDelay = 1000;
    canvas.begin_frame();
    draw();
    canvas.end_frame();
    std::string all;
    for (const DrawnText& drawn : canvas.drawn_texts()) all += drawn.text + " ";
    return all;
  }
  std::string screen() {
    return screen_of([&] { viewer.draw(canvas, true); });
  }
  std::string key_list(const ViewList& list) {
    Tool tool = Tool::None;
    return screen_of([&] { std::ignore = draw_key_list(canvas, tool, list); });
  }

  [[nodiscard]] Rect bounds_of(const std::string& text) const {
    const auto found = std::ranges::find(canvas.drawn_texts(), text, &DrawnText::text);
    if (found == canvas.drawn_texts().end()) throw std::runtime_error(text + " is not on screen");
    return found->bounds;
  }
  void press(ImGuiKey key) {
    for (const bool down : {true, false}) {
      ImGui::GetIO().AddKeyEvent(key, down);
      screen();
    }
  }
  void click(const std::string& text) {
    screen();
    const Point at = bounds_of(text).center();
    ImGui::GetIO().AddMousePosEvent(at.x / canvas.window_unit(), at.y / canvas.window_unit());
    for (const bool down : {true, false}) {
      ImGui::GetIO().AddMouseButtonEvent(0, down);
      screen();
    }
  }

  std::shared_ptr<const Recording> recording = several_launches();
  ViewList views = list_with(ToyPage::entry());
  app::Offscreen offscreen{640, 360};
  Canvas canvas{WG_FONT_DIR};
  Viewer viewer{*recording, false, views};
  Navigator& navigator = viewer.navigator();
};

TEST_F(AddedView, IsReachedByItsKeyAndHasKeysOfItsOwn) {
  navigator.apply(action::Show{View::Gpu});
  navigator.apply(action::Seek{100});
  press(ImGuiKey_Q);
  press(ImGuiKey_Backspace);
  EXPECT_EQ(navigator.time(), 100) << "the toy's key means nothing in another view";
  EXPECT_THAT(screen(), Not(HasSubstr("Toy facts")));

  press(static_cast<ImGuiKey>(ImGuiKey_A + kToyKey - 'A'));
  EXPECT_THAT(describe(navigator), HasSubstr("| Toy view |"));
  press(ImGuiKey_RightArrow);
  for (const char* text : {"A light toy in launch 2", "Toy facts", "1.0 launches in", "The toy's headline"})
    EXPECT_THAT(screen(), HasSubstr(text));
  click("Time");
  EXPECT_THAT(screen(), HasSubstr("Toy tracks"));
  press(ImGuiKey_Backspace);
  EXPECT_THAT(screen(), HasSubstr("toy in launch 1"));
}

TEST_F(AddedView, IsReachedByItsTab) {
  click("Toy");
  EXPECT_EQ(navigator.view(), kToy);
  click("Sizing");
  EXPECT_EQ(navigator.view(), View::Sizing);
}

TEST_F(AddedView, IsInTheListOfKeysWhichStillFits) {
  const std::string text = key_list(views);
  EXPECT_THAT(text, HasSubstr(fmt::format(" {} Toy view (a test) ", kToyKey)));
  EXPECT_THAT(text, HasSubstr("In the Toy view Backspace Rewind the toy"));
  for (const DrawnText& drawn : canvas.drawn_texts()) EXPECT_LE(drawn.bounds.bottom(), canvas.bounds().h) << drawn.text;
}

TEST_F(AddedView, LeavesTheProgramsOwnListOfKeysAsItIs) {
  const std::string text = key_list(built_in_views());
  for (const ViewEntry& entry : built_in_views().entries()) EXPECT_THAT(text, HasSubstr(entry.info.help));
  EXPECT_THAT(text, HasSubstr("Compare view (differences) V Compare single requests, or schedules"));
  EXPECT_THAT(text, Not(HasSubstr("Toy")));
}

TEST_F(AddedView, IsReachedByNameOnTheCommandLine) {
  app::PictureOptions picture;
  app::cli::parse_views("toy,block", views, picture);
  EXPECT_EQ(picture.view, kToy);
  EXPECT_THAT(picture.later_views, ElementsAre(View::Block));
  EXPECT_THAT([&] { app::cli::parse_views("toy", built_in_views(), picture); },
              ThrowsMessage<app::cli::UsageError>(
                  testing::AllOf(HasSubstr("map, timeline, gpu, block, warps, arrays"), HasSubstr(", not 'toy'"))));
}

TEST_F(AddedView, IsKeptInALessonWithItsSettings) {
  navigator.apply(action::Show{kToy});
  navigator.apply(action::Seek{2.5});
  click("Darken");
  const std::string text =
      lesson_text({.runs = {{"a", {}}}, .steps = {{.run = "a", .place = place_on_screen(viewer)}}});
  LessonBundle bundle{parse_lesson(text, "x"), {{"a", recording}}};
  check_lesson(bundle, "x", views);

  Place& place = bundle.lesson.steps.front().place;
  Viewer replay(*recording, false, views);
  go_to(replay.navigator(), place);
  take_look(replay, place);
  EXPECT_NEAR(replay.navigator().time(), 2.5, 1e-9);
  EXPECT_THAT(screen_of([&] { replay.draw_picture(canvas, canvas.bounds()); }), HasSubstr("A dark toy in launch 3"));

  EXPECT_THAT([&] { check_lesson(bundle, "x"); }, ThrowsMessage<LessonError>(HasSubstr("there is no view `toy`")));
  place.settings["shape"] = "round";
  EXPECT_THAT([&] { check_lesson(bundle, "x", views); },
              ThrowsMessage<LessonError>(HasSubstr("step 1: the view `toy` has no setting `shape`")));
}

TEST_F(AddedView, PlaysAcrossLaunchesAndStartsOver) {
  navigator.set_calm(true);
  press(static_cast<ImGuiKey>(ImGuiKey_A + kToyKey - 'A'));
  press(ImGuiKey_Space);
  std::vector<std::uint32_t> launches;
  for (int turn = 0; turn < 5; ++turn) {
    navigator.advance(2);
    launches.push_back(navigator.selection().launch);
    ASSERT_NE(navigator.block(), nullptr) << "each launch's data is ready for the frame";
  }
  EXPECT_THAT(launches, ElementsAre(2, 3, 4, 4, 1));
  EXPECT_TRUE(navigator.playing());
}

TEST_F(AddedView, IsFilmedFromEndToEnd) {
  navigator.apply(action::Pose{kToy});
  app::Playback playback(navigator, {.seconds = 1}, 5);
  std::vector<double> times;
  while (!playback.is_over()) {
    playback.step(navigator);
    times.push_back(navigator.time());
  }
  EXPECT_THAT(times, ElementsAre(0, 1, 2, 3, 4));
  EXPECT_EQ(navigator.selection().launch, kLaunches);
}

TEST_F(AddedView, IsPosedByItsAxisUnlessItKnowsBetter) {
  navigator.apply(action::Pose{kToy});
  EXPECT_EQ(navigator.time(), 2);
  EXPECT_FALSE(navigator.playing());

  ViewEntry entry = ToyPage::entry();
  entry.info.pose = [](NavigatorParts& parts) { parts.axis().set_time(parts, 3.5); };
  const ViewList posing = list_with(entry);
  Navigator other(*recording, false, posing);
  other.apply(action::Pose{kToy});
  EXPECT_EQ(other.time(), 3.5);
  EXPECT_FALSE(other.playing());
}

TEST_F(AddedView, IsKeptByABookmark) {
  navigator.apply(action::Show{kToy});
  navigator.apply(action::Seek{1.5});
  Navigator again(*recording, false, views);
  Bookmark(navigator).restore(again);
  EXPECT_EQ(again.view(), kToy);
  EXPECT_EQ(again.time(), 1.5);
  EXPECT_EQ(again.selection().launch, 2U);
}

TEST_F(AddedView, OpensFirstIfItIsListedFirstThoughOldLessonsKeepTheirView) {
  const ViewList first = list_with(ToyPage::entry(), 0);
  Navigator opened(*recording, false, first);
  EXPECT_EQ(opened.view(), kToy);
  go_to(opened, {});
  EXPECT_EQ(opened.view(), View::Gpu);
  Bookmark().restore(opened);
  EXPECT_EQ(opened.view(), kToy);
}

TEST(ViewList, RefusesANameOrAKeyThatIsTaken) {
  const auto refused = [](View id, char key, const char* why) {
    ViewEntry entry = ToyPage::entry();
    entry.info.id = id;
    entry.info.key = key;
    EXPECT_THAT([&] { list_with(entry); }, ThrowsMessage<std::invalid_argument>(HasSubstr(why))) << key;
  };
  refused(View::Code, kToyKey, "two views are called `code`");
  refused(kToy, 'G', "two views have the key G");
  for (const char key : {'N', 'F', 'V', 'H', 'O', 'y'}) refused(kToy, key, "`toy` cannot have the key");
  EXPECT_THROW(ViewList(std::vector<ViewEntry>{}), std::invalid_argument);
}

}  // namespace
}  // namespace wg
