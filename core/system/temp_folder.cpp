#include "core/system/temp_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <string_view>
#include <system_error>

#include "core/system/files.h"

namespace wg {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "warpglass-scratch-";
constexpr std::string_view kRandomPart = "XXXXXX";
constexpr std::size_t kMaxParentLength = 70;

Descriptor open_folder(const fs::path& folder) {
  return Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

}  // namespace

fs::path temp_parent() {
  std::error_code error;
  const fs::path chosen = fs::canonical(environment_variable("TMPDIR"), error);
  const bool usable = !error && is_plain(chosen.native()) && chosen.native().size() <= kMaxParentLength;
  return usable ? chosen : "/tmp";
}

bool lets_programs_run(const fs::path& folder) {
  struct statvfs system = {};
  return statvfs(folder.c_str(), &system) != 0 || (system.f_flag & ST_NOEXEC) == 0;
}

void require_runnable_temp() {
  const fs::path parent = temp_parent();
  if (lets_programs_run(parent)) return;
  throw std::runtime_error("Programs are built in " + parent.string() +
                           ", but none can run there, since it is mounted noexec. Set TMPDIR to a folder that is not, "
                           "with a short and plain path.");
}

void remove_abandoned(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(kPrefix) && name.size() == kPrefix.size() + kRandomPart.size()) remove_if_unused(entry.path());
  }
}

Descriptor hold_folder(const fs::path& folder) {
  Descriptor hold = open_folder(folder);
  // Where the file system has no locks this fails, and so does remove_if_unused().
  if (hold) flock(hold.get(), LOCK_SH);
  std::error_code ignored;
  if (!fs::exists(folder, ignored)) return {};
  return hold;
}

bool remove_if_unused(const fs::path& folder) {
  const Descriptor lock = open_folder(folder);
  struct stat state = {};
  if (!lock || fstat(lock.get(), &state) != 0 || state.st_uid != geteuid()) return false;
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) return false;
  std::error_code error;
  fs::remove_all(folder, error);
  return !error;
}

TempFolder::TempFolder(const fs::path& parent) {
  remove_abandoned(parent);
  // Another run may take a new folder for abandoned in the moment before it is held.
  constexpr int kAttempts = 8;
  for (int attempt = 0; attempt < kAttempts && !hold_; ++attempt) {
    std::string name = (fs::canonical(parent) / kPrefix).string().append(kRandomPart);
    if (mkdtemp(name.data()) == nullptr) break;
    path_ = name;
    hold_ = hold_folder(path_);
  }
  if (!hold_) throw std::system_error(errno, std::generic_category(), "Cannot make a folder in " + parent.string());
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace wg
