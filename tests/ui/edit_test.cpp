// Edits real programs on the CPU engine, in the real frame code.
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "tests/ui/driver.h"

namespace wg {
namespace {

using namespace app;
using namespace build;
using namespace viz;

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kKernels = R"(#include "../sizes.h"

template <class T> __global__ void gather(T* out, const T* in, T factor, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = factor * in[i / STRIDE * STRIDE];
}

__global__ void clear(int* data) { data[threadIdx.x] = 0; }
)";

class Editor : public testing::Test {
 protected:
  Editor() {
    fs::create_directory(source.parent_path());
    write_file(source, kKernels);
    write_file(header, "#define STRIDE 1\r\n");
  }

  [[nodiscard]] SessionOptions options() const {
    return {.inputs = {source},
            .build = {.cache_folder = folder.path() / "cache"},
            .engine = EngineChoice::Cpu,
            .stdin_file = "/dev/null"};
  }

  static void save_as_vim_does(const fs::path& file, const std::string& bytes) {
    write_file(file.string() + ".new", bytes);
    fs::rename(file.string() + ".new", file);
  }

  /// Types at the end of the kernel's first line.
  static void type_in_editor(Driver& driver, const std::string& text) {
    driver.press(ImGuiKey_E);
    driver.frame();
    driver.press(ImGuiKey_End);
    driver.type(text);
    driver.frame();
  }

  static void set_field(Driver& driver, const std::string& label, const std::string& old, const std::string& value) {
    const Rect row = driver.place_of(label, {0, 0, 200, 1080});
    driver.click(driver.place_of(old, {0, row.y - 10, 600, 60}).center());
    driver.type(value);
    driver.press(ImGuiKey_Enter);
  }

  /// STRIDE has just been changed from 1, and differs.
  static void expect_the_first_value_to_stay_the_standard(Driver& driver) {
    driver.press(ImGuiKey_D);
    EXPECT_THAT(driver.screen(), HasSubstr("The new code is wrong"));
    driver.click(driver.place_of("Sweep", {0, 0, 600, 900}).center());
    EXPECT_TRUE(driver.workbench().navigator().control().holds_trials());
    driver.wait_for("Swept STRIDE");
    const auto& trials = driver.workbench().navigator().recording().trials();
    EXPECT_GE(trials.size(), 2);
    for (const auto& [number, trial] : trials)
      EXPECT_EQ(trial.verdict->result, trial.begin.trial->value == 1 ? Result::Same : Result::Differs);
    EXPECT_FALSE(driver.workbench().navigator().control().holds_trials());
    driver.press(ImGuiKey_G);
  }

  TempFolder folder;
  fs::path source = folder.path() / "src/gather.cu";
  fs::path header = folder.path() / "sizes.h";
};

TEST_F(Editor, AFailedBuildKeepsThePictureAndTheFileChangesOnlyWhenSaved) {
  for (const auto& [width, height] : kSizes) {
    write_file(source, kKernels);
    Driver driver(options(), width, height);
    driver.wait_for("Stopped at launch 1");
    driver.press(ImGuiKey_G);
    type_in_editor(driver, " n /= two;");
    driver.press(ImGuiKey_Enter, 1, ImGuiMod_Ctrl);
    driver.wait_for("showing the last good run");
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("gather.cu:3: identifier \"two\" is undefined"),
                                       HasSubstr("Stopped at launch 1"), HasSubstr("256 blocks")));
    driver.look("edit-error", false);

    driver.press(ImGuiKey_Backspace, 4);
    driver.type("2; if (in[threadIdx.x * 8] < 0) return;");
    driver.press(ImGuiKey_Enter, 1, ImGuiMod_Ctrl);
    driver.show_details("Launches");
    driver.wait_for("load sectors");
    EXPECT_THAT(driver.screen(), Not(HasSubstr("undefined")));
    driver.look("edit-run", false);
    EXPECT_EQ(read_file(source), kKernels);

    driver.press(ImGuiKey_Escape);
    driver.hide_details();
    driver.click("Save edits");
    EXPECT_THAT(read_file(source), HasSubstr("int n) { n /= 2; if (in[threadIdx.x * 8] < 0) return;\n"));
  }
}

TEST_F(Editor, WhatWasStoppedHasNotRun) {
  struct Built : ScriptedSession {
    using ScriptedSession::ScriptedSession;
    [[nodiscard]] BuildFacts build_facts() const override { return facts; }
    BuildFacts facts;
  };
  Script script;
  Built session(script);
  session.facts.paths = {source};
  Recording shown;
  shown.apply(Sources{.files = {{.name = "gather.cu", .text = kKernels}}});
  ProgramEditor editing(options(), [] {});
  editing.follow(session, shown);
  const auto runs_after = [&](const Edit& edit) {
    editing.apply(edit);
    const bool runs = editing.take_run_request();
    editing.apply(edit::Stop{});
    editing.update(shown, 0);
    return runs;
  };
  editing.update(shown, 0);
  EXPECT_TRUE(editing.state().is_current);
  EXPECT_TRUE(runs_after(edit::SetField{"n", "8"}));
  EXPECT_FALSE(editing.state().is_current);

  editing.apply(edit::Type{0, std::string(kKernels) + "// more\n"});
  EXPECT_TRUE(runs_after(edit::Run{}));
  EXPECT_TRUE(runs_after(edit::Save{}));
}

