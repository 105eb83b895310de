// Keeps a recovery copy of each file with unsaved edits, and finds those that an earlier window left.
#pragma once

#include <map>

#include "app/session/edits/documents.h"
#include "app/session/edits/recovery.h"

namespace wg::app {

class EditRecovery {
 public:
  /// With an empty name, nothing is kept.
  explicit EditRecovery(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Brings the document's copy up to date, or removes it if all is saved. Throws std::system_error.
  void keep(const Document& document);

  /// Puts the newest edits of the file that no window has on offer, if there are any.
  void look_for(const Document& document);
  /// The file whose edits are on offer; null for none. Each of the next three settles the offer.
  [[nodiscard]] const std::filesystem::path* offer() const {
    return offers_.empty() ? nullptr : &offers_.begin()->first;
  }
  void restore(Document& document);
  void discard(const Document& document);
  void postpone() { offers_.erase(offers_.begin()); }

 private:
  struct Edits {
    RecoveryCopy copy;
    /// The file's text before the edits, and after.
    std::string base;
    std::string text;
  };

  std::filesystem::path folder_;
  std::map<std::filesystem::path, Edits> kept_;
  std::map<std::filesystem::path, Edits> offers_;
};

}  // namespace wg::app
