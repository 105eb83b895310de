// Finds and reads the file of a GPU profile.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cuda_backend/profile/profile.h"

namespace wg::app {

/// In alphabetical order.
[[nodiscard]] std::vector<std::string> profile_names(const std::filesystem::path& folder);

/// `choice` is the name of a profile in `folder`, in any case, or the path of a file, in any encoding that a source may
/// have. Throws ProfileError.
[[nodiscard]] GpuProfile find_profile(const std::string& choice, const std::filesystem::path& folder);

}  // namespace wg::app
