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

}  // namespace wg::app
