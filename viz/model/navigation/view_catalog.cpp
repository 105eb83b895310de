#include "viz/model/navigation/view_catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace wg::viz {

ViewCatalog::ViewCatalog(std::vector<ViewInfo> views) : views_(std::move(views)) {
  if (views_.empty()) throw std::invalid_argument("a viewer needs at least one view");
  for (const ViewInfo& view : views_) {
    if (find(view.id.word()) != &view)
      throw std::invalid_argument(fmt::format("two views are called `{}`", view.id.word()));
    if (std::ranges::count(views_, view.key_text(), &ViewInfo::key_text) > 1)
      throw std::invalid_argument(fmt::format("two views have the key {}", view.key));
  }
}

const ViewInfo* ViewCatalog::find(std::string_view word) const {
  const auto found = std::ranges::find(views_, View(word), &ViewInfo::id);
  return found == views_.end() ? nullptr : &*found;
}

std::vector<std::string_view> ViewCatalog::words() const {
  std::vector<std::string_view> words;
  words.reserve(views_.size());
  for (const ViewInfo& view : views_) words.push_back(view.id.word());
  return words;
}

std::vector<const ViewInfo*> ViewCatalog::tabs() const {
  std::vector<const ViewInfo*> tabs;
  for (const ViewInfo& view : views_) {
    if (!view.under_tab) tabs.push_back(&view);
  }
  return tabs;
}

}  // namespace wg::viz
