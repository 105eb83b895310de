#include "cuda_backend/cpu/execute/cells/cell_watch.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/trace/cell_state.h"
#include "core/trace/lanes.h"
#include "cuda_backend/cpu/execute/access/observed_access.h"
#include "cuda_backend/engine/cells/cell_windows.h"

namespace wg::engine::cpu {
namespace {

/// A shorter one takes less time to count than to look up.
constexpr std::uint32_t kTurnsOfALongSweep = 32;
constexpr std::size_t kMostLongSweeps = 1 << 16;

std::vector<std::uint8_t> values_in(const CellWindow& window, const std::byte* data) {
  std::vector<std::uint8_t> values(window.count() * window.cell_bytes);
  const std::size_t bytes = window.cell_bytes;
  for_each_row(window, [&](std::uint64_t first, std::uint64_t byte) {
    std::uint8_t* to = &values[first * bytes];
    if (window.column_step == bytes) {
      std::memcpy(to, data + byte, window.columns * bytes);
      return;
    }
    for (std::size_t column = 0; column < window.columns; ++column)
      std::memcpy(to + column * bytes, data + byte + column * window.column_step, bytes);
  });
  return values;
}

/// Calls `visit` with each run of the access's lanes, and the lane at which it starts.
template <class Visit>
void for_each_run(const ObservedAccess& observed, std::uint32_t bytes, const Visit& visit) {
  const WarpAccess& access = observed.lanes();
  const std::int64_t* offsets = access.offsets;
  if (access.lanes == kAllLanes && offsets == observed.pattern().offsets().data() &&
      observed.pattern().halves_have_stride(offsets[1])) {
    const U32 lanes = observed.pattern().has_stride(offsets[1]) ? kWarpSize : kHalfWarp;
    for (U32 first = 0; first < kWarpSize; first += lanes)
      visit(LaneRun{access.address_of(first), offsets[1], lanes, bytes}, first);
    return;
  }
  for (LaneMask rest = access.lanes; rest != 0;) {
    const U32 first = std::countr_zero(rest);
    const U32 most = std::countr_one(rest >> first);
    LaneRun run{access.address_of(first), most > 1 ? offsets[first + 1] - offsets[first] : 0, 1, bytes};
    while (run.lanes < most && offsets[first + run.lanes] - offsets[first + run.lanes - 1] == run.stride) ++run.lanes;
    visit(run, first);
    rest &= ~(kAllLanes >> (kWarpSize - run.lanes) << first);
  }
}

bool has_unseen_accesses(const Program& program) {
  return std::ranges::any_of(program.ops, [](const Op& op) {
    return op.code == Code::Fetch || op.code == Code::SurfaceLoad || op.code == Code::SurfaceStore;
  });
}

}  // namespace

/// Keeps a round's accesses, and hands them over at its end.
class CellWatch::OfBlock final : public BlockObserver {
 public:
  OfBlock(CellWatch& whole, BlockState& block) : whole_(whole), block_(block), latest_(whole.launch_.sites.size()) {}

  [[nodiscard]] bool watches(Space space) const override {
    return space == Space::Constant && !whole_.constant_.empty();
  }

  bool subscribes(const RegionUse& use, AccessKind /*kind*/) override {
    const auto found = whole_.global_.find(use.region().base);
    if (found == whole_.global_.end()) return false;
    if (use.index() >= windows_.size()) windows_.resize(use.index() + 1);
    windows_[use.index()] = &found->second;
    return true;
  }

  void access(const ObservedAccess& access) override {
    const Windows* windows = access.space() == Space::Global ? windows_[access.use().index()] : &whole_.constant_;
    Latest& latest = latest_[access.at().site];
    const WarpAccess& lanes = access.lanes();
    // A loop's loads, and those of one warp after another, mostly move on by the same step with the same pattern.
    const auto step = static_cast<std::int64_t>(lanes.origin - latest.origin);
    if (latest.offsets != lanes.offsets || latest.version != access.pattern().version() ||
        latest.lanes != lanes.lanes || latest.windows != windows || (step != latest.step && latest.turns > 1))
      return begin(access, windows, latest);
    latest.origin = lanes.origin;
    latest.step = step;
    ++latest.turns;
  }

  void copy(const CopiedBytes& row) override {
    const Windows* windows = windows_[row.use.index()];
    const LaneRun run{.address = row.address, .lanes = 1, .bytes = row.bytes};
    if (row.kind == AccessKind::Load) return sweeps_.push_back({windows, run});
    writes_.push_back({windows, run, writer_of(row.thread), row.kind == AccessKind::Ordered});
  }

  void end_round() override {
    for (const std::uint32_t site : open_sites_) end_sweeps(std::exchange(latest_[site], {}));
    for (const Sweep& sweep : sweeps_) whole_.add(sweep);
    for (const Write& write : writes_) {
      for (WindowUses* window : *write.windows) {
        window->write(write.run, write.writer, write.is_atomic);
        if (write.is_atomic) window->read(write.run, 1);
      }
    }
    open_sites_.clear();
    sweeps_.clear();
    writes_.clear();
  }

 private:
  /// A site's latest load in this round, whose sweeps can still grow.
  struct Latest {
    const std::int64_t* offsets = nullptr;
    const Windows* windows = nullptr;
    std::uint64_t version = 0;
    std::uint64_t origin = 0;
    std::int64_t step = 0;
    LaneMask lanes = 0;
    std::uint32_t turns = 0;
    /// In `sweeps_`.
    std::uint32_t first_sweep = 0;
    std::uint32_t end_sweep = 0;
  };

