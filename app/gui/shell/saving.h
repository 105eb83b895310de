// Writes sweeps and recordings that the window is asked for into the current folder, away from the frame.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "viz/player/jobs.h"

namespace wg::app {

/// STEM.EXTENSION, or STEM-2.EXTENSION and so on if that exists.
[[nodiscard]] std::filesystem::path unused_name(const std::string& stem, std::string_view extension);

/// `write` throws std::runtime_error. Destroying the job requests a stop, and waits.
[[nodiscard]] std::unique_ptr<viz::SaveJob> write_on_thread(
    std::filesystem::path file, std::function<void(const std::filesystem::path&, const std::stop_token&)> write);

/// Never replaces a file. The job is not cancelled: destroying it waits.
[[nodiscard]] std::unique_ptr<viz::SaveJob> start_saving(const Recording& recording, const viz::action::Save& what);

}  // namespace wg::app
