#include "cuda_backend/gpu/passes/trace_entries.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "cuda_backend/plan/traced_values.h"
#include "cuda_backend/probes/control.h"

namespace wg::engine::gpu {
namespace {

const unsigned char* entry_at(const WarpEntries& entries, std::size_t number, std::size_t lane) {
  return entries.bytes.subspan(number * entries.row_bytes + lane * entries.entry_bytes, entries.entry_bytes).data();
}

/// Those of the events' first lanes, by their clocks, which is their order for every lane.
std::vector<probes::TraceEntry> leading_entries(const WarpEntries& entries, std::uint32_t rows) {
  std::vector<probes::TraceEntry> leading;
  leading.reserve(rows);
  for (std::size_t number = 0; number < rows; ++number) {
    for (std::size_t lane = 0; lane < entries.lengths.size(); ++lane) {
      probes::TraceEntry entry;
      std::memcpy(&entry, entry_at(entries, number, lane), sizeof entry);
      if (entry.mask != 0 && number < entries.lengths[lane]) leading.push_back(entry);
    }
  }
  if (!std::ranges::is_sorted(leading, {}, &probes::TraceEntry::clock))
    std::ranges::stable_sort(leading, {}, &probes::TraceEntry::clock);
  return leading;
}

std::uint32_t value_words_of(const Site& site) {
  return site.operand_words != 0 ? site.operand_words : traced_value_bytes(site) / sizeof(std::uint32_t);
}

}  // namespace

std::uint32_t trace_entry_bytes(std::span<const Site> sites) {
  std::uint32_t value_bytes = alignof(probes::TraceEntry);
  for (const Site& site : sites) value_bytes = std::max(value_bytes, traced_value_bytes(site));
  return sizeof(probes::TraceEntry) + value_bytes;
}

WarpTrace assemble_warp(const WarpEntries& entries, std::uint32_t cap, std::span<const Site> sites) {
  const std::uint32_t longest = std::ranges::max(entries.lengths);
  std::vector<probes::TraceEntry> leading = leading_entries(entries, std::min(longest, entries.room));
  // No lane has more events than its warp, so as many of the warp's as there was room for are whole.
  const std::size_t kept = std::min<std::size_t>(leading.size(), longest > entries.room ? entries.room : cap);
  WarpTrace warp;
  warp.capped = leading.size() > kept || longest > entries.room;
  leading.resize(kept);

  std::size_t addresses = 0;
  std::size_t values = 0;
  warp.events.reserve(kept);
  for (const probes::TraceEntry& entry : leading) {
    const std::uint32_t words = value_words_of(sites[entry.site]);
    warp.events.emplace_back(entry.clock, entry.site, entry.mask, entry.detail, addresses, values, words,
                             static_cast<Space>(entry.space));
    addresses += words != 0 ? std::popcount(entry.mask) : 0;
    values += std::size_t{words} * std::popcount(entry.mask);
  }
  warp.addresses.resize(addresses);
  warp.values.resize(values);

  std::array<std::size_t, kWarpSize> events_of_lane{};
  std::uint64_t* address = warp.addresses.data();
  std::uint32_t* value = warp.values.data();
  for (const TraceEvent& event : warp.events) {
    for (std::uint32_t rest = event.mask(); rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      const std::size_t number = events_of_lane[lane]++;
      if (event.value_words() == 0) continue;
      const unsigned char* entry = entry_at(entries, number, lane);
      std::memcpy(address++, entry + offsetof(probes::TraceEntry, address), sizeof *address);
      for (std::uint32_t word = 0; word < event.value_words(); ++word)
        std::memcpy(value++, entry + sizeof(probes::TraceEntry) + word * sizeof *value, sizeof *value);
    }
  }
  return warp;
}

void start_clocks(BlockTrace& trace) {
  std::uint64_t first = UINT64_MAX;
  for (const WarpTrace& warp : trace.warps) {
    if (!warp.events.empty()) first = std::min(first, warp.events.front().clock());
  }
  for (WarpTrace& warp : trace.warps) {
    for (TraceEvent& event : warp.events) {
      event = TraceEvent(event.clock() - first, event.site(), event.mask(), event.detail(), event.first_address(),
                         event.first_value(), event.value_words(), event.space());
    }
  }
}

}  // namespace wg::engine::gpu
