// What planning has made, on disk beside the builds, with their guards against damage and against other runs.
#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/build/cache.h"

namespace wg::build {

/// Any thread may use it. Entries are written in the background, and all are on disk once this has gone.
class ModuleCache {
 public:
  static constexpr std::uintmax_t kLimitBytes = std::uintmax_t{256} << 20;
  static constexpr std::size_t kLimitEntries = 384;

  /// `build_cache` is as BuildOptions::cache_folder.
  explicit ModuleCache(const std::filesystem::path& build_cache)
      : entries_(BuildCache(build_cache).subfolder("modules", kLimitBytes, kLimitEntries)) {}

  [[nodiscard]] std::optional<std::string> find(const CacheKey& key) const;
  void store(const CacheKey& key, std::string bytes);
  /// Stores nothing if `make` throws.
  [[nodiscard]] std::string find_or_make(const CacheKey& key, const std::function<std::string()>& make);

 private:
  BuildCache entries_;
  std::mutex mutex_;
  std::vector<std::future<void>> writes_;
};

}  // namespace wg::build
