#include "cuda_backend/engine/memory/host_memory.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>
#include "core/text/regex.h"

namespace wg::engine {
namespace {

namespace fs = std::filesystem;

/// Where one version of control groups keeps its figures.
struct GroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  /// In memory.stat, before `active_file` and `inactive_file`.
  const char* prefix;
};

constexpr GroupFiles kVersion1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"};
constexpr GroupFiles kVersion2{"sys/fs/cgroup", "memory.max", "memory.current", ""};

/// The first number of the file, or the one after the word `key`. Empty for "max" too.
std::optional<std::uint64_t> number_in(const fs::path& path, const std::string& key = {}) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) continue;
  std::uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

std::uint64_t room_in(const fs::path& group, const GroupFiles& files) {
  const std::optional<std::uint64_t> limit = number_in(group / files.limit);
  if (!limit) return UINT64_MAX;
  std::uint64_t used = number_in(group / files.usage).value_or(0);
  // Cached files make way.
  for (const char* cache : {"active_file", "inactive_file"})
    used -= std::min(used, number_in(group / "memory.stat", std::string(files.prefix) + cache).value_or(0));
  return *limit - std::min(*limit, used);
}

/// In a container the mount's top is the container's own group, and the folders of `group` may not exist.
std::uint64_t room_along(fs::path folder, const fs::path& group, const GroupFiles& files) {
  std::uint64_t room = room_in(folder, files);
  for (const fs::path& part : group.relative_path()) room = std::min(room, room_in(folder /= part, files));
  return room;
}

}  // namespace

std::uint64_t host_bytes_for_copies(const fs::path& root) {
  const std::optional<std::uint64_t> available_kib = number_in(root / "proc/meminfo", "MemAvailable:");
  std::uint64_t room = available_kib ? *available_kib << 10
                                     : static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  const Regex memory_group(R"(\d+:(|(?:\w+,)*memory(?:,\w+)*):(.*))");
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto match = memory_group.match(line);
    if (!match) continue;
    const GroupFiles& files = match->at(1).empty() ? kVersion2 : kVersion1;
    room = std::min(room, room_along(root / files.mount, match->at(2), files));
  }
  return room / 2;
}

}  // namespace wg::engine
