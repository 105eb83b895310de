#include "app/session/local/profile_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "core/format/extension.h"
#include "core/system/encodings.h"

namespace wg::app {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxFileBytes = 16 << 10;

GpuProfile read_profile(const fs::path& path) {
  std::string text(kMaxFileBytes + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file || file.read(text.data(), static_cast<std::streamsize>(text.size())).bad()) {
    const std::string cause = std::generic_category().message(errno);
    throw ProfileError(fmt::format("Cannot read the GPU profile {}: {}.", path.string(), cause));
  }
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (text.size() > kMaxFileBytes) {
    throw ProfileError(
        fmt::format("{} is too large for a GPU profile, which may have {} KiB.", path.string(), kMaxFileBytes >> 10));
  }
  return parse_profile(displayable_text(std::move(text)), path.string());
}

}  // namespace

std::vector<std::string> profile_names(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".json") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

GpuProfile find_profile(const std::string& choice, const fs::path& folder) {
  if (lower_case(choice).ends_with(".json") || choice.find('/') != std::string::npos) return read_profile(choice);
  const std::vector<std::string> names = profile_names(folder);
  if (names.empty()) {
    throw ProfileError(fmt::format("Warpglass is not completely installed: {} has no profiles.", folder.string()));
  }
  const std::string name = lower_case(choice);
  if (std::ranges::find(names, name) == names.end()) {
    throw ProfileError(fmt::format("There is no GPU profile {:?}. Choose from {}, or name a .json file.", choice,
                                   fmt::join(names, ", ")));
  }
  return read_profile(folder / (name + ".json"));
}

}  // namespace wg::app
