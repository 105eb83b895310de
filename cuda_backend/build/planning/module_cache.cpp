#include "cuda_backend/build/planning/module_cache.h"

#include <system_error>

#include "core/system/files.h"

namespace wg::build {
namespace {

constexpr const char* kEntryFile = "content";

}  // namespace

std::optional<std::string> ModuleCache::find(const CacheKey& key) const try {
  const std::optional<CacheEntry> entry = entries_.find(key);
  return entry ? std::optional(read_file(entry->folder / kEntryFile)) : std::nullopt;
} catch (const std::system_error&) {
  return std::nullopt;  // An entry that cannot be read is made again.
}

void ModuleCache::store(const CacheKey& key, std::string bytes) {
  const std::scoped_lock lock(mutex_);
  writes_.push_back(std::async(std::launch::async, [this, key, content = std::move(bytes)] {
    entries_.store(key, [&](const std::filesystem::path& entry) { write_file(entry / kEntryFile, content); });
  }));
}

std::string ModuleCache::find_or_make(const CacheKey& key, const std::function<std::string()>& make) {
  if (std::optional<std::string> found = find(key)) return std::move(*found);
  std::string made = make();
  store(key, made);
  return made;
}

}  // namespace wg::build
