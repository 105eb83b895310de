// What one warp request costs. These are the hardware's rules as measured on sm_90; the device probes are tested
// against the same measurements.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/trace/events.h"
#include "core/trace/lanes.h"

namespace wg {

inline constexpr std::uint32_t kSectorBytes = 32;
inline constexpr std::uint32_t kBanks = 32;
inline constexpr std::uint32_t kBankBytes = 4;

struct LaneCopy;

/// One machine instruction's worth of accesses. Addresses are multiples of `bytes`.
struct Request {
  Space space = Space::Global;
  SiteKind kind = SiteKind::Load;
  std::uint32_t bytes = 4;
  LaneMask mask = 0;
  LaneAddresses addresses{};
  bool merges_lanes = false;  ///< As Site::merges_lanes.
  bool compares_and_swaps = false;
  bool by_rows = false;  ///< As Site::by_rows.
  /// For a request from a trace that is one side of a cp.async.
  std::shared_ptr<const LaneCopy> copy;
};

/// The request that the machine makes for an access. Its mask is empty if it makes none, because the access is fused
/// into another.
[[nodiscard]] Request machine_request(const Site& site, Space space, LaneMask mask, const LaneAddresses& addresses);
[[nodiscard]] Request machine_request(const Site& site, const WarpTrace& warp, const TraceEvent& event);

struct Sector {
  std::uint64_t address = 0;
  std::uint32_t used_bytes = 0;  ///< One bit for each byte.
  LaneMask lanes = 0;
};

/// The sectors of a global or local request, by address. Local addresses are within the warp's own area, in which
/// word w of lane l lies at byte 128 w + 4 l.
[[nodiscard]] std::vector<Sector> sectors_of(const Request& request);

/// The lanes that each wavefront of a shared request serves. The count is the hardware's; the order among lanes that
/// conflict is not observable, and is by lane here. A compare-and-swap has each wavefront twice.
[[nodiscard]] std::vector<LaneMask> wavefronts_of(const Request& request);

/// How many neighbouring lanes shared memory serves together.
[[nodiscard]] std::uint32_t group_lanes(const Request& request);

[[nodiscard]] Tally cost_of(const Request& request);

}  // namespace wg