  struct Write {
    const Windows* windows = nullptr;
    LaneRun run;
    std::uint64_t writer = 0;
    bool is_atomic = false;
  };

  [[nodiscard]] U64 writer_of(U32 thread) const {
    return 1 + block_.index * whole_.launch_.shape.block.volume() + thread;
  }

  void end_sweeps(const Latest& latest) {
    for (std::uint32_t i = latest.first_sweep; i < latest.end_sweep; ++i) {
      sweeps_[i].step = latest.step;
      sweeps_[i].turns = latest.turns;
    }
  }

  [[gnu::noinline]] void begin(const ObservedAccess& access, const Windows* windows, Latest& latest) {
    const Site& site = whole_.launch_.sites[access.at().site];
    if (site.kind != SiteKind::Load) return add_writes(access, site, windows);
    const std::uint32_t used = std::bit_width(used_bytes_of(site));
    if (used == 0) return;
    if (latest.turns == 0) open_sites_.push_back(access.at().site);
    end_sweeps(latest);
    const WarpAccess& lanes = access.lanes();
    const bool has_own_offsets = lanes.offsets != access.pattern().offsets().data();
    latest = {.offsets = has_own_offsets ? nullptr : lanes.offsets,
              .windows = windows,
              .version = access.pattern().version(),
              .origin = lanes.origin,
              .lanes = lanes.lanes,
              .turns = 1,
              .first_sweep = static_cast<std::uint32_t>(sweeps_.size())};
    for_each_run(access, used, [&](const LaneRun& run, U32 /*lane*/) { sweeps_.push_back({windows, run}); });
    latest.end_sweep = static_cast<std::uint32_t>(sweeps_.size());
  }

  void add_writes(const ObservedAccess& access, const Site& site, const Windows* windows) {
    const U64 writer = writer_of(access.at().warp * kWarpSize);
    const bool is_atomic = site.kind == SiteKind::Atomic;
    for_each_run(access, site.bytes,
                 [&](const LaneRun& run, U32 lane) { writes_.push_back({windows, run, writer + lane, is_atomic}); });
  }

  CellWatch& whole_;
  BlockState& block_;
  /// By RegionUse::index().
  std::vector<const Windows*> windows_;
  /// By site.
  std::vector<Latest> latest_;
  std::vector<std::uint32_t> open_sites_;
  std::vector<Sweep> sweeps_;
  std::vector<Write> writes_;
};

CellWatch::CellWatch(const LaunchState& launch, std::span<const Array> arrays, std::span<const CellRequest> requests)
    : launch_(launch) {
  for (const auto& [index, window] : requests) {
    const Array& array = arrays[index];
    const std::byte* data = data_of(array.space, array.base, window);
    if (data == nullptr) continue;
    watched_.push_back({array.space, array.base, window, values_in(window, data), {array.base, window}});
    Windows& windows = array.space == Space::Constant ? constant_ : global_[launch.memory->find(array.base)->base];
    windows.push_back(&watched_.back().uses);
  }
}

const std::byte* CellWatch::data_of(Space space, std::uint64_t base, const CellWindow& window) const {
  return launch_.data_at(space, base, window.byte_of(window.count() - 1) + window.cell_bytes);
}

std::unique_ptr<BlockObserver> CellWatch::for_block(BlockState& block) {
  return std::make_unique<OfBlock>(*this, block);
}

void CellWatch::add(const Sweep& sweep) {
  if (sweep.turns < kTurnsOfALongSweep) return count_reads(sweep, 1);
  ++long_sweeps_[sweep];
  if (long_sweeps_.size() == kMostLongSweeps) count_long_sweeps();
}

void CellWatch::count_reads(const Sweep& sweep, std::uint64_t times) {
  for (WindowUses* window : *sweep.windows) window->read_on(sweep.run, sweep.step, sweep.turns, times);
}

void CellWatch::count_long_sweeps() {
  for (const auto& [sweep, times] : std::exchange(long_sweeps_, {})) count_reads(sweep, times);
}

CellResult CellWatch::result_of(Watched& watched, const std::byte* data) const {
  CellResult result{.before = std::move(watched.before), .after = values_in(watched.window, data)};
  watched.uses.move_into(result);
  mark_set_before(result.states, watched.window, watched.base, launch_.memory->unwritten());
  if (watched.space == Space::Global && has_unseen_accesses(*launch_.program)) {
    const std::size_t bytes = watched.window.cell_bytes;
    for (std::size_t cell = 0; cell < result.states.size(); ++cell) {
      const bool has_changed = std::memcmp(&result.before[cell * bytes], &result.after[cell * bytes], bytes) != 0;
      result.states[cell] |= cell_state::kUsesUnknown | (has_changed ? cell_state::kWritten : 0);
    }
  }
  return result;
}

std::optional<std::vector<CellResult>> CellWatch::take(std::span<const Array> arrays,
                                                       std::span<const CellRequest> requests) {
  count_long_sweeps();
  std::vector<CellResult> results;
  for (const CellRequest& request : requests) {
    const Array& array = arrays[request.array];
    const auto found = std::ranges::find_if(watched_, [&](const Watched& each) {
      return each.space == array.space && each.base == array.base && each.window == request.window &&
             !each.before.empty();
    });
    const std::byte* data = data_of(array.space, array.base, request.window);
    if (found == watched_.end() || data == nullptr) return std::nullopt;
    results.push_back(result_of(*found, data));
  }
  return results;
}

}  // namespace wg::engine::cpu
