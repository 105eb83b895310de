// The views that a Viewer offers. To the model, which does not draw, the same list is a ViewCatalog.
#pragma once

#include <span>
#include <vector>

#include "viz/model/navigation/view_catalog.h"
#include "viz/views/view_page.h"

namespace wg::viz {

class ViewList : public ViewCatalog {
 public:
  /// Throws std::invalid_argument as ViewCatalog does, and if a view's key is no capital letter or has another meaning.
  explicit ViewList(std::vector<ViewEntry> entries);

  [[nodiscard]] std::span<const ViewEntry> entries() const { return entries_; }
  /// Throws std::out_of_range if the list lacks the view.
  [[nodiscard]] std::size_t index_of(View view) const;
  [[nodiscard]] const ViewEntry& entry(View view) const { return entries_[index_of(view)]; }

 private:
  std::vector<ViewEntry> entries_;
};

/// Those of the program.
[[nodiscard]] const ViewList& built_in_views();

}  // namespace wg::viz
