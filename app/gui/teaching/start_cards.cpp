#include "app/gui/teaching/start_cards.h"

#include <fmt/format.h>

#include "core/file/extension.h"
#include "core/lesson/lesson_file.h"
#include "core/system/files.h"
#include "viz/views/lessons/lesson_player.h"

namespace wg::app {
namespace {

namespace fs = std::filesystem;

/// A larger file would stall the frame that loads it.
constexpr std::uintmax_t kMostPicturedBytes = 4 << 20;

/// A lesson of the one step that stands for the file.
LessonBundle cover_of(const fs::path& file) {
  if (!is_lesson_file(file)) return {{.runs = {{"", {}}}, .steps = {{}}}, {{"", load_recording(file)}}};
  LessonBundle bundle = read_lesson(file);
  bundle.lesson.steps = {bundle.lesson.steps[bundle.lesson.cover - 1]};
  return bundle;
}

viz::StartCard::Picture picture_of(const fs::path& file) {
  try {
    if (fs::file_size(file) > kMostPicturedBytes) return {};
    if (!is_lesson_file(file) && lower_extension(file) != ".wgr") return viz::code_picture(read_file(file));
    const auto player = std::make_shared<viz::LessonPlayer>(cover_of(file), std::vector<Device>{});
    player->show(0, false);
    return [player](viz::Canvas& canvas, viz::Rect area) { player->draw_picture(canvas, area); };
  } catch (const std::runtime_error&) {
    return {};  // Opening it says what is wrong.
  }
}

}  // namespace

StartCards::StartCards(const fs::path& data_folder, std::span<const fs::path> recent) {
  for (const ListedLesson& lesson : lessons_in(data_folder / "lessons"))
    cards_.push_back(
        {viz::StartCard::Shelf::Lessons, fmt::format("{}. {}", cards_.size() + 1, lesson.title), lesson.file});
  std::error_code ignored;
  std::set<fs::path> examples;
  for (const fs::directory_entry& entry : fs::directory_iterator(data_folder / "examples", ignored)) {
    if (entry.path().extension() == ".cu") examples.insert(entry.path());
  }
  for (const fs::path& file : examples)
    cards_.push_back({viz::StartCard::Shelf::Examples, file.filename().string(), file});
  for (const fs::path& file : recent) {
    if (fs::is_regular_file(file, ignored))
      cards_.push_back({viz::StartCard::Shelf::Recent, file.filename().string(), file});
  }
}

viz::StartChoice StartCards::draw(viz::Canvas& canvas, bool interactive) {
  if (is_loading()) {
    cards_[loaded_].picture = picture_of(cards_[loaded_].file);
    ++loaded_;
  }
  return viz::draw_start_screen(canvas, cards_, selected_, interactive);
}

}  // namespace wg::app
