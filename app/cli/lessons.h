// The commands `lessons` and `lesson`. Each throws std::runtime_error.
#pragma once

#include <ostream>

#include "app/cli/arguments.h"

namespace wg::app::cli {

void list_lessons(std::ostream& out);
void open_lesson(const Arguments& arguments);

}  // namespace wg::app::cli
