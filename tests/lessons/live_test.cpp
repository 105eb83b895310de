// Presses Run live in every bundled lesson, on every GPU that the CPU engine simulates.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <thread>

#include "app/gui/teaching/lesson_rerun.h"
#include "app/session/local/local_engines.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/text/regex.h"
#include "tests/lessons/assets.h"
#include "viz/model/lessons/lesson_page.h"
#include "viz/views/view_list.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

/// Only these steps may fall back on the recording: a simulation has no times, and Run live makes no sweep.
bool needs_recording(const LessonStep& step) {
  std::string all = step.question + step.text;
  for (const auto& [label, value] : step.chart ? step.chart->bars : decltype(step.chart->bars){})
    all += "{" + value + "}";
  return step.place.shape || Regex(R"(\{[^}]*\btime\b)").is_in(all);
}

std::shared_ptr<const Recording> run_live(const LessonBundle& bundle, const std::string& run,
                                          const std::string& profile) {
  LessonRerun rerun(bundle, run, {.local = local_engines(), .engine = EngineChoice::Cpu, .gpu_profile = profile},
                    [](SessionOptions options) { return open_session(std::move(options)); });
  while (!rerun.update()->end()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return rerun.update();
}

std::vector<std::string> profiles() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(kLessons / "../profiles"))
    names.push_back(file.path().stem());
  std::ranges::sort(names);
  return names;
}

/// Whether the lesson's instructions are newer than the GPU.
bool is_too_new(const std::string& lesson, const std::string& profile) {
  if (lesson == "clusters") return profile == "t4" || profile == "a100" || profile == "rtx3060" || profile == "rtx4090";
  return lesson == "double-buffering" && profile == "t4";
}

class RunLive : public testing::TestWithParam<std::string> {};

TEST_P(RunLive, BearsOutEveryStepOfEveryLesson) {
  std::size_t live_steps = 0;
  for (const ListedLesson& listed : lessons_in(kLessons)) {
    if (is_too_new(listed.name, GetParam())) continue;
    const LessonBundle bundle = read_lesson(listed.file);
    for (const auto& [name, run] : bundle.lesson.runs) {
      // A run that names its own profile is the same on all.
      if (run.needs_gpu || (!run.profile.empty() && run.profile != GetParam())) continue;
      const std::shared_ptr<const Recording> recording = run_live(bundle, name, GetParam());
      EXPECT_EQ(recording->end()->outcome, bundle.recordings.at(name)->end()->outcome)
          << listed.name << ": " << recording->end()->message;
      for (std::size_t index = 0; index < bundle.lesson.steps.size(); ++index) {
        const LessonStep& step = bundle.lesson.steps[index];
        if (step.run != name) continue;
        SCOPED_TRACE(fmt::format("{}, step {}", listed.name, index + 1));
        try {
          Navigator navigator(*recording, false, built_in_views());
          EXPECT_THAT(open_page(navigator, step).failed_checks, testing::IsEmpty());
          ++live_steps;
        } catch (const LessonError& error) {
          EXPECT_TRUE(needs_recording(step)) << error.what();
        }
      }
    }
  }
  EXPECT_GT(live_steps, 50);
}

INSTANTIATE_TEST_SUITE_P(On, RunLive, testing::ValuesIn(profiles()), [](const auto& one) { return one.param; });

}  // namespace
}  // namespace wg
