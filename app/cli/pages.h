// The commands that write pages for a browser.
#pragma once

#include <ostream>

#include "app/cli/arguments.h"

namespace wg::app::cli {

/// Runs the program or reads the recording, and returns that.
[[nodiscard]] Recording write_run_page(const Arguments& arguments, std::ostream& out, std::ostream& err);
/// As a page, or one step of it as a PNG.
void render_lesson(const Arguments& arguments, std::ostream& err);
void write_lesson_site(const Arguments& arguments, std::ostream& out, std::ostream& err);

}  // namespace wg::app::cli
