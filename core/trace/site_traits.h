// What each kind of site does. Code that treats several kinds alike asks here, and code that treats each in its own way
// has a switch with no default. So a new kind does not compile until every decision about it is made.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/trace/events.h"

namespace wg {

/// The threads that a site waits for.
enum class Synchronises : std::uint8_t { Nothing, Warp, Block };

struct SiteTraits {
  /// Such as "warp sync".
  std::string_view name;
  /// What an access does to memory, such as "reads". Empty for any other site.
  std::string_view verb;
  /// Memory, that is.
  bool reads = false;
  bool writes = false;
  /// Whether a trace has an address for each lane. That of a shuffle is the lane that its value comes from.
  bool has_addresses = false;
  /// Whether each lane gives one value and gets another, which a trace has in that order.
  bool exchanges_values = false;
  Synchronises synchronises = Synchronises::Nothing;
  bool ends_thread = false;
};

namespace detail {

constexpr SiteTraits describe(SiteKind kind) {
  switch (kind) {
    case SiteKind::Load:
      return {.name = "load", .verb = "reads", .reads = true, .has_addresses = true};
    case SiteKind::Store:
      return {.name = "store", .verb = "writes", .writes = true, .has_addresses = true};
    case SiteKind::Atomic:
      return {.name = "atomic",
              .verb = "updates",
              .reads = true,
              .writes = true,
              .has_addresses = true,
              .exchanges_values = true};
    case SiteKind::Branch:
      return {.name = "branch"};
    case SiteKind::Barrier:
      return {.name = "barrier", .synchronises = Synchronises::Block};
    case SiteKind::WarpSync:
      return {.name = "warp sync", .synchronises = Synchronises::Warp};
    case SiteKind::Shuffle:
      return {.name = "shuffle", .has_addresses = true, .exchanges_values = true, .synchronises = Synchronises::Warp};
    case SiteKind::Fence:
      return {.name = "fence"};
    case SiteKind::Exit:
      return {.name = "exit", .ends_thread = true};
    case SiteKind::Trap:
      return {.name = "trap", .ends_thread = true};
    case SiteKind::Arrive:
      return {.name = "arrival", .has_addresses = true};
    case SiteKind::Wait:
      return {.name = "wait", .has_addresses = true};
    case SiteKind::Upkeep:
      return {.name = "barrier set-up", .has_addresses = true};
    case SiteKind::BulkCopy:
      return {.name = "bulk copy", .has_addresses = true};
    case SiteKind::Matrix:
      return {.name = "matrix instruction"};
    case SiteKind::Texel:
      return {.name = "texture access"};
  }
  return {};
}

inline constexpr auto kSiteTraits = [] {
  std::array<SiteTraits, static_cast<std::size_t>(SiteKind::MAX) + 1> all;
  for (std::size_t kind = 0; kind < all.size(); ++kind) all[kind] = describe(static_cast<SiteKind>(kind));
  return all;
}();

static_assert(
    [] {
      for (std::size_t kind = 0; kind < kSiteTraits.size(); ++kind) {
        if (is_access(static_cast<SiteKind>(kind)) != (kSiteTraits[kind].reads || kSiteTraits[kind].writes))
          return false;
      }
      return true;
    }(),
    "is_access() must hold for just the kinds that read or write");

}  // namespace detail

/// `kind` must be a known one, as a Recording's are.
[[nodiscard]] constexpr const SiteTraits& traits_of(SiteKind kind) {
  return detail::kSiteTraits[static_cast<std::size_t>(kind)];
}

[[nodiscard]] constexpr const SiteTraits& traits_of(const Site& site) { return traits_of(site.kind); }

}  // namespace wg
