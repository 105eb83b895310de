// Keeps a recovery copy of an unsaved lesson, as a lesson.toml beside its recordings, and finds one that was left.
#pragma once

#include <map>

#include "app/session/edits/recovery.h"
#include "core/lesson/lesson.h"

namespace wg::app {

class DraftRecovery {
 public:
  /// Puts the newest lesson that no window has on offer. With an empty name, nothing is kept.
  explicit DraftRecovery(std::filesystem::path folder);

  /// Brings the copy up to date. Throws std::runtime_error.
  void keep(const LessonBundle& bundle);
  void forget();
  /// Whether the last call of keep() left a whole copy.
  [[nodiscard]] bool is_kept() const { return is_kept_; }

  /// Null for none. Each of the next three settles the offer, and restore() throws std::runtime_error.
  [[nodiscard]] const Lesson* offer() const { return offer_ ? &offered_ : nullptr; }
  [[nodiscard]] LessonBundle restore();
  void discard();
  void postpone() { offer_.reset(); }

 private:
  void look();

  std::filesystem::path folder_;
  std::optional<RecoveryCopy> copy_;
  /// The recordings in the copy, with the names of their files.
  std::map<std::shared_ptr<const Recording>, std::string> files_;
  bool is_kept_ = false;
  std::optional<RecoveryCopy> offer_;
  Lesson offered_;
};

}  // namespace wg::app
