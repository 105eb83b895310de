#include "core/analysis/costs/lane_copy.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <iterator>

#include "core/analysis/costs/request_cost.h"
#include "core/analysis/divide_up.h"
#include "core/analysis/opcodes/opcode.h"

namespace wg {
namespace {

constexpr std::uint32_t kCopyLineBytes = kBanks * kBankBytes;

/// For each of `lanes`, those of them that use its bank.
std::array<LaneMask, kWarpSize> bank_peers(LaneMask lanes, const LaneAddresses& addresses, std::uint32_t bytes) {
  const auto bank_of = [&](std::uint32_t lane) { return addresses[lane] % kCopyLineBytes / bytes; };
  std::array<LaneMask, kBanks> users{};
  for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) users[bank_of(std::countr_zero(rest))] |= rest & -rest;
  std::array<LaneMask, kWarpSize> peers{};
  for (LaneMask rest = lanes; rest != 0; rest &= rest - 1)
    peers[std::countr_zero(rest)] = users[bank_of(std::countr_zero(rest))];
  return peers;
}

/// The lanes of one group take as many wavefronts as any of them has rivals, itself included. Which lanes go together
/// is not observable, and is by lane here.
void serve_group(LaneMask group, const std::array<LaneMask, kWarpSize>& rivals, std::vector<LaneMask>& wavefronts) {
  int count = 0;
  for (LaneMask rest = group; rest != 0; rest &= rest - 1)
    count = std::max(count, std::popcount(rivals[std::countr_zero(rest)] & group));
  wavefronts.resize(wavefronts.size() + count);
  const std::span own = std::span(wavefronts).last(count);
  for (LaneMask rest = group; rest != 0; rest &= rest - 1) {
    const LaneMask avoided = rivals[std::countr_zero(rest)];
    auto place = std::ranges::find(own, 0U);
    if (place == own.end()) place = std::ranges::find_if(own, [&](LaneMask served) { return (served & avoided) == 0; });
    *place |= rest & -rest;
  }
}

std::uint32_t fewest_wavefronts(LaneMask lanes, std::uint32_t bytes) {
  return divide_up(std::popcount(lanes) * bytes, kCopyLineBytes);
}

/// A copy that skips L1 does so only to write its zeros, which it does to all lanes' places.
bool passes_banks(const LaneCopy& copy) { return !copy.skips_l1 || copy.can_fill || copy.reading != copy.writing; }

/// Splits the lanes into those that have the same key.
template <class Key>
std::vector<LaneMask> lanes_alike(LaneMask lanes, Key key) {
  std::vector<LaneMask> sets;
  while (lanes != 0) {
    LaneMask& set = sets.emplace_back(0);
    for (LaneMask rest = lanes; rest != 0; rest &= rest - 1)
      set |= key(std::countr_zero(rest)) == key(std::countr_zero(lanes)) ? rest & -rest : 0;
    lanes &= ~set;
  }
  return sets;
}

/// One wavefront takes pieces from one line of L2 to one of shared memory, if it can move them all alike: by one XOR,
/// or by one turn of the line's sectors.
void serve_from_l2(const LaneCopy& copy, std::vector<LaneMask>& wavefronts) {
  const auto lines = [&](int lane) {
    return std::pair(copy.global[lane] / kCopyLineBytes, copy.shared[lane] / kCopyLineBytes);
  };
  const auto swap = [&](int lane) { return (copy.global[lane] ^ copy.shared[lane]) % kCopyLineBytes; };
  const auto turn = [&](int lane) {
    return std::pair(
        (copy.shared[lane] / kSectorBytes - copy.global[lane] / kSectorBytes) % (kCopyLineBytes / kSectorBytes),
        swap(lane) % kSectorBytes);
  };
  for (const LaneMask lanes : lanes_alike(copy.reading, lines)) {
    const std::vector<LaneMask> swapped = lanes_alike(lanes, swap);
    const std::vector<LaneMask> turned = lanes_alike(lanes, turn);
    std::ranges::copy(swapped.size() <= turned.size() ? swapped : turned, std::back_inserter(wavefronts));
  }
}

}  // namespace

