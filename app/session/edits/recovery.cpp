#include "app/session/edits/recovery.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdlib>
#include <map>
#include <system_error>

#include "core/system/files.h"

namespace wg::app {
namespace {

namespace fs = std::filesystem;

fs::path new_folder(const fs::path& parent, std::string_view kind) {
  fs::create_directories(parent);
  std::string name = parent / fmt::format("{}-XXXXXX", kind);
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "Cannot write to " + parent.string());
  return name;
}

}  // namespace

fs::path recovery_folder() { return state_folder("recovery"); }

RecoveryCopy::RecoveryCopy(fs::path path)
    : path_(std::move(path)), hold_(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) {}

RecoveryCopy::RecoveryCopy(const fs::path& parent, std::string_view kind) : RecoveryCopy(new_folder(parent, kind)) {
  flock(hold_.get(), LOCK_EX);
}

std::optional<RecoveryCopy> RecoveryCopy::find(const fs::path& parent, std::string_view kind,
                                               const std::function<bool(const fs::path&)>& is_wanted) {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> folders;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    if (entry.path().filename().native().starts_with(kind)) folders.emplace(entry.last_write_time(ignored), entry);
  }
  for (const auto& [time, folder] : folders) {
    RecoveryCopy copy(folder);
    // Where the file system has no locks, offering a copy too many loses nothing.
    if (!copy.hold_ || (flock(copy.hold_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) continue;
    try {
      if (is_wanted(folder)) return copy;
    } catch (const std::runtime_error&) {
      continue;  // Its window ended before the first copy was whole.
    }
  }
  return std::nullopt;
}

void RecoveryCopy::put(const char* name, std::string_view bytes) const {
  write_file(path_ / "part", bytes);
  fs::rename(path_ / "part", path_ / name);
}

void RecoveryCopy::remove() const {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace wg::app
