// The commands `exercises`, `exercise` and `check`. Each throws std::runtime_error.
#pragma once

#include <ostream>

#include "app/cli/arguments.h"

namespace wg::app::cli {

void list_exercises(std::ostream& out);
/// Writes its starting file or its handout, or opens it.
void take_up_exercise(const Arguments& arguments, std::ostream& out);
/// Returns whether every solution passes.
[[nodiscard]] bool check_solutions(const Arguments& arguments, std::ostream& out);

}  // namespace wg::app::cli