TEST_F(Editor, UnsavedEditsOutliveAChangeOnDiskAndAreAskedAboutBeforeLeaving) {
  Driver driver(options(), 1280, 720);
  driver.wait_for("Stopped at launch 1");
  type_in_editor(driver, " // mine");
  save_as_vim_does(source, std::string(kKernels) + "// theirs\n");
  driver.wait_for("gather.cu changed on disk");
  driver.look("edit-conflict", false);
  driver.press(ImGuiKey_S, 1, ImGuiMod_Ctrl);
  EXPECT_THAT(read_file(source), HasSubstr("// theirs"));
  driver.click("Keep my edits");

  driver.workbench().open({{folder.path() / "other.cu"}});
  driver.frame();
  driver.look("edit-unsaved", false);
  driver.click("Go back");
  EXPECT_THAT(driver.screen(), HasSubstr("gather.cu edited, not saved"));
  driver.workbench().close();
  driver.frame();
  EXPECT_FALSE(driver.workbench().is_closed());
  driver.click("Save them");
  EXPECT_TRUE(driver.workbench().is_closed());
  EXPECT_THAT(read_file(source), AllOf(HasSubstr("// mine"), Not(HasSubstr("// theirs"))));
}

TEST_F(Editor, TheLaunchFormAndAHeadersConstantRunFromPrivateCopies) {
  for (const auto& [width, height] : kSizes) {
    write_file(header, "#define STRIDE 1\r\n");
    Driver driver(options(), width, height);
    driver.wait_for("Stopped at launch 1");
    driver.click("Launch");
    driver.look("edit-form");
    set_field(driver, "n", "65536", "1024");
    driver.wait_for("<<<4, 256>>>");
    set_field(driver, "T", "float", "double");
    driver.wait_for("gather<double><<<");

    driver.click("Constants");
    driver.click(driver.place_of("+", {0, 0, 600, 900}).center());
    driver.wait_for("STRIDE = 2: differs");
    driver.look("edit-differs");
    if (width == kSizes[0].first) expect_the_first_value_to_stay_the_standard(driver);
    EXPECT_EQ(read_file(header), "#define STRIDE 1\r\n");
    driver.click("Save edits");
    EXPECT_EQ(read_file(header), "#define STRIDE 2\r\n");

    driver.click("Launch");
    driver.click(driver.place_of("›", {0, 0, 600, 900}).center());
    driver.wait_for("clear<<<");
  }
}

TEST_F(Editor, SavingAHeaderReturnsToTheSamePlaceAndAConstantIsJudgedAndSwept) {
  std::string program = read_file(WG_SOURCE_DIR "/assets/examples/transpose.cu");
  write_file(source, program.replace(program.find("#define TILE 32"), 15, "#include \"../sizes.h\""));
  fs::copy_file(WG_SOURCE_DIR "/assets/examples/check.h", source.parent_path() / "check.h");
  write_file(header, "#define TILE 32\n");
  Driver driver(options(), 1920, 1080);
  driver.wait_for("Stopped at launch 1");
  driver.study_costs();
  driver.press(ImGuiKey_N);
  driver.wait_for("Stopped at launch 2");
  driver.press(ImGuiKey_B);
  driver.press(ImGuiKey_RightBracket);
  driver.press(ImGuiKey_DownArrow, 5);
  driver.wait_for("event 1 of 6");
  driver.press(ImGuiKey_RightArrow, 3);
  driver.frame(10);
  const std::string place = ">>> ›  block (9, 8)  ›  warp 5  ›  lane 7";
  EXPECT_THAT(driver.screen(),
              AllOf(HasSubstr("2: tiled<0><<<"), HasSubstr(place), HasSubstr("32 wavefronts 1 would do")));

  save_as_vim_does(header, "#define TILE 16\n");
  driver.wait_for("8 wavefronts 1 would do");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("2: tiled<0><<<"), HasSubstr(place), HasSubstr("event 4 of 6"),
                                     HasSubstr("Stopped at launch 2")));

  driver.press(ImGuiKey_D);
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("before the edit"), HasSubstr("262,144")));
  driver.look("edit-compare", false);
  driver.press(ImGuiKey_B);

  driver.click("Constants");
  set_field(driver, "TILE", "16", "8");
  driver.wait_for("TILE = 8: same");
  EXPECT_THAT(driver.screen(), HasSubstr("Judged by what the launch wrote"));
  driver.look("edit-same");
  driver.click(driver.place_of("Sweep", {0, driver.place_of("TILE").y - 10, 600, 60}).center());
  driver.wait_for("Swept TILE 4 same, 0 differing, 0 failed");
  driver.look("edit-sweep");
  EXPECT_EQ(read_file(header), "#define TILE 16\n");
}

}  // namespace
}  // namespace wg
