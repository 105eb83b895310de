// Exports what the window shows as a page.
#pragma once

#include <memory>

#include "viz/player/player.h"
#include "viz/widgets/question.h"

namespace wg::app {

/// What the user is told before. The player shows a run or a lesson.
[[nodiscard]] viz::Question page_question(const viz::Player& player);
/// Into the current folder, where it replaces no file. It opens at the moment on screen.
[[nodiscard]] std::unique_ptr<viz::SaveJob> start_page_export(const viz::Player& player);

}  // namespace wg::app
