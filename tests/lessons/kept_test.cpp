// Lessons and settings of each version of their formats lie in tests/kept. They never change.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "app/gui/shell/settings.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/lesson/lesson_text.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "viz/model/lessons/lesson_page.h"
#include "viz/views/lessons/lesson_check.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

std::filesystem::path kept(const char* kind, std::int64_t version, const char* extension) {
  return fmt::format("{}/tests/kept/{}-{}.{}", WG_SOURCE_DIR, kind, version, extension);
}

void add_keys_of_version_2(LessonRun& run, std::vector<LessonStep>& steps) {
  run.defines = {"N=4"};
  run.debug = true;
  run.form_kernel = "hasty";
  run.form_values = {{"out", "256"}};
  run.form_fills = {{"out", Fill::Index}};
  steps.push_back(
      {.run = "racy",
       .text = "As it was",
       .place = {.view = "arrays",
                 .thread = 40,
                 .event = "shared load",
                 .array = "s",
                 .phase = 0.25,
                 .all_warps = true,
                 .cell = 9,
                 .arrays = {"out", ArrayColoring::Warp, {{"s", ArrayShape::Image}}, {{"s", 16}}, true, 1, -2}}});
  steps.push_back({.run = "racy", .text = "The reader", .place = {.finding = "race", .finding_moment = 2}});
  steps.push_back({.run = "swept",
                   .text = "Against a trial",
                   .place = {.view = "compare", .against = 1, .against_shape = Dim3{16, 16, 1}}});
  steps.push_back(
      {.run = "swept",
       .text = "Elsewhere",
       .place = {.view = "occupancy", .calculator = std::array{96U, 40U, 2048U}, .calculator_gpu = "Tesla T4"}});
}

void add_keys_of_version_3(std::vector<LessonStep>& steps) {
  steps.push_back({.run = "racy",
                   .text = "{line.threads} threads are here",
                   .checks = {"line.threads == 256"},
                   .place = {.launch = 2,
                             .view = "map",
                             .block = 0,
                             .thread = 7,
                             .settings = {{"picture", "grid"},
                                          {"colour", "warp"},
                                          {"large", "out"},
                                          {"zoom", "1.5"},
                                          {"line", "14"},
                                          {"turn", "1"}}}});
  steps.push_back(
      {.run = "racy",
       .text = "By its code",
       .checks = {"line.threads == 256", "tile.unwritten == 0"},
       .place = {.launch = 2, .view = "map", .settings = {{"picture", "tiles"}, {"line", "__syncthreads"}}}});
}

TEST(KeptLessons, EachFormatVersionHasATextThatOpensWhole) {
  std::map<std::string, LessonRun> runs{
      {"swept", {.recording = "recording-2.wgr", .arguments = {"2048"}, .kernels = "naive", .needs_gpu = true}},
      {"racy", {.recording = "recording-3.wgr", .profile = "toy"}}};
  std::vector<LessonStep> steps{
      {.run = "swept",
       .text = "{block_threads} threads",
       .checks = {"block_threads == 256"},
       .place = {.view = "sizing", .shape = Dim3{16, 16, 1}}},
      {.run = "racy",
       .question = "What is read?",
       .text = "{event.value}",
       .checks = {"event.value == 248"},
       .place = {.launch = 2, .view = "block", .block = 0, .thread = 7, .event = "shared load"}},
      {.run = "racy", .text = "Half way", .place = {.view = "arrays", .at = 0.5, .array = "out"}, .plays = true},
      {.run = "racy",
       .text = "With a barrier",
       .place = {.launch = 2, .view = "compare", .against = 1, .requests = true}},
      {.run = "racy", .text = "Without", .place = {.finding = "race"}},
      {.run = "racy", .text = "Both", .chart = Chart{"Times", {{"hasty", "1.time"}, {"patient", "2.time"}}}}};
  for (std::int64_t version = 1; version <= kLessonVersion; ++version) {
    if (version == 2) add_keys_of_version_2(runs.at("racy"), steps);
    if (version == 3) add_keys_of_version_3(steps);
    if (version == 4)
      steps.push_back({.run = "racy",
                       .question = "How many?",
                       .answer = "{threads}",
                       .choices = {"1", "{threads}"},
                       .text = "All\nof them"});
    const LessonBundle bundle = read_lesson(kept("lesson", version, "toml"));
    check_lesson(bundle, "kept");
    EXPECT_TRUE((bundle.lesson == Lesson{"Each key", 2, runs, steps, version < 3 ? "" : "threads"})) << version;
    EXPECT_TRUE(parse_lesson(lesson_text(bundle.lesson), "written") == bundle.lesson) << version;
  }
}

TEST(KeptLessons, EachFormatVersionHasAnArchiveThatOpensWhole) {
  for (std::int64_t version = 1; version <= kLessonVersion; ++version) {
    const LessonBundle bundle = read_lesson(kept("lesson", version, "wgl"));
    check_lesson(bundle, "kept");
    EXPECT_EQ(bundle.lesson.title, "Is closer always cheaper?");
    ASSERT_EQ(bundle.lesson.steps.size(), 4U);
    EXPECT_EQ(bundle.lesson.steps.back().chart.value().curve, "set");
    const Recording& recording = *bundle.recordings.at("gpu");
    EXPECT_EQ(recording.end(), RunEnd{.outcome = Outcome::Exited});
    EXPECT_EQ(recording.device().value().name, "NVIDIA H200");
  }
}

TEST(KeptSettings, EachFormatVersionHasAFileThatIsReadWhole) {
  const Settings wanted{true, true, true, {"/course/week 2.wgl", "/course/scan.cu"}};
  const TempFolder folder;
  write_settings(wanted, folder.path() / "settings.json");
  const int current = nlohmann::json::parse(read_file(folder.path() / "settings.json")).at("version");
  ASSERT_GE(current, 1);
  for (int version = 1; version <= current; ++version)
    EXPECT_EQ(read_settings(kept("settings", version, "json")), wanted) << version;
}

}  // namespace
}  // namespace wg
