#include "viz/views/lessons/lesson_check.h"

#include <fmt/format.h>

#include <string>

#include "viz/model/lessons/lesson_page.h"
#include "viz/views/lessons/lesson_look.h"
#include "viz/views/viewer.h"

namespace wg::viz {

void check_lesson(const LessonBundle& bundle, std::string_view name, const ViewList& views) {
  std::string problems;
  for (std::size_t index = 0; index < bundle.lesson.steps.size(); ++index) {
    const LessonStep& step = bundle.lesson.steps[index];
    const auto note = [&](std::string_view problem) {
      problems += fmt::format("{}{}, step {}: {}.", problems.empty() ? "" : "\n", name, index + 1, problem);
    };
    try {
      Viewer viewer(*bundle.recordings.at(step.run), false, views);
      const LessonPage page = open_page(viewer.navigator(), step);
      take_look(viewer, step.place);
      for (const std::string& check : page.failed_checks)
        note(fmt::format("the recording does not bear out `{}`", check));
    } catch (const LessonError& error) {
      note(error.what());
    }
  }
  if (!problems.empty()) throw LessonError(problems);
}

}  // namespace wg::viz
