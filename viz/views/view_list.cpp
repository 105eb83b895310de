#include "viz/views/view_list.h"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "viz/views/panels/shortcuts.h"

namespace wg::viz {
namespace {

std::vector<ViewInfo> infos_of(const std::vector<ViewEntry>& entries) {
  std::vector<ViewInfo> infos;
  infos.reserve(entries.size());
  for (const ViewEntry& entry : entries) infos.push_back(entry.info);
  return infos;
}

}  // namespace

ViewList::ViewList(std::vector<ViewEntry> entries) : ViewCatalog(infos_of(entries)), entries_(std::move(entries)) {
  for (const ViewInfo& view : all()) {
    if (!is_free_letter(view.key, *this))
      throw std::invalid_argument(fmt::format("the view `{}` cannot have the key {}", view.id.word(), view.key));
  }
}

std::size_t ViewList::index_of(View view) const {
  const ViewInfo* found = find(view.word());
  if (found == nullptr) throw std::out_of_range(fmt::format("there is no view `{}`", view.word()));
  return found - all().data();
}

}  // namespace wg::viz
