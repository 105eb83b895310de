// Finished builds and their parts, found again by the content of what they were made from.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/file/descriptor.h"

namespace wg::build {

/// $XDG_CACHE_HOME/warpglass. Empty if there is no home.
[[nodiscard]] std::filesystem::path own_cache_folder();

/// Gathers what is known before a build into the name that it is cached under.
class CacheKey {
 public:
  void add(std::string_view text);
  template <class Item>
  void add_list(const std::vector<Item>& list) {
    add(std::to_string(list.size()));
    for (const Item& item : list) add(std::string(item));
  }
  void add_content(const std::filesystem::path& file);
  /// For tools, which are large and are replaced rather than edited.
  void add_size_and_time(const std::filesystem::path& file);

  [[nodiscard]] std::string name() const;

 private:
  std::string parts_;
};

struct CacheEntry {
  std::filesystem::path folder;
  /// The entry is not evicted while this is open.
  Descriptor hold;
};

/// Any number of processes may use one folder at once.
class BuildCache {
 public:
  using WriteFiles = std::function<void(const std::filesystem::path&)>;

  static constexpr std::uintmax_t kDefaultLimitBytes = std::uintmax_t{1} << 30;

  /// An empty path stands for $XDG_CACHE_HOME/warpglass/builds.
  explicit BuildCache(const std::filesystem::path& folder, std::uintmax_t limit_bytes = kDefaultLimitBytes);

  /// Another cache, with limits of its own, in a folder of this one.
  [[nodiscard]] BuildCache subfolder(const char* name, std::uintmax_t limit_bytes, std::size_t limit_entries) const;

  /// An intact entry whose dependencies all read as they did.
  [[nodiscard]] std::optional<CacheEntry> find(const CacheKey& key) const;

  /// Copies the files of `products` in, then evicts the least recently used entries beyond the limit. `dependencies`
  /// need not exist. Does nothing if one of them has changed since `started`, or if the cache cannot be written.
  void store(const CacheKey& key, const std::filesystem::path& products,
             const std::vector<std::filesystem::path>& dependencies, std::filesystem::file_time_type started) const;
  /// The same for files that `write` writes into the folder that it is given, and that depend on the key alone.
  void store(const CacheKey& key, const WriteFiles& write) const { add_entry(key, write, {}, {}); }

 private:
  void add_entry(const CacheKey& key, const WriteFiles& write, const std::vector<std::filesystem::path>& dependencies,
                 std::filesystem::file_time_type started) const;
  void evict() const;

  std::filesystem::path folder_;
  std::uintmax_t limit_bytes_;
  /// Finding and storing look at every entry, so small ones must not pile up.
  std::size_t limit_entries_ = SIZE_MAX;
};

}  // namespace wg::build
