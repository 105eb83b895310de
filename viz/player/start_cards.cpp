#include "viz/player/start_cards.h"

#include "core/format/extension.h"
#include "core/lesson/lesson_reader.h"
#include "viz/views/lessons/lesson_player.h"

namespace wg::viz {
namespace {

namespace fs = std::filesystem;

/// A larger file would stall the frame that loads it.
constexpr std::uintmax_t kMostPicturedBytes = 4 << 20;

/// A lesson of the one step that stands for the file.
LessonBundle cover_of(const FileSource& files, const fs::path& file) {
  if (!is_lesson_file(file)) return {{.runs = {{"", {}}}, .steps = {{}}}, {{"", load_recording(files, file)}}};
  LessonBundle bundle = read_lesson(files, file);
  bundle.lesson.steps = {bundle.lesson.steps[bundle.lesson.cover - 1]};
  return bundle;
}

StartCard::Picture picture_of(const FileSource& files, const fs::path& file) {
  try {
    if (files.size_of(file) > kMostPicturedBytes) return {};
    if (!is_lesson_file(file) && lower_extension(file) != ".wgr") return code_picture(files.read(file));
    const auto player = std::make_shared<LessonPlayer>(cover_of(files, file), std::vector<Device>{});
    player->show(0, false);
    return [player](Canvas& canvas, Rect area) { player->draw_picture(canvas, area); };
  } catch (const std::runtime_error&) {
    return {};  // Opening it says what is wrong.
  }
}

}  // namespace

StartChoice StartCards::draw(Canvas& canvas, bool interactive) {
  if (is_loading()) {
    StartCard& card = cards_[loaded_++];
    if (!card.picture) card.picture = picture_of(*files_, card.file);
  }
  return draw_start_screen(canvas, cards_, selected_, interactive);
}

}  // namespace wg::viz
