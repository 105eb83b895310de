// What the desktop's start screen offers.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "viz/views/lessons/start_screen.h"

namespace wg::app {

/// The bundled lessons and examples, and those of the recent files that are still there. Throws LessonError.
[[nodiscard]] std::vector<viz::StartCard> list_cards(const std::filesystem::path& data_folder,
                                                     std::span<const std::filesystem::path> recent,
                                                     const std::filesystem::path& work_folder);

}  // namespace wg::app
