// The commands `lessons` and `lesson`. Each throws std::runtime_error.
#pragma once

#include <ostream>

#include "app/cli/arguments.h"

namespace wg::app::cli {

/// Whether an INPUT is a lesson: its file, or a bundled one's name that no file has.
[[nodiscard]] bool names_lesson(const std::filesystem::path& input);
/// Of a bundled lesson by its name or number; else the word is a file.
[[nodiscard]] std::filesystem::path lesson_file(const std::string& word);
/// One that can be played.
[[nodiscard]] LessonBundle checked_lesson(const std::filesystem::path& file);

void list_lessons(std::ostream& out);
void open_lesson(const Arguments& arguments);

}  // namespace wg::app::cli
