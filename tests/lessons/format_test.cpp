// The lesson format: what its reader says to a faulty file, and the values that fill a text in.
#include <gmock/gmock.h>

#include "core/lesson/disk/lesson_file.h"
#include "core/lesson/lesson_text.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "tests/lessons/assets.h"
#include "viz/model/lessons/lesson_page.h"
#include "viz/model/lessons/lesson_place.h"
#include "viz/views/lessons/lesson_check.h"
#include "viz/views/view_list.h"

namespace wg {
namespace {

using namespace viz;

using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kHead = "version = 1\ntitle = 'T'\n[runs.a]\nrecording = 'a.wgr'\n[[steps]]\n";

std::shared_ptr<const Recording> transpose() {
  return load_recording(std::filesystem::path(kLessons) / "recordings/transpose.wgr");
}

TEST(LessonFormat, NamesEachFaultAndItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "x:1: `version` is missing"},
      {"version = 5\nnovelty = 1", "of version 5, and this Warpglass reads up to 4"},
      {kHead + "text = ''\nanswer = '1'", "an `answer` needs a `question`"},
      {kHead + "text = ''\nquestion = '?'\nanswer = '1'\nchoices = ['2']", "must be one of the `choices`"},
      {"version = 1\ntitle = 'T'", "needs from 1 to 64 [runs.NAME]"},
      {kHead + "text = 'open", "x:6: "},
      {kHead + "launch = 1", "x:5: `text` is missing"},
      {kHead + "text = ''\nlunch = 1", "x:7: there is no such key as `lunch`"},
      {kHead + "text = ''\nlaunch = -1", "x:7: `launch` takes a whole number"},
      {kHead + "text = ''\nat = nan", "`at` takes a number from 0 to 1"},
      {kHead + "text = ''\ncolour = 'red'", "x:7: `colour` takes one of \"value\", "},
      {kHead + "text = ''\nwidths = {tile = 4}", "touches no array `tile`"},
      {kHead + "text = ''\narray = 'in'\ncell = 99999999", "`in` has no cell 99999999"},
      {kHead + "text = ''\nrun = 'b'", "there is no [runs.b]"},
      {kHead + "text = ''\nchart = 'C'", "either `bars` or `curve`"},
      {kHead + "text = '{tiem}'", "x, step 1: the run has no value `tiem`"},
      {kHead + "text = '{9.time}'", "the run has 3 launches"},
      {kHead + "text = '{blocks / 0}'", "gives no number"},
      {kHead + "text = '{blocks'", "never closed"},
      {kHead + "text = ''\nlaunch = 4", "there is no launch 4"},
      {kHead + "text = ''\nview = 'grid'", "there is no view `grid`"},
      {kHead + "text = ''\nblock = 4096", "there is no block 4096"},
      {kHead + "text = ''\nblock = 77\nevent = 'exit'", "block 77 has no trace"},
      {kHead + "text = ''\nevent = 'shuffle'", "has no shuffle number 1"},
      {kHead + "text = ''\ncheck = ['global_store.each == 4']", "does not bear out `global_store.each == 4`"},
      {kHead + "text = ''\ncheck = ['blocks<4']", "with a space on each side"},
  };
  const auto recording = transpose();
  for (const auto& one : cases) {
    const auto read = [&] { check_lesson({parse_lesson(one.first, "x"), {{"a", recording}}}, "x"); };
    EXPECT_THAT(read, ThrowsMessage<LessonError>(HasSubstr(one.second))) << one.first;
  }
}

TEST(LessonFormat, ValuesComeFromTheRun) {
  const auto recording = transpose();
  Navigator navigator(*recording, false, built_in_views());
  go_to(navigator, {.launch = 2, .view = "block", .thread = 167, .event = "shared load"});
  EXPECT_EQ(lesson_value(navigator, "event.element").text, "tile[7][5]");
  EXPECT_EQ(lesson_value(navigator, "shared_load.cost").text, "4,194,304");
  EXPECT_EQ(lesson_value(navigator, "1.global_store.cost / global_store.cost").text, "8");
  for (const char* truth : {"1 < 2", "2 <= 2", "2 >= 2", "3 > 2", "2 == 2", "1 != 2", "kernel == 'tiled<0>'"})
    EXPECT_TRUE(holds(navigator, truth)) << truth;
  for (const char* lie : {"2 < 2", "3 <= 2", "1 >= 2", "2 > 2", "1 == 2", "2 != 2", "kernel == 'naive'"})
    EXPECT_FALSE(holds(navigator, lie)) << lie;

  Navigator other(*recording, false, built_in_views());
  go_to(other, place_at(navigator));
  EXPECT_EQ(other.event()->id, navigator.event()->id);
  EXPECT_EQ(other.selection().thread(), 167U);
}

TEST(LessonFormat, WritesWhatItReads) {
  for (const ListedLesson& listed : lessons_in(kLessons)) {
    const Lesson lesson = parse_lesson(read_file(listed.file), listed.name);
    EXPECT_TRUE(parse_lesson(lesson_text(lesson), listed.name) == lesson) << listed.name;
  }
}

TEST(LessonFormat, OneFileHoldsEveryRunAndSaysWhenItIsCutOff) {
  const TempFolder folder;
  const std::filesystem::path file = folder.path() / "all.wgl";
  const LessonBundle bundle = read_lesson(std::filesystem::path(kLessons) / "04-shared-copies.toml");
  write_lesson(bundle, file, folder.path());
  const LessonBundle copy = read_lesson(file);
  check_lesson(copy, "all.wgl");
  EXPECT_TRUE(copy.lesson.steps == bundle.lesson.steps);
  EXPECT_TRUE(copy.recordings.at("toy")->device()->simulated);
  std::filesystem::resize_file(file, std::filesystem::file_size(file) / 2);
  EXPECT_THAT([&] { std::ignore = read_lesson(file); }, ThrowsMessage<LessonError>(HasSubstr("all.wgl as a lesson")));
}

}  // namespace
}  // namespace wg
