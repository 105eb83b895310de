#include "app/gui/teaching/lesson_draft.h"

#include <fmt/format.h>

#include "app/gui/shell/saving.h"
#include "core/explain/wording.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/system/temp_folder.h"
#include "core/trace/retell.h"
#include "viz/model/lessons/lesson_page.h"
#include "viz/model/lessons/lesson_place.h"
#include "viz/views/lessons/lesson_check.h"

namespace wg::app {

LessonBundle LessonDraft::bundle() const {
  LessonBundle used = bundle_;
  const auto is_unused = [&](const auto& entry) {
    return std::ranges::count(used.lesson.steps, entry.first, &LessonStep::run) == 0;
  };
  if (used.lesson.cover > used.lesson.steps.size()) used.lesson.cover = 1;
  std::erase_if(used.lesson.runs, is_unused);
  std::erase_if(used.recordings, is_unused);
  return used;
}

void LessonDraft::add(LessonStep step, const viz::Navigator& navigator, const LessonRun& run,
                      std::optional<std::size_t> index) {
  const auto copy = std::make_shared<Recording>();
  for (Event& event : events_of(navigator.recording())) copy->apply(std::move(event));
  viz::Navigator replay(*copy, false, navigator.views());
  viz::go_to(replay, step.place);
  if (replay.selection().trial != navigator.selection().trial) throw LessonError(viz::kOnlyNewestTrial);
  LessonBundle grown = bundle();
  grown.lesson.runs[step.run] = run;
  grown.recordings[step.run] = copy;
  (index ? grown.lesson.steps.at(*index) : grown.lesson.steps.emplace_back()) = std::move(step);
  if (grown.lesson.runs.size() > kMostLessonRuns) throw LessonError("The lesson has no room for another run.");
  viz::check_lesson(grown, "Your lesson");
  bundle_ = std::move(grown);
  is_changed_ = true;
}

void LessonDraft::reword(std::size_t index, LessonStep step) {
  LessonBundle changed = bundle();
  changed.lesson.steps.at(index) = std::move(step);
  viz::check_lesson(changed, "Your lesson");
  bundle_ = std::move(changed);
}

void LessonDraft::adopt(const LessonBundle& lesson) {
  bundle_ = {{.title = lesson.lesson.title, .cover = lesson.lesson.cover, .steps = lesson.lesson.steps}, {}};
  // This window names its runs as the one that made the lesson did.
  const auto renamed = [](const std::string& name) { return "kept-" + name; };
  for (LessonStep& step : bundle_.lesson.steps) step.run = renamed(step.run);
  for (const auto& [name, run] : lesson.lesson.runs) {
    bundle_.lesson.runs.emplace(renamed(name), run);
    bundle_.recordings.emplace(renamed(name), lesson.recordings.at(name));
  }
}

void LessonDraft::note_changed() {
  is_changed_ = true;
  try {
    is_unsaved() ? recovery_.keep(bundle()) : recovery_.forget();
  } catch (const std::runtime_error& error) {
    throw LessonError(std::string("Your lesson has no recovery copy. ") + error.what());
  }
}

std::optional<viz::Question> LessonDraft::offer() const {
  const Lesson* left = recovery_.offer();
  if (left == nullptr) return std::nullopt;
  return viz::Question{.title = "Restore your lesson?",
                       .text = fmt::format("“{}”, with {}, was not saved when Warpglass last ended.", left->title,
                                           counted(left->steps.size(), "step")),
                       .yes = "Restore it",
                       .no = "Discard it",
                       .back = "Not now"};
}

void LessonDraft::settle_offer(viz::Answer answer) {
  if (answer == viz::Answer::Back) recovery_.postpone();
  if (answer == viz::Answer::No) recovery_.discard();
  if (answer != viz::Answer::Yes) return;
  adopt(recovery_.restore());
  is_changed_ = true;
}

std::filesystem::path LessonDraft::save(const std::filesystem::path& folder) {
  std::error_code missing;
  const bool is_same = !saved_as_.empty() && saved_title_ == bundle_.lesson.title &&
                       std::filesystem::last_write_time(saved_as_, missing) == saved_at_;
  const std::filesystem::path file =
      is_same ? saved_as_ : unused_name((folder / file_stem_of(bundle_.lesson.title)).string(), "wgl");
  const TempFolder scratch;
  write_lesson(bundle(), file, scratch.path());
  saved_at_ = std::filesystem::last_write_time(file);
  saved_title_ = bundle_.lesson.title;
  is_changed_ = false;
  recovery_.forget();
  return saved_as_ = file;
}

}  // namespace wg::app
