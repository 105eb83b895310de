#include "app/exercises/exercise_work.h"

#include "core/file/json_text.h"
#include "core/file/output_file.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/system/files.h"

namespace wg::app {
namespace {

constexpr const char* kProgressFile = "progress.json";

}  // namespace

std::filesystem::path exercise_work_folder() { return state_folder("exercises"); }

// Courses may well give two exercises one file name, so the title tells them apart.
ExerciseWork::ExerciseWork(const Exercise& exercise, const std::filesystem::path& folder)
    : file_(folder / (exercise.name + "--" + file_stem_of(exercise.title)) / (file_stem_of(exercise.name) + ".cu")) {}

ExerciseProgress ExerciseWork::progress() const {
  try {
    const nlohmann::json stored = parse_json(read_file(file_.parent_path() / kProgressFile));
    return {stored.at("hints"), stored.at("passed")};
  } catch (const std::exception&) {
    return {};
  }
}

void ExerciseWork::keep(ExerciseProgress progress) const {
  create_directories(file_.parent_path());
  save_file(file_.parent_path() / kProgressFile,
            nlohmann::json{{"hints", progress.hints_seen}, {"passed", progress.has_passed}}.dump() + '\n');
}

bool begin_work(const Exercise& exercise, const std::filesystem::path& file) {
  if (std::error_code ignored; is_regular_file(file, ignored)) return false;
  save_file(file, starting_file(exercise));
  return true;
}

}  // namespace wg::app
