#include "app/gui/teaching/draft_recovery.h"

#include <utility>

#include "app/gui/shell/saving.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/lesson/lesson_text.h"
#include "core/system/files.h"

namespace wg::app {
namespace {

constexpr const char* kDraftKind = "lesson";
constexpr const char* kDraftFile = "lesson.toml";

}  // namespace

DraftRecovery::DraftRecovery(std::filesystem::path folder) : folder_(std::move(folder)) { look(); }

void DraftRecovery::look() {
  offer_ = RecoveryCopy::find(folder_, kDraftKind, [this](const std::filesystem::path& folder) {
    offered_ = parse_lesson(read_file(folder / kDraftFile), kDraftFile);
    return true;
  });
}

void DraftRecovery::keep(const LessonBundle& bundle) {
  is_kept_ = false;
  if (folder_.empty()) return;
  if (!copy_) copy_.emplace(folder_, kDraftKind);
  Lesson lesson = bundle.lesson;
  auto unused = files_;
  for (const auto& [name, recording] : bundle.recordings) {
    if (!files_.contains(recording)) {
      const std::filesystem::path file = unused_name(copy_->path() / "run", "wgr");
      save_recording(*recording, file);
      files_.emplace(recording, file.filename());
    }
    lesson.runs.at(name).recording = files_.at(recording);
    unused.erase(recording);
  }
  copy_->put(kDraftFile, lesson_text(lesson));
  is_kept_ = true;
  for (const auto& [recording, file] : unused) {
    files_.erase(recording);
    std::filesystem::remove(copy_->path() / file);
  }
}

void DraftRecovery::forget() {
  if (copy_) copy_->remove();
  copy_.reset();
  files_.clear();
  is_kept_ = false;
}

LessonBundle DraftRecovery::restore() {
  std::optional<RecoveryCopy> copy = std::exchange(offer_, std::nullopt);
  LessonBundle bundle = read_lesson(copy->path() / kDraftFile);
  copy_ = std::move(copy);
  for (const auto& [name, run] : bundle.lesson.runs) files_.emplace(bundle.recordings.at(name), run.recording);
  is_kept_ = true;
  return bundle;
}

void DraftRecovery::discard() {
  offer_->remove();
  look();
}

}  // namespace wg::app
