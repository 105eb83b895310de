#include "app/gui/shell/card_list.h"

#include <fmt/format.h>

#include <set>

#include "app/exercises/exercise_work.h"
#include "core/lesson/disk/lesson_file.h"

namespace wg::app {

namespace fs = std::filesystem;

std::vector<viz::StartCard> list_cards(const fs::path& data_folder, std::span<const fs::path> recent,
                                       const fs::path& work_folder) {
  using Shelf = viz::StartCard::Shelf;
  std::vector<viz::StartCard> cards;
  for (const ListedLesson& lesson : lessons_in(data_folder / "lessons"))
    cards.push_back({Shelf::Lessons, fmt::format("{}. {}", lesson.number, lesson.title), lesson.file});
  std::error_code ignored;
  std::set<fs::path> examples;
  for (const fs::directory_entry& entry : fs::directory_iterator(data_folder / "examples", ignored)) {
    if (entry.path().extension() == ".cu") examples.insert(entry.path());
  }
  for (const fs::path& file : examples) cards.push_back({Shelf::Examples, file.filename().string(), file});
  for (const fs::path& file : recent) {
    if (fs::is_regular_file(file, ignored)) cards.push_back({Shelf::Recent, file.filename().string(), file});
  }
  std::size_t number = 0;
  for (const Exercise& exercise : exercises_in(data_folder / "exercises")) {
    cards.push_back({Shelf::Exercises, fmt::format("{}. {}", ++number, exercise.title), exercise.file,
                     ExerciseWork(exercise, work_folder).progress().has_passed, viz::code_picture(exercise.start)});
  }
  return cards;
}

}  // namespace wg::app
