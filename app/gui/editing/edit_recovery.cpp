#include "app/gui/editing/edit_recovery.h"

#include "core/system/files.h"

namespace wg::app {
namespace {

constexpr const char* kEditsKind = "edits";
constexpr const char* kPathFile = "path.txt";
constexpr const char* kBaseFile = "before.txt";
constexpr const char* kEditedFile = "edited.txt";

}  // namespace

void EditRecovery::keep(const Document& document) {
  auto kept = kept_.find(document.path());
  if (folder_.empty() || !document.is_unsaved()) {
    if (kept != kept_.end()) kept_.extract(kept).mapped().copy.remove();
    return;
  }
  if (kept == kept_.end()) kept = kept_.emplace(document.path(), Edits{{folder_, kEditsKind}}).first;
  Edits& edits = kept->second;
  // Until the user has settled a conflict, the edits are still of the older text.
  const std::string& base = document.has_conflict() ? edits.base : document.saved_text();
  if (edits.text == document.text() && edits.base == base) return;
  edits.copy.put(kEditedFile, document.text());
  if (edits.base != base || base.empty()) {
    edits.copy.put(kBaseFile, base);
    edits.copy.put(kPathFile, document.path().native());
  }
  edits.base = base;
  edits.text = document.text();
}

void EditRecovery::look_for(const Document& document) {
  std::string base;
  std::string text;
  const auto read = [&](const std::filesystem::path& folder) {
    if (read_file(folder / kPathFile) != document.path().native()) return false;
    base = read_file(folder / kBaseFile);
    text = read_file(folder / kEditedFile);
    return true;
  };
  std::optional<RecoveryCopy> copy = RecoveryCopy::find(folder_, kEditsKind, read);
  if (!copy) return;
  offers_.emplace(document.path(), Edits{std::move(*copy), std::move(base), std::move(text)});
  if (offers_.at(document.path()).text == document.saved_text()) discard(document);
}

void EditRecovery::restore(Document& document) {
  Edits edits = std::move(offers_.extract(document.path()).mapped());
  document.restore(edits.text, edits.base);
  kept_.insert_or_assign(document.path(), std::move(edits));
}

void EditRecovery::discard(const Document& document) {
  const auto offer = offers_.extract(document.path());
  offer.mapped().copy.remove();
  // While the lock is held, a copy that could not be removed is not found again.
  look_for(document);
}

}  // namespace wg::app
