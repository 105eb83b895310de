// Questions that take an answer, editing steps, links, and pictures without their panels.
#include "core/lesson/disk/lesson_file.h"
#include "core/lesson/link.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "tests/lessons/assets.h"
#include "tests/ui/driver.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Authoring : public testing::Test {
 protected:
  Authoring() {
    std::filesystem::current_path(folder.path());
    write_file("quiz.toml", fmt::format(R"(version = 4
title = 'Quiz'
runs.a.recording = '{}'
[[steps]]
question = 'How many sectors?'
answer = '{{global_store.each}}'
choices = ['1', '{{global_load.each}}', '{{global_store.each}}']
text = 'One each.'
[[steps]]
question = 'How many threads?'
answer = '{{threads}} threads'
text = 'Many.'
)",
                                        kRecording));
  }
  ~Authoring() override { std::filesystem::current_path("/"); }

  TempFolder folder;
};

TEST_F(Authoring, AQuestionTakesAChoiceOrATypedAnswer) {
  Driver driver({.inputs = {"quiz.toml"}}, 1366, 768);
  driver.look("quiz-choices");
  driver.press(ImGuiKey_2);
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("You said 4. The answer is 32"), HasSubstr("One each.")));
  driver.look("quiz-verdict");
  driver.press(ImGuiKey_PageUp);
  driver.click(driver.place_of("32", {0, 0, 640, 1080}).center());
  EXPECT_THAT(driver.screen(), HasSubstr("Right: 32"));
  driver.press(ImGuiKey_PageDown);
  driver.click("Your answer");
  driver.type("4194304");
  driver.press(ImGuiKey_Enter);
  EXPECT_THAT(driver.screen(), HasSubstr("Right: 4,194,304 threads"));
}

TEST(TypedAnswers, GoByTheirNumberOrTheirWords) {
  const auto is_right = [](const char* typed, const char* answer) { return is_answer(typed, {.answer = {{answer}}}); };
  for (const char* typed : {"1024", "1,024", " 1 024 Sectors", "1024.0"})
    EXPECT_TRUE(is_right(typed, "1,024 sectors")) << typed;
  for (const char* typed : {"102", "10,24", "1024 bytes", "sectors"})
    EXPECT_FALSE(is_right(typed, "1,024 sectors")) << typed;
  EXPECT_TRUE(is_right("0,5", "0.5"));
  EXPECT_TRUE(is_right("16x16", "16 × 16"));
  EXPECT_FALSE(is_right("16", "16 × 16"));
  EXPECT_TRUE(is_right("dram", "DRAM"));
}

TEST_F(Authoring, AStepIsEditedWithSeveralLinesAndKeepsItsPlace) {
  Driver driver({.inputs = {"quiz.toml"}}, 1366, 768);
  driver.press(ImGuiKey_F6);
  driver.click("Edit the open lesson");
  driver.click("Edit");
  for (int wait = 0; wait < 3; ++wait) driver.frame();
  driver.press(ImGuiKey_End);
  driver.press(ImGuiKey_Enter, 1, ImGuiMod_Ctrl);
  driver.type("In {blocks} blocks.");
  driver.look("step-edited");
  driver.click("Keep changes");
  driver.click("Save as one file");
  const Lesson before = read_lesson("quiz.toml").lesson;
  const Lesson after = read_lesson("quiz.wgl").lesson;
  ASSERT_EQ(after.steps.size(), 2);
  EXPECT_EQ(after.steps[1].text, "Many.\nIn {blocks} blocks.");
  EXPECT_TRUE(after.steps[1].place == before.steps[1].place);
  EXPECT_EQ(after.steps[1].answer, before.steps[1].answer);
  EXPECT_EQ(after.steps[0].choices, before.steps[0].choices);
}

TEST_F(Authoring, ThePictureAloneKeepsItsColouringAndSaysWhereItIsFrom) {
  Driver driver({.inputs = {kRecording}}, 1366, 768);
  driver.wait_read();
  driver.press(ImGuiKey_H);
  driver.press(ImGuiKey_F12);
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Colour: Block"), HasSubstr("Recording · H100"),
                                     Not(HasSubstr("__global__")), Not(HasSubstr("More"))));
  driver.look("alone");
  driver.press(ImGuiKey_F7);
  EXPECT_THAT(driver.screen(), Not(HasSubstr("Show panels")));
  driver.wait_for("Saved transpose-1.png");
  driver.click("Show panels");
  EXPECT_THAT(driver.screen(), HasSubstr("__global__"));
}

TEST_F(Authoring, APageIsExportedOnlyAfterItsContentsAreNamed) {
  Driver driver({.inputs = {kRecording}}, 1366, 768);
  driver.wait_read();
  driver.press(ImGuiKey_N);
  driver.choose_from_more("Export page…");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("source, output and data"), HasSubstr("transpose.cu")));
  driver.look("page-question");
  driver.click("Export it");
  driver.wait_for("Saved transpose.html");
  EXPECT_THAT(read_file("transpose.html"), HasSubstr("launch=2"));
}

TEST_F(Authoring, ALessonAndALiveRunAreExportedToo) {
  write_file("fill.cu", "__global__ void fill(int* data) { data[threadIdx.x] = 1; }\n");
  Driver driver({.inputs = {"fill.cu"}, .engine = EngineChoice::Cpu, .stdin_file = "/dev/null"}, 1366, 768);
  driver.wait_for("Stopped at launch 1");
  driver.choose_from_more("Export page…");
  driver.click("Export it");
  driver.wait_for("Saved fill.html");
  EXPECT_THAT(read_file("fill.html"), HasSubstr("1 launch on NVIDIA H100"));
  driver.workbench().open({{"quiz.toml"}});
  driver.press(ImGuiKey_F1);
  driver.frame();
  driver.click("Export page");
  driver.click("Export it");
  driver.wait_for("Saved quiz.html");
  EXPECT_THAT(read_file("quiz.html"), HasSubstr("<summary>How many sectors?"));
}

TEST(Links, LeadBackToTheirPlace) {
  const Place place{.launch = 3,
                    .view = "arrays",
                    .shape = Dim3{16, 4, 1},
                    .block = 1ULL << 40,
                    .event = "shared load",
                    .at = 0.1,
                    .array = "a&b=%#",
                    .requests = true,
                    .phase = 1,
                    .arrays = {.widths = {{"p.x", 7}}, .rows_scrolled = -2},
                    .settings = {{"line", "12"}, {"large", "true"}}};
  EXPECT_TRUE(place_of_link(link_to(place)) == place) << link_to(place);
  EXPECT_EQ(link_to({.launch = 2, .view = "map"}), "launch=2");
  EXPECT_TRUE(place_of_link("shape=64&").shape == (Dim3{64, 1, 1}));
  for (const char* bad : {"lunch=2", "launch=-1", "launch", "at=2", "%", "%zz=1", "launch=1&launch.x=%4", "shape=1,,2"})
    EXPECT_THROW(std::ignore = place_of_link(bad), LessonError) << bad;
}

}  // namespace
}  // namespace wg
