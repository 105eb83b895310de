#include "cuda_backend/build/cache.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <fstream>
#include <functional>

#include "core/system/files.h"
#include "core/system/temp_folder.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

/// Pairs of a path and its content's hash, each ended by a zero byte. The entry's own files are listed too.
constexpr const char* kManifest = "manifest";
constexpr std::size_t kHashLength = 32;

std::string hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string content_hash(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? hash_of(read_file(file)) : "absent";
}

/// An entry is named KEY-HASH, where HASH is that of its manifest.
bool is_entry(const fs::path& folder) {
  const std::string name = folder.filename().string();
  return name.size() == 2 * kHashLength + 1 && name[kHashLength] == '-';
}

enum class State { Current, Stale, Damaged };

State state_of(const fs::path& entry) {
  if (!entry.native().ends_with(content_hash(entry / kManifest))) return State::Damaged;
  std::ifstream manifest(entry / kManifest, std::ios::binary);
  for (std::string path, hash; std::getline(manifest, path, '\0') && std::getline(manifest, hash, '\0');) {
    if (content_hash(entry / path) != hash) return fs::path(path).is_absolute() ? State::Stale : State::Damaged;
  }
  return State::Current;
}

fs::path default_folder() {
  const fs::path own = own_cache_folder();
  return own.empty() ? own : own / "builds";
}

}  // namespace

fs::path own_cache_folder() {
  const fs::path chosen = environment_variable("XDG_CACHE_HOME");
  if (chosen.is_absolute()) return chosen / "warpglass";
  const fs::path home = environment_variable("HOME");
  return home.is_absolute() ? home / ".cache/warpglass" : fs::path();
}

void CacheKey::add(std::string_view text) { parts_ += hash_of(text); }

void CacheKey::add_content(const fs::path& file) { add(content_hash(file)); }

void CacheKey::add_size_and_time(const fs::path& file) {
  add(fmt::format("{} {} {}", file.string(), fs::file_size(file),
                  fs::last_write_time(file).time_since_epoch().count()));
}

std::string CacheKey::name() const { return hash_of(parts_); }

BuildCache::BuildCache(const fs::path& folder, std::uintmax_t limit_bytes)
    : folder_(folder.empty() ? default_folder() : fs::absolute(folder)), limit_bytes_(limit_bytes) {}

BuildCache BuildCache::subfolder(const char* name, std::uintmax_t limit_bytes, std::size_t limit_entries) const {
  // With no home to keep a cache in, there is none for the subfolder either.
  BuildCache other(folder_.empty() ? folder_ : folder_ / name, limit_bytes);
  other.limit_entries_ = limit_entries;
  return other;
}

std::optional<CacheEntry> BuildCache::find(const CacheKey& key) const {
  const std::string prefix = key.name();
  std::error_code ignored;
  for (const fs::path& folder : fs::directory_iterator(folder_, ignored)) {
    if (!is_entry(folder) || !folder.filename().native().starts_with(prefix)) continue;
    CacheEntry entry{folder, hold_folder(folder)};
    const State state = state_of(folder);
    if (state == State::Current) {
      fs::last_write_time(folder, fs::file_time_type::clock::now(), ignored);
      return entry;
    }
    entry.hold = {};
    if (state == State::Damaged) remove_if_unused(folder);
  }
  return std::nullopt;
}

void BuildCache::store(const CacheKey& key, const fs::path& products, const std::vector<fs::path>& dependencies,
                       fs::file_time_type started) const {
  add_entry(key, [&](const fs::path& entry) { fs::copy(products, entry); }, dependencies, started);
}

void BuildCache::add_entry(const CacheKey& key, const WriteFiles& write, const std::vector<fs::path>& dependencies,
                           fs::file_time_type started) const {
  try {
    fs::create_directories(folder_);
    const TempFolder draft(folder_);
    write(draft.path());
    std::string manifest;
    const auto list = [&](const fs::path& path) {
      manifest += path.native() + '\0' + content_hash(draft.path() / path) + '\0';
    };
    for (const fs::path& dependency : dependencies) {
      list(dependency);
      std::error_code ignored;
      const fs::file_time_type changed = fs::last_write_time(dependency, ignored);
      // A time in the future comes from a wrong clock, not from an edit during the build.
      if (changed > started && changed <= fs::file_time_type::clock::now()) return;
    }
    for (const fs::directory_entry& product : fs::directory_iterator(draft.path())) list(product.path().filename());

    write_file(draft.path() / kManifest, manifest);
    fs::rename(draft.path(), folder_ / (key.name() + "-" + hash_of(manifest)));
    evict();
  } catch (const std::system_error&) {
    // The disk is full or read-only, or another run got there first. The caller still has its build.
    return;
  }
}

void BuildCache::evict() const {
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  std::error_code ignored;
  for (const fs::path& folder : fs::directory_iterator(folder_)) {
    if (is_entry(folder)) entries.emplace_back(fs::last_write_time(folder, ignored), folder);
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t bytes = 0;
  std::size_t count = 0;
  for (const auto& [used, folder] : entries) {
    for (const fs::directory_entry& file : fs::directory_iterator(folder, ignored)) bytes += file.file_size();
    if (++count > limit_entries_ || bytes > limit_bytes_) remove_if_unused(folder);
  }
}

}  // namespace wg::build
