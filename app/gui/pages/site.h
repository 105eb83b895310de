// Writes lessons as a static site: a page for each, and a list of them.
#pragma once

#include <filesystem>
#include <span>

#include "app/gui/pages/page_maker.h"
#include "core/lesson/disk/lesson_file.h"

namespace wg::app {

/// Writes index.html and NAME.html. Throws std::runtime_error, before it writes any, rather than replace a file that
/// Warpglass did not write.
void write_site(PageMaker& maker, std::span<const ListedLesson> lessons, const std::filesystem::path& folder);

}  // namespace wg::app
