// The events of a tiled transpose on a made-up GPU, for tests that need to know every address and time.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <string>
#include <vector>

#include "core/trace/recording.h"

namespace wg::sample {

inline constexpr std::uint32_t kSms = 4;
inline constexpr std::uint32_t kSlots = 2;
inline constexpr std::uint64_t kBlockNs = 1000;
inline constexpr std::uint64_t kIn = 0x10000000000;
inline constexpr std::uint64_t kOut = 0x20000000000;
inline constexpr std::uint64_t kTile = 1024;

/// The kernel's sites, which are also each warp's events in order.
enum SiteIndex : std::uint32_t { kGlobalLoad, kSharedStore, kBarrier, kSharedLoad, kGlobalStore };

inline constexpr const char* kSource = R"(__global__ void tiled(float* out, const float* in) {
  tile[ty][tx] = in[y * n + x];
  __syncthreads();  // 100%s ##sure
  out[y * n + x] = tile[tx][ty];
}
)";

/// Builds an event, whose generated type has no designated initialisers.
template <typename T, typename Fill>
T make(Fill fill) {
  T value;
  fill(value);
  return value;
}

inline Site site(SiteKind kind, Space space, std::uint32_t line, std::uint32_t bytes = 4) {
  return make<Site>([&](Site& s) {
    s.kind = kind;
    s.space = space;
    s.file = 0;
    s.line = line;
    s.bytes = s.machine_bytes = s.component_bytes = bytes;
  });
}

inline Array floats(const char* name, Space space, std::uint64_t base, std::uint64_t count, std::uint32_t rank = 0) {
  return make<Array>([&](Array& a) {
    a.name = name;
    a.type = "float";
    a.element_bytes = 4;
    a.rank = rank;
    a.space = space;
    a.base = a.origin = base;
    a.bytes = 4 * count;
  });
}

/// Appends an access in which each lane's value is its number, as a float.
inline void add_access(WarpTrace& warp, std::uint64_t clock, std::uint32_t site_index, Space space,
                       const std::function<std::uint64_t(std::uint64_t lane)>& address, LaneMask mask = ~0U) {
  warp.events.emplace_back(clock, site_index, mask, 0, warp.addresses.size(), warp.values.size(), 1, space);
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (((mask >> lane) & 1U) == 0) continue;
    warp.addresses.push_back(address(lane));
    warp.values.push_back(std::bit_cast<std::uint32_t>(static_cast<float>(lane)));
  }
}

inline Kernel kernel() {
  return make<Kernel>([](Kernel& k) {
    k.name = "tiled";
    k.file = 0;
    k.line = 1;
    k.sites = {site(SiteKind::Load, Space::Global, 2), site(SiteKind::Store, Space::Shared, 2),
               site(SiteKind::Barrier, Space::None, 3), site(SiteKind::Load, Space::Shared, 4),
               site(SiteKind::Store, Space::Global, 4)};
  });
}

inline std::vector<Event> preamble() {
  std::vector<Event> events;
  events.emplace_back(make<RunInfo>([](RunInfo& info) {
    info.program = "sample.cu";
    info.engine = "gpu";
  }));
  events.emplace_back(make<Sources>([](Sources& sources) {
    sources.files.emplace_back().name = "sample.cu";
    sources.files.back().text = kSource;
  }));
  events.emplace_back(make<Device>([](Device& device) {
    device.name = "Test GPU";
    device.sm_count = kSms;
    device.warps_per_sm = 64;
    device.blocks_per_sm = 32;
    device.registers_per_sm = 65536;
  }));
  events.emplace_back(kernel());
  return events;
}

inline RunEnd run_end(Outcome outcome, const std::string& message = "") {
  return make<RunEnd>([&](RunEnd& end) {
    end.outcome = outcome;
    end.message = message;
  });
}

struct Transpose {
  std::uint32_t launch = 1;
  Dim3 grid{4, 4, 1};
  Dim3 block{32, 32, 1};
  std::uint64_t padding = 0;

  [[nodiscard]] std::uint64_t width() const { return std::uint64_t{32} * grid.x; }

  template <typename T>
  [[nodiscard]] T event() const {
    return make<T>([&](T& value) { value.launch = launch; });
  }

  [[nodiscard]] LaunchBegin begin() const {
    auto result = event<LaunchBegin>();
    result.grid = grid;
    result.block = block;
    result.static_shared_bytes = 4096;
    result.occupancy = std::make_unique<Occupancy>();
    result.occupancy->blocks_per_sm = kSlots;
    result.occupancy->limited_by = {Resource::Warps};
    result.occupancy->registers_per_block = 16384;
    result.occupancy->shared_bytes_per_block = 5120;
    result.occupancy->shared_bytes_per_sm = 102400;
    return result;
  }

