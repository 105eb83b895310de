// Steps on the Map: their lines and turns, their values, and how they play.
#include "core/analysis/steps/launch_steps.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/lesson/lesson_text.h"
#include "tests/lessons/assets.h"
#include "tests/ui/driver.h"
#include "viz/views/lessons/lesson_check.h"
#include "viz/views/lessons/lesson_look.h"
#include "viz/views/lessons/lesson_player.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

using testing::HasSubstr;

std::shared_ptr<const Recording> lesson_recording(const std::string& name) {
  return load_recording(kLessons / "recordings" / (name + ".wgr"));
}

/// A lesson of one step on the Map, with these keys.
LessonBundle map_lesson(const std::shared_ptr<const Recording>& recording, const std::string& keys) {
  const std::string head = "version = 3\ntitle = 'T'\nruns.a.recording = 'a.wgr'\n[[steps]]\nview = 'map'\ntext = ''\n";
  return {parse_lesson(head + keys, "x"), {{"a", recording}}};
}

TEST(MapStep, FindsALineByItsCodeOrNumberAndCountsTheTurnsOfItsBlock) {
  const auto recording = lesson_recording("sums");
  for (const char* line : {"'s[t] +='", "28"}) {
    for (int turn = 1; turn <= 4; ++turn) {
      // The thread itself adds only in the first turn.
      const LessonPlayer player(
          map_lesson(recording,
                     fmt::format("launch = 2\nthread = 7\nsettings = {{ line = {}, turn = {} }}", line, turn)),
          {});
      const Navigator& navigator = player.viewer().navigator();
      EXPECT_EQ(lesson_value(navigator, "var.d").number, 16 >> turn);
      EXPECT_EQ(lesson_value(navigator, "line.threads").number, 16 >> turn);
      EXPECT_EQ(lesson_value(navigator, "line.turns").number, 1);
    }
  }
}

TEST(MapStep, NamesEachFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"settings = { line = 'nowhere' }", "block 0 runs no line with `nowhere`"},
      {"settings = { line = 28 }", "block 0 runs no line 28"},
      {"settings = { line = '__syncthreads' }", "block 0 runs 2 lines with `__syncthreads`"},
      {"settings = { line = 's[t] +=', turn = 5 }", "`turn` must be a number from 1 to 4"},
      {"settings = { line = 's[t] +=', turn = 1.5 }", "`turn` must be a whole number"},
      {"settings = { turn = 2 }", "`turn` needs a `line`"},
      {"settings = { picture = 'race' }", "the launch has no picture `race`"},
      {"settings = { large = 'c' }", "the launch uses no array `c`"},
      {"settings = { lime = 1 }", "the view `map` has no setting `lime`"},
      {"question = '{var.nothing}'", "no value `var.nothing`"},
      {"question = '{var.d}'\nsettings = { line = 's[t] = in' }", "no value `var.d`"},
      {"question = '{array.c.sum}'", "the launch uses no array `c`"},
      {"question = '{array.in[16].before}'", "`in` has no element [16]"},
      {"question = '{array.in[-1].before}'", "`in` has no element [-1]"},
      {"question = '{array.in[0][0].before}'", "`in` has no element [0][0]"},
      {"question = '{array.in[.before}'", "`in` has no element ["},
      {"question = '{array.out[0].before}'", "no value `array.out[0].before`"},
      {"question = '{array.in}'", "no value `array.in`"},
  };
  const auto recording = lesson_recording("sums");
  for (const auto& one : cases) {
    EXPECT_THAT([&] { check_lesson(map_lesson(recording, one.first), "x"); },
                testing::ThrowsMessage<LessonError>(HasSubstr(one.second)))
        << one.first;
  }
}

TEST(MapStep, TakesNoSampleForAWholeArray) {
  EXPECT_THAT([] { check_lesson(map_lesson(load_recording(kRecording), "question = '{array.out.sum}'"), "x"); },
              testing::ThrowsMessage<LessonError>(HasSubstr("it does not hold that array whole")));
}

