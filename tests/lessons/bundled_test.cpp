// Plays every step of every bundled lesson in the window's own frame code.
#include <fmt/format.h>

#include "app/cli/commands.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/system/files.h"
#include "core/text/regex.h"
#include "tests/lessons/assets.h"
#include "tests/ui/driver.h"
#include "viz/views/lessons/lesson_check.h"
#include "viz/views/view_list.h"

namespace wg {

using namespace app;
using namespace viz;

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest's name.
void PrintTo(const ListedLesson& lesson, std::ostream* out) { *out << lesson.name; }

namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

std::string letters_of(const RichText& text) {
  std::string all;
  for (const Phrase& phrase : text) all += phrase.text;
  return without_spaces(all);
}

class BundledLesson : public testing::TestWithParam<ListedLesson> {};

TEST_P(BundledLesson, PlaysEveryStepAndItsRecordingBearsItOut) {
  const LessonBundle bundle = read_lesson(GetParam().file);
  check_lesson(bundle, GetParam().name);
  Driver driver({.inputs = {GetParam().file}}, 1280, 720);
  for (std::size_t index = 0; index < bundle.lesson.steps.size(); ++index) {
    const LessonStep& step = bundle.lesson.steps[index];
    const std::string name = fmt::format("{}-{}", GetParam().file.stem().string(), index + 1);
    SCOPED_TRACE(name);
    const Recording& recording = *bundle.recordings.at(step.run);
    Navigator navigator(recording, false, built_in_views());
    const LessonPage page = open_page(navigator, step);
    EXPECT_THAT(step.checks, Not(testing::IsEmpty())) << "each step says what it takes for true";
    if (!step.question.empty()) {
      driver.look(name + "-ask");
      EXPECT_THAT(without_spaces(driver.screen()), HasSubstr(letters_of(page.question)));
      EXPECT_THAT(without_spaces(driver.screen()), Not(HasSubstr(letters_of(page.text))));
      EXPECT_THAT(driver.screen(), Not(HasSubstr("Global loads")));
      driver.press(ImGuiKey_PageDown);
    }
    // Long instructions are cut at the edge of their pane.
    driver.look(name + "-show", step.place.view != "code");
    EXPECT_THAT(without_spaces(driver.screen()), HasSubstr(letters_of(page.text)));
    EXPECT_EQ(driver.screen().find("Simulated") != std::string::npos, recording.device()->simulated);
    driver.press(ImGuiKey_PageDown);
  }
}

TEST_P(BundledLesson, TypesNoNumberAndWasRecordedFromTodaysProgram) {
  const LessonBundle bundle = read_lesson(GetParam().file);
  const Regex not_typed(R"(\{[^}]*\}|`[^`]*`|\bL[12]\b)");
  for (const LessonStep& step : bundle.lesson.steps) {
    const std::string typed = not_typed.replace_all(step.question + step.text, "");
    EXPECT_EQ(typed.find_first_of("0123456789"), std::string::npos) << typed;
  }
  for (const auto& [name, recording] : bundle.recordings) {
    const LessonRun& run = bundle.lesson.runs.at(name);
    EXPECT_EQ(recording->info().engine, run.profile.empty() ? "gpu" : "cpu");
    for (const SourceFile& file : recording->files()) {
      const fs::path own = kLessons / "programs" / file.name;
      EXPECT_EQ(file.text, read_file(fs::exists(own) ? own : kLessons / "../examples" / file.name))
          << "./run record-lessons remakes " << run.recording;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, BundledLesson, testing::ValuesIn(lessons_in(kLessons)),
                         [](const auto& one) { return Regex("-").replace_all(one.param.name, "_"); });

TEST(BundledLessons, AreSmall) {
  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(kLessons.parent_path()))
    bytes += entry.path().extension() == ".wgr" ? entry.file_size() : 0;
  EXPECT_GT(bytes, 0U);
  EXPECT_LT(bytes, 10U << 20);
}

TEST(BundledLessons, KeepTheirNumbersAndAreListedInTheOrderToTakeThem) {
  std::string list;
  for (const ListedLesson& lesson : lessons_in(kLessons)) list += fmt::format("{} {}, ", lesson.number, lesson.name);
  EXPECT_EQ(
      list,
      "1 threads, 15 indexing, 16 grid-stride, 20 two-memories, 2 global-memory, 19 simulation, 3 private-memory, "
      "4 shared-copies, 5 placement, 6 latency, 23 latency-hiding, 7 scratchpad, 8 barriers, 9 coalescing, 10 "
      "transpose, "
      "17 stencil, 11 matmul, 22 roofline, 24 tensor-cores, 25 swizzling, 26 double-buffering, 12 reduction, 18 scan, "
      "13 histogram, 27 clusters, 14 block-size, 28 spills, 21 streams, ");

  const TempFolder folder;
  write_file(folder.path() / "1-lost.toml",
             "version = 3\ntitle = 'T'\nafter = 'none'\nruns.a.recording = 'a.wgr'\n[[steps]]\ntext = ''");
  EXPECT_THAT([&] { std::ignore = lessons_in(folder.path()); },
              testing::ThrowsMessage<LessonError>(HasSubstr("1-lost.toml is to come after `none`")));
}

TEST(BundledLessons, AreListedOneALineWithTheNameFirst) {
  std::ostringstream out;
  std::ostringstream err;
  EXPECT_EQ(cli::run_command_line({"lessons"}, out, err), cli::ExitStatus::Fine);
  EXPECT_EQ(std::ranges::count(out.str(), '\n'), 28);
  EXPECT_THAT(out.str(), testing::StartsWith("threads "));
  EXPECT_THAT(out.str(), testing::ContainsRegex("\ncoalescing +Coalescing\n"));
  EXPECT_EQ(cli::run_command_line({"lesson", "juggling"}, out, err), cli::ExitStatus::CouldNotRun);
  EXPECT_THAT(err.str(), HasSubstr("no lesson or file named juggling"));
}

}  // namespace
}  // namespace wg
