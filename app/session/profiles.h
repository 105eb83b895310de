// The GPU profiles that come with Warpglass.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/trace/events.h"

namespace wg::app {

[[nodiscard]] std::filesystem::path profile_folder();
/// As GPUs, by name and as a list, without any that cannot be read.
[[nodiscard]] std::map<std::string, Device> bundled_profiles();
[[nodiscard]] std::vector<Device> profile_devices();

/// Where `calibrate` puts the profile of a GPU. Empty if there is no home.
[[nodiscard]] std::filesystem::path calibrated_profile_file(const std::string& gpu_name);
/// Those of that file, or else of a bundled profile for a GPU of that name. Empty if neither has any. Throws
/// std::runtime_error if that file is damaged.
[[nodiscard]] std::vector<double> calibrated_rates(const std::string& gpu_name);

}  // namespace wg::app