TEST(MapStep, ValuesAreThoseThatTheHostWorksOut) {
  const LessonPlayer player(map_lesson(lesson_recording("indexing"), ""), {});
  const auto number = [&](const std::string& name) { return lesson_value(player.viewer().navigator(), name).number; };
  for (int row = 0; row < 5; ++row) {
    for (int col = 0; col < 7; ++col) {
      EXPECT_EQ(number(fmt::format("array.in[{}].before", row * 7 + col)), row * 7 + col);
      const std::string out = fmt::format("array.out[{}][{}].", row, col);
      EXPECT_EQ(number(out + "after"), 99 - row * 7 - col);
      EXPECT_EQ(number(out + "block"), (row >> 2) * 2 + (col >> 2));
      EXPECT_EQ(number(out + "thread"), row % 4 * 4 + col % 4);
    }
  }
  EXPECT_EQ(number("array.out.sum"), 99 * 35 - 34 * 17.5);
  EXPECT_EQ(number("array.out.largest"), 99);
  EXPECT_EQ(number("cover.outside"), 64 - 35);
  EXPECT_EQ(number("3.array.cube[3][2][1].after"), (3 * 4 + 2) * 6 + 1);
}

TEST(MapStep, ComesBackToEveryLineWithItsControls) {
  const auto recording = lesson_recording("product");
  LessonBundle bundle = map_lesson(recording, "launch = 2\nblock = 2\nthread = 9");
  const LessonPlayer shown(bundle, {});
  Navigator& navigator = shown.viewer().navigator();
  navigator.apply(action::ChooseColoring{MapColoring::Warp});
  navigator.apply(action::FocusArray{"b"});
  const auto rounds = static_cast<std::uint32_t>(navigator.map().steps()->rounds().size());
  for (std::uint32_t round = 0; round < rounds; ++round) {
    navigator.apply(action::ChoosePicture{round % 2 == 0 ? MapPicture::Grid : MapPicture::Table});
    navigator.apply(action::GoToRound{round});
    bundle.lesson.steps[0].place = place_on_screen(shown.viewer());
    const LessonPlayer replay({parse_lesson(lesson_text(bundle.lesson), "x"), bundle.recordings}, {});
    const Navigator& again = replay.viewer().navigator();
    EXPECT_EQ(again.map().moment().round, round);
    EXPECT_FALSE(again.map().moment().is_end);
    EXPECT_EQ(again.map().picture(), navigator.map().picture());
    EXPECT_EQ(again.map().coloring(), MapColoring::Warp);
    EXPECT_EQ(again.map().focus(), "b");
    EXPECT_EQ(again.selection().thread_id(), (ThreadId{2, 9}));
  }
}

/// The launches that a playing step shows, in order, with a 0 wherever one of them starts again.
std::vector<std::uint32_t> launches_played(const std::string& recording, std::uint32_t launch, std::size_t count) {
  const LessonPlayer player(map_lesson(lesson_recording(recording), fmt::format("play = true\nlaunch = {}", launch)),
                            {});
  Navigator& navigator = player.viewer().navigator();
  std::vector<std::uint32_t> seen{launch};
  for (int frame = 0; frame < 2000 && seen.size() < count; ++frame) {
    const double before = navigator.time();
    navigator.advance(0.05);
    if (std::exchange(launch, navigator.selection().launch) != navigator.selection().launch) {
      seen.push_back(launch);
    } else if (navigator.time() < before) {
      seen.push_back(0);
    }
  }
  return seen;
}

TEST(MapStep, PlaysOverAndOverAndNeverOnToAnotherKernel) {
  EXPECT_THAT(launches_played("threads", 1, 3), testing::ElementsAre(1, 0, 0));
  EXPECT_THAT(launches_played("heat", 1, 6), testing::ElementsAre(1, 2, 3, 4, 1, 2));
}

}  // namespace
}  // namespace wg
