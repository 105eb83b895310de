// The player with nothing around it but files in memory and an OpenGL context.
#include "viz/player/player.h"

#include <gmock/gmock.h>
#include <imgui.h>

#include <fstream>
#include <iterator>

#include "app/gui/offscreen/offscreen.h"
#include "viz/player/frame_pacer.h"
#include "viz/player/reading_job.h"

namespace wg::viz {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string bytes_of(const std::string& file) {
  std::ifstream stream(WG_SOURCE_DIR "/" + file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

class PageShell final : public Shell {
 public:
  std::vector<StartCard> start_cards() override { return {{.title = "Transposing", .file = "course/one.toml"}}; }
  void keep(const DisplaySettings& settings) override { kept = settings; }

  DisplaySettings kept;
};

class Page : public testing::Test {
 protected:
  Page() {
    files.add("run.wgr", bytes_of("assets/recordings/transpose.wgr"));
    files.add("kept.wgl", bytes_of("tests/kept/lesson-2.wgl"));
    files.add("course/one.toml", bytes_of("assets/lessons/10-transpose.toml"));
    files.add("course/recordings/transpose.wgr", bytes_of("assets/lessons/recordings/transpose.wgr"));
    player.emplace(files, shell);
  }

  void tick(double seconds = 0) {
    offscreen_.prepare_frame(1);
    ImGui::GetIO().KeyRepeatDelay = 1000;
    player->tick(canvas_, seconds);
  }

  void open(const char* file) {
    player->open(file);
    do {
      tick();
    } while (player->run().job().needs_ticks());
  }

  void press(ImGuiKey key) {
    for (const bool is_down : {true, false}) {
      ImGui::GetIO().AddKeyEvent(key, is_down);
      tick();
    }
  }

  void click(const std::string& text) {
    const auto found = std::ranges::find(canvas_.drawn_texts(), text, &DrawnText::text);
    ASSERT_NE(found, canvas_.drawn_texts().end()) << text << " is not in: " << screen();
    const Point at = canvas_.to_window(found->bounds).center();
    ImGui::GetIO().AddMousePosEvent(at.x, at.y);
    for (const bool is_down : {true, false}) {
      ImGui::GetIO().AddMouseButtonEvent(0, is_down);
      tick();
    }
  }

  [[nodiscard]] std::string screen() const {
    std::string all;
    for (const DrawnText& drawn : canvas_.drawn_texts()) all += drawn.text + " ";
    return all;
  }

  [[nodiscard]] std::vector<Color> pixels() const { return offscreen_.read().pixels; }

  FilesInMemory files;
  PageShell shell;
  std::optional<Player> player;

 private:
  app::Offscreen offscreen_{960, 540};
  Canvas canvas_{WG_FONT_DIR};
};

TEST_F(Page, PlaysARecordingWithKeysAndClicks) {
  open("run.wgr");
  EXPECT_THAT(player->title(), HasSubstr("Map view | paused"));
  click("GPU");
  if (!player->run().navigator().playing()) click("Play");
  EXPECT_THAT(player->title(), AllOf(HasSubstr("transpose.cu | launch 1"), HasSubstr("playing | recording")));
  const std::vector<Color> at_start = pixels();
  tick(0.2);
  EXPECT_GT(player->run().navigator().time(), 0);
  EXPECT_NE(pixels(), at_start);

  press(ImGuiKey_Space);
  EXPECT_FALSE(player->animating());
  press(ImGuiKey_N);
  click("More");
  click("Warps");
  EXPECT_THAT(player->title(), AllOf(HasSubstr("launch 2"), HasSubstr("Warps view")));
  press(ImGuiKey_F1);
  EXPECT_THAT(screen(), HasSubstr("F3: Light theme"));
  click("F3: Light theme");
  EXPECT_EQ(shell.kept, DisplaySettings{.is_light = true});
}

TEST_F(Page, StartsAtItsCardsAndPlaysALessonBesideItsRecordings) {
  tick();
  EXPECT_EQ(player->title(), "start screen");
  click("Transposing");
  EXPECT_THAT(player->title(), HasSubstr("step 1 of 6"));
  press(ImGuiKey_PageDown);
  EXPECT_THAT(player->title(), HasSubstr("step 2 of 6 | question"));
  click("Answer ›");
  click("Explore");
  EXPECT_THAT(screen(), HasSubstr("32 sectors"));
  press(ImGuiKey_L);
  EXPECT_THAT(player->title(), testing::EndsWith("step 2 of 6"));
}

TEST_F(Page, PlaysALessonInOneFileAndGoesBackToItFromARecording) {
  open("kept.wgl");
  click("Next ›");
  const std::string step = player->title();
  EXPECT_THAT(step, HasSubstr("step 2 of"));
  open("run.wgr");
  EXPECT_THAT(player->title(), HasSubstr("transpose.cu"));
  press(ImGuiKey_L);
  EXPECT_EQ(player->title(), step);
}

TEST_F(Page, SaysWhatItsShellDoesNotOffer) {
  open("course/one.toml");
  press(ImGuiKey_R);
  EXPECT_THAT(screen(), AllOf(HasSubstr("A live run needs Warpglass's desktop"), Not(HasSubstr("trust its author"))));
  press(ImGuiKey_F6);
  EXPECT_THAT(screen(), HasSubstr("Making a lesson needs"));
  press(ImGuiKey_F7);
  EXPECT_THAT(screen(), HasSubstr("Saving the screen needs"));
  open("saxpy.cu");
  EXPECT_THAT(screen(), HasSubstr("saxpy.cu is no recording or lesson. Running a program needs"));
  open("run.wgr");
  press(ImGuiKey_O);
  EXPECT_THAT(screen(), HasSubstr("Choosing a file needs"));
  player->run().navigator().apply(action::Save{});
  tick();
  tick();
  EXPECT_THAT(screen(), HasSubstr("Saving needs"));
}

TEST_F(Page, NamesWhatIsWrongWithAFile) {
  files.add("empty.wgl", "");
  files.add("cut.wgl", files.read("kept.wgl").substr(0, 5000));
  files.add("alone.toml", files.read("course/one.toml"));
  files.add("text.wgr", "Not a recording at all.");
  for (const auto& [file, problem] : {std::pair{"gone.wgr", "Cannot read gone.wgr: No such file"},
                                      {"gone.wgl", "Cannot read gone.wgl as a lesson: No such file"},
                                      {"empty.wgl", "empty.wgl as a lesson: Not a zip archive"},
                                      {"cut.wgl", "Cannot read cut.wgl as a lesson"},
                                      {"alone.toml", "needs the recording recordings/transpose.wgr"},
                                      {"text.wgr", "text.wgr is not a Warpglass recording"}}) {
    open(file);
    EXPECT_THAT(screen(), HasSubstr(problem));
  }
}

TEST_F(Page, ReadsALongRecordingASliceAtATimeAndCanBeCancelled) {
  open("run.wgr");
  const std::size_t launches = player->run().recording().launches().size();
  const auto read_slowly = [&] {
    player->set_run(player->make_run(std::make_unique<ReadingJob>(files, "run.wgr", 1)));
  };
  read_slowly();
  tick();
  EXPECT_TRUE(player->animating());
  EXPECT_THAT(player->run().recording().progress().fraction, AllOf(testing::Gt(0), testing::Lt(1)));
  while (player->run().job().needs_ticks()) player->run().take_events();
  EXPECT_EQ(player->run().recording().launches().size(), launches);
  EXPECT_EQ(player->run().recording().end()->outcome, Outcome::Exited);
  EXPECT_EQ(player->run().recording().progress().text, "");

  read_slowly();
  tick();
  click("Cancel");
  EXPECT_EQ(player->run().recording().end()->outcome, Outcome::Cancelled);
  EXPECT_FALSE(player->animating());
}

TEST_F(Page, FollowsALiveRunOfALessonAndCancelsItForANewerLesson) {
  struct Endless final : LessonJob {
    std::shared_ptr<const Recording> update() override { return recording; }
    std::shared_ptr<Recording> recording;
  };
  const auto live = std::make_shared<Recording>();
  live->apply(Progress{.text = "Compiling"});
  const auto run_lesson = [&live](const LessonBundle&, const std::string&) {
    auto job = std::make_unique<Endless>();
    job->recording = live;
    return job;
  };
  player.emplace(files, shell, PlayerSetup{.jobs = {.run_lesson = run_lesson}});
  player->open_lesson("course/one.toml", true);
  press(ImGuiKey_R);
  EXPECT_THAT(screen(), AllOf(HasSubstr("Compiling…"), HasSubstr("Cancel run")));
  EXPECT_EQ(live.use_count(), 2);
  open("kept.wgl");
  EXPECT_EQ(live.use_count(), 1);
}

TEST_F(Page, IsNotDrawnWhileNothingChanges) {
  FramePacer pacer;
  const auto frames_until_idle = [&] {
    int frames = 0;
    for (; frames < 20 && pacer.take_frame(player->animating()); ++frames) tick(0.01);
    return frames;
  };
  open("run.wgr");
  press(ImGuiKey_Space);
  EXPECT_EQ(frames_until_idle(), 20);
  press(ImGuiKey_Space);
  pacer.wake();
  EXPECT_EQ(frames_until_idle(), 3);
  EXPECT_EQ(frames_until_idle(), 0);
}

}  // namespace
}  // namespace wg::viz
