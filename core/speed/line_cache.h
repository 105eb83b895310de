// A cache of 128-byte lines that fetches single sectors, and evicts the line that was used least recently.
#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <unordered_map>

namespace wg {

inline constexpr std::uint32_t kLineBytes = 128;

class LineCache {
 public:
  struct Visit {
    /// Of the sectors asked for: those that were not there.
    std::uint32_t missed = 0;
    /// Whether the line is new, or has had sectors fetched in this round, so that they may still be on their way.
    bool is_fresh = false;
    std::optional<std::uint64_t> evicted;
  };

  explicit LineCache(std::size_t lines) : capacity_(lines) {}

  /// `line` is an address over kLineBytes, and `sectors` has a bit for each of its sectors.
  Visit visit(std::uint64_t line, std::uint32_t sectors, std::size_t round);

 private:
  struct Entry {
    std::uint64_t line = 0;
    std::uint32_t sectors = 0;
    std::size_t filled_in = 0;
  };

  std::size_t capacity_;
  /// The latest first.
  std::list<Entry> entries_;
  std::unordered_map<std::uint64_t, std::list<Entry>::iterator> places_;
};

}  // namespace wg
