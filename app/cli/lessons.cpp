#include "app/cli/lessons.h"

#include <fmt/format.h>

#include "core/lesson/disk/lesson_file.h"
#include "core/system/files.h"
#include "viz/views/lessons/lesson_check.h"

namespace wg::app::cli {
namespace {

std::optional<std::filesystem::path> bundled_lesson(const std::string& word) {
  for (const ListedLesson& lesson : lessons_in(data_folder() / "lessons")) {
    if (word == lesson.name || word == std::to_string(lesson.number)) return lesson.file;
  }
  return std::nullopt;
}

}  // namespace

bool names_lesson(const std::filesystem::path& input) {
  std::error_code ignored;
  return is_lesson_file(input) || (!input.has_extension() && !is_regular_file(input, ignored) && bundled_lesson(input));
}

std::filesystem::path lesson_file(const std::string& word) {
  std::filesystem::path file = bundled_lesson(word).value_or(word);
  if (std::error_code ignored; !is_regular_file(file, ignored))
    throw LessonError(fmt::format("There is no lesson or file named {}. `warpglass lessons` lists them.", word));
  return file;
}

LessonBundle checked_lesson(const std::filesystem::path& file) {
  LessonBundle lesson = read_lesson(file);
  viz::check_lesson(lesson, file.filename().string());
  return lesson;
}

void list_lessons(std::ostream& out) {
  const std::vector<ListedLesson> lessons = lessons_in(data_folder() / "lessons");
  if (lessons.empty()) throw LessonError(fmt::format("There are no lessons in {}.", data_folder().string()));
  std::size_t width = 0;
  for (const ListedLesson& lesson : lessons) width = std::max(width, lesson.name.size());
  for (const ListedLesson& lesson : lessons) out << fmt::format("{:{}}  {}\n", lesson.name, width, lesson.title);
  if (!out.flush()) throw LessonError("Cannot write the list to stdout.");
}

void open_lesson(const Arguments& arguments) {
  const std::filesystem::path file = lesson_file(arguments.lesson);
  // A fault in the file is better told in the terminal, and needs no display.
  std::ignore = checked_lesson(file);
  SessionOptions options = arguments.session;
  options.inputs = {file};
  run_window(std::move(options), data_folder());
}

}  // namespace wg::app::cli
