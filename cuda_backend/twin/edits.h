// Changes to a text, made all at once.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace wg::twin {

/// Places are pointers into the text. What is inserted at one place keeps its order, and comes before a replacement
/// that starts there.
class Edits {
 public:
  void insert(const char* at, std::string_view text) { edits_[at].inserted += text; }
  void replace(std::string_view old_text, std::string text) {
    Edit& edit = edits_[old_text.data()];
    edit.removed = old_text.size();
    edit.replacement = std::move(text);
  }

  /// `text` must hold every place.
  [[nodiscard]] std::string applied_to(std::string_view text) const {
    std::string result;
    const char* copied = text.data();
    for (const auto& [at, edit] : edits_) {
      result.append(copied, at).append(edit.inserted).append(edit.replacement);
      copied = at + edit.removed;
    }
    return result.append(copied, text.end());
  }

 private:
  struct Edit {
    std::string inserted;
    std::size_t removed = 0;
    std::string replacement;
  };

  std::map<const char*, Edit> edits_;
};

}  // namespace wg::twin