bool is_lane_copy(const Site& site) { return is_access(site.kind) && site.opcode.starts_with("cp."); }

LaneCopy lane_copy_of(const Site& site) {
  return {.bytes = site.bytes,
          .skips_l1 = opcode_of(site).caching() == Caching::L2,
          .can_fill = site.machine_opcode.ends_with("ZFILL")};
}

std::optional<LaneCopy> lane_copy_of(const Site& site, const WarpTrace& warp, const TraceEvent& event) {
  if (!is_lane_copy(site)) return std::nullopt;
  // The load comes just before the store, unless no lane reads or the trace ends between them.
  const bool is_load = site.kind == SiteKind::Load;
  const auto own = std::ranges::lower_bound(warp.events, event.first_address(), {}, &TraceEvent::first_address);
  const auto at =
      std::find_if(own, warp.events.end(), [&](const TraceEvent& each) { return each.site() == event.site(); });
  if (at == warp.events.end() || (is_load && at + 1 == warp.events.end())) return std::nullopt;
  const TraceEvent& store = is_load ? at[1] : *at;
  if (is_load && (store.site() != event.site() + 1 || store.space() != Space::Shared)) return std::nullopt;
  LaneCopy copy = lane_copy_of(site);
  copy.writing = store.mask();
  copy.shared = addresses_of(warp, store);
  const TraceEvent* load = is_load ? &*at : at == warp.events.begin() ? nullptr : &at[-1];
  if (load != nullptr && load->site() + 1 == store.site() && load->space() == Space::Global) {
    copy.reading = load->mask() & copy.writing;
    copy.global = addresses_of(warp, *load);
  }
  return copy;
}

Tally load_cost(const LaneCopy& copy) {
  if (!copy.skips_l1 || copy.reading == 0)
    return cost_of({.bytes = copy.bytes, .mask = copy.reading, .addresses = copy.global});
  std::vector<std::pair<std::uint64_t, std::uint64_t>> asked;
  for (LaneMask rest = copy.reading; rest != 0; rest &= rest - 1) {
    const std::uint32_t lane = std::countr_zero(rest);
    asked.emplace_back(copy.global[lane] / kCopyLineBytes, copy.shared[lane] / kSectorBytes);
  }
  const auto lanes = static_cast<std::uint32_t>(asked.size());
  std::ranges::sort(asked);
  const auto sectors = static_cast<std::uint32_t>(lanes - std::ranges::unique(asked).size());
  return {1, lanes, sectors, std::min(sectors, divide_up(lanes * copy.bytes, kSectorBytes))};
}

std::vector<LaneMask> wavefronts_of(const LaneCopy& copy) {
  std::vector<LaneMask> turns;
  if (passes_banks(copy)) {
    const std::uint32_t group = kCopyLineBytes / copy.bytes;
    std::array rivals = bank_peers(copy.writing, copy.shared, copy.bytes);
    std::ranges::transform(rivals, bank_peers(copy.skips_l1 ? 0 : copy.reading, copy.global, copy.bytes),
                           rivals.begin(), std::bit_or());
    for (std::uint32_t first = 0; first < kWarpSize; first += group)
      serve_group(copy.writing & ~LaneMask{0} >> (kWarpSize - group) << first, rivals, turns);
  }
  if (copy.skips_l1) serve_from_l2(copy, turns);
  return turns;
}

Tally store_cost(const LaneCopy& copy) {
  if (copy.writing == 0) return {};
  return {1, static_cast<std::uint64_t>(std::popcount(copy.writing)), wavefronts_of(copy).size(),
          (passes_banks(copy) ? fewest_wavefronts(copy.writing, copy.bytes) : 0) +
              (copy.skips_l1 ? fewest_wavefronts(copy.reading, copy.bytes) : 0)};
}

}  // namespace wg