  [[nodiscard]] Arrays arrays() const {
    auto result = event<Arrays>();
    result.arrays = {floats("out", Space::Global, kOut, width() * width()),
                     floats("in", Space::Global, kIn, width() * width()),
                     floats("tile", Space::Shared, kTile, 32 * (32 + padding), 2)};
    return result;
  }

  /// The reading once `finished` blocks are done.
  [[nodiscard]] Counts counts(std::uint64_t finished) const {
    auto result = event<Counts>();
    result.complete = finished == grid.volume();
    result.elapsed_ms = static_cast<double>(finished);
    result.blocks_finished = finished;
    result.blocks_started = std::min(grid.volume(), finished + 2);
    const std::uint64_t requests = 32 * finished;
    const auto add = [&](SiteIndex index, std::uint64_t cost, std::uint64_t ideal) {
      SiteCount& count = result.sites.emplace_back();
      count.site = index;
      count.space = kernel().sites[index].space;
      count.tally = {requests, 32 * requests, cost * requests, ideal * requests};
    };
    add(kGlobalLoad, 4, 4);
    add(kSharedStore, 1, 1);
    add(kSharedLoad, padding == 0 ? 32 : 1, 1);
    add(kGlobalStore, 4, 4);
    result.traffic.resize(2);
    result.traffic[1].array = 1;
    result.traffic[0].store_sectors = result.traffic[1].load_sectors = 4 * requests;
    return result;
  }

  /// Blocks run in waves of eight, in order, each for kBlockNs.
  [[nodiscard]] Schedule schedule() const {
    auto result = event<Schedule>();
    for (std::uint64_t index = 0; index < grid.volume(); ++index) {
      result.sm.push_back(index % kSms);
      result.start_ns.push_back(index / (kSms * kSlots) * kBlockNs);
      result.end_ns.push_back(result.start_ns.back() + kBlockNs);
    }
    return result;
  }

  /// Block n loads part n of `in`.
  [[nodiscard]] Footprints footprints() const {
    auto result = event<Footprints>();
    result.blocks_per_entry = 1;
    Footprint& in = result.arrays.emplace_back();
    in.array = 1;
    in.stores.resize(grid.volume());
    for (std::uint64_t index = 0; index < grid.volume(); ++index) in.loads.push_back(std::uint64_t{1} << (index % 64));
    return result;
  }

  /// Needs the block to be 32 × 32.
  [[nodiscard]] BlockTrace trace(std::uint64_t index) const {
    auto result = event<BlockTrace>();
    result.block = index;
    const Dim3 at = grid.position_of(index);
    for (std::uint64_t y = 0; y < 32; ++y) {
      WarpTrace& warp = result.warps.emplace_back();
      const auto matrix = [&](std::uint64_t row, std::uint64_t column, std::uint64_t x) {
        return 4 * ((32 * row + y) * width() + 32 * column + x);
      };
      add_access(warp, y, kGlobalLoad, Space::Global, [&](auto x) { return kIn + matrix(at.y, at.x, x); });
      add_access(warp, 100 + y, kSharedStore, Space::Shared,
                 [&](auto x) { return kTile + 4 * (y * (32 + padding) + x); });
      warp.events.emplace_back(200 + y, kBarrier, ~0U, 0, 0, 0, 0, Space::None);
      add_access(warp, 300 + y, kSharedLoad, Space::Shared,
                 [&](auto x) { return kTile + 4 * (x * (32 + padding) + y); });
      add_access(warp, 400 + y, kGlobalStore, Space::Global, [&](auto x) { return kOut + matrix(at.x, at.y, x); });
    }
    return result;
  }

  /// Everything up to the stop, with block (3, 1) traced where the shape allows.
  [[nodiscard]] std::vector<Event> events() const {
    std::vector<Event> all{begin(), arrays(), counts(grid.volume()), footprints(), schedule()};
    if (block == Dim3{32, 32, 1} && grid.x > 3 && grid.y > 1) all.emplace_back(trace(grid.index_of({3, 1, 0})));
    all.emplace_back(event<Stopped>());
    return all;
  }
};

inline void apply_all(Recording& recording, std::vector<Event> events) {
  for (Event& event : events) recording.apply(std::move(event));
}

}  // namespace wg::sample
