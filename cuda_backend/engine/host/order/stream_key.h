// Tells streams apart, and says which of them wait for each other unasked.
#pragma once

#include <compare>
#include <cstdint>

namespace wg::engine {

struct StreamKey {
  enum class Kind {
    /// The default stream of old, which keeps its order with every blocking one.
    Legacy,
    Blocking,
    NonBlocking,
    /// No stream of the program's: its work follows all that came before, and holds nothing up.
    Last,
  };

  Kind kind = Kind::Legacy;
  std::uint64_t id = 0;

  /// The default stream of this thread, in a program that has one for each.
  [[nodiscard]] static StreamKey of_this_thread();

  auto operator<=>(const StreamKey&) const = default;
};

/// Whether work in the one waits for all that the other was given before.
[[nodiscard]] constexpr bool keeps_order(StreamKey later, StreamKey earlier) {
  using enum StreamKey::Kind;
  return later == earlier || later.kind == Last || (later.kind == Legacy && earlier.kind == Blocking) ||
         (later.kind == Blocking && earlier.kind == Legacy);
}

}  // namespace wg::engine
