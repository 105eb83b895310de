#include "benchmarks/large_runs.h"

#include <algorithm>
#include <queue>
#include <random>

#include "core/analysis/costs/occupancy.h"
#include "core/file/recording_reader.h"
#include "core/file/recording_writer.h"
#include "core/system/files.h"
#include "core/trace/retell.h"

namespace wg {
namespace {

/// The bundled transpose is of 2048 x 2048 floats, in tiles of 32 x 32.
constexpr std::uint64_t kTileBytes = 128;
constexpr std::uint64_t kTileRowBytes = 32 * 2048 * sizeof(float);
/// How far the tiles of its block (3, 1) can move either way and stay inside.
constexpr std::uint64_t kTilesToGo = 60;
constexpr Dim3 kModelBlock{3, 1, 0};
constexpr std::uint64_t kFootprintEntries = 16384;

/// Each block takes the first place that is free, for a time of its own.
Schedule schedule_of(const Device& device, const LaunchBegin& begin) {
  using Place = std::pair<std::uint64_t, std::uint16_t>;
  std::priority_queue<Place, std::vector<Place>, std::greater<>> free_from;
  for (std::uint32_t slot = 0; slot < begin.occupancy->blocks_per_sm * device.sm_count; ++slot)
    free_from.emplace(slot / device.sm_count, slot % device.sm_count);
  std::minstd_rand random(begin.launch);
  Schedule schedule{.launch = begin.launch};
  for (std::uint64_t block = 0; block < begin.grid.volume(); ++block) {
    const auto [ns, sm] = free_from.top();
    free_from.pop();
    schedule.sm.push_back(sm);
    schedule.start_ns.push_back(ns);
    free_from.emplace(schedule.end_ns.emplace_back(ns + 1500 + random() % 1000), sm);
  }
  return schedule;
}

Footprints footprints_of(const Footprints& model, const LaunchBegin& begin) {
  Footprints footprints = model;
  footprints.launch = begin.launch;
  footprints.blocks_per_entry = (begin.grid.volume() - 1) / kFootprintEntries + 1;
  const std::uint64_t entries = (begin.grid.volume() - 1) / footprints.blocks_per_entry + 1;
  for (Footprint& footprint : footprints.arrays) {
    for (std::vector<std::uint64_t>* parts : {&footprint.loads, &footprint.stores}) {
      const std::vector<std::uint64_t> own = std::exchange(*parts, {});
      for (std::uint64_t entry = 0; entry < entries; ++entry) parts->push_back(own[entry * own.size() / entries]);
    }
  }
  return footprints;
}

/// The warp's events but its exit, again and again, with other tiles in each turn.
WarpTrace looped(const WarpTrace& model, std::uint32_t events, std::uint64_t turn_cycles) {
  WarpTrace warp;
  const std::size_t body = model.events.size() - 1;
  for (std::uint32_t index = 0; index < events; ++index) {
    const std::uint64_t turn = index / body;
    const TraceEvent& event = model.events[index % body];
    warp.events.emplace_back(event.clock() + turn * turn_cycles, event.site(), event.mask(), event.detail(),
                             warp.addresses.size(), warp.values.size(), event.value_words(), event.space());
    if (event.space() == Space::None) continue;
    const std::uint64_t shift = turn % kTilesToGo * kTileBytes + turn / kTilesToGo % kTilesToGo * kTileRowBytes;
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      warp.addresses.push_back(model.addresses[event.first_address() + lane] +
                               (event.space() == Space::Global ? shift : 0));
      warp.values.push_back(model.values[event.first_value() + lane]);
    }
  }
  return warp;
}

class RunMaker {
 public:
  RunMaker() {
    read_recording(bundled_recording(), [this](Event event) { model_.apply(std::move(event)); });
    events_ = {model_.info(), Sources{.files = model_.files()}, *model_.device()};
    for (const Launch& launch : model_.launches()) events_.emplace_back(model_.kernel_of(launch));
  }

  struct Size {
    Dim3 grid{64, 64, 1};
    Dim3 block{32, 32, 1};
    std::uint32_t traced_blocks = 1;
    std::uint32_t warp_events = 5;
  };

  /// `kernel` is 0 for the naive transpose, and 1 or 2 for a tiled one.
  void add(std::size_t kernel, const Size& size) {
    const Launch& model = model_.launches()[kernel];
    Launch launch{.begin = model.begin, .arrays = model.arrays, .counts = model.counts, .timing = model.timing};
    LaunchBegin& begin = launch.begin;
    begin.launch = launch.counts->launch = launch.timing->launch = ++launches_;
    begin.grid = size.grid;
    begin.block = size.block;
    *begin.occupancy = occupancy_on(*model_.device(), needs_of(*model_.device(), begin));
    launch.footprints = footprints_of(*model.footprints, begin);
    launch.schedule = schedule_of(*model_.device(), begin);
    std::ranges::move(events_of(launch), std::back_inserter(events_));
    if (size.traced_blocks == 0) return;

    const BlockTrace& once = model.traces.at(model.begin.grid.index_of(kModelBlock));
    std::uint64_t turn_cycles = 0;
    for (const WarpTrace& warp : once.warps) turn_cycles = std::max(turn_cycles, warp.events.back().clock());
    for (std::uint32_t block = 0; block < size.traced_blocks; ++block) {
      BlockTrace trace{.launch = launches_, .block = block};
      for (std::uint32_t warp = 0; warp < warps_in(size.block); ++warp)
        trace.warps.push_back(looped(once.warps[warp], size.warp_events, turn_cycles));
      events_.emplace(events_.end() - 1, std::move(trace));
    }
  }

  [[nodiscard]] std::vector<Event> finish() {
    events_.emplace_back(*model_.end());
    return std::move(events_);
  }

 private:
  Recording model_;
  std::vector<Event> events_;
  std::uint32_t launches_ = 0;
};

}  // namespace

std::filesystem::path bundled_recording() { return data_folder() / "recordings/transpose.wgr"; }

std::vector<Event> large_run(Bulk bulk, std::uint32_t tenths) {
  RunMaker maker;
  if (bulk == Bulk::Blocks) {
    const auto side = [&](double full) { return static_cast<std::uint32_t>(full * std::sqrt(tenths / 10.0)); };
    maker.add(1, {.grid = {side(1024), side(1000), 1}, .block = {32, 8, 1}});
    maker.add(2, {.grid = {102'400 * tenths, 1, 1}, .block = {64, 1, 1}});
  } else if (bulk == Bulk::Launches) {
    std::minstd_rand random(tenths);
    for (std::uint32_t launch = 0; launch < 4000 * tenths; ++launch)
      maker.add(random() % 3, {.grid = {4, 4, 1}, .traced_blocks = 0});
  } else {
    const std::uint32_t blocks = bulk == Bulk::Events ? 32 : 1;
    maker.add(1, {.traced_blocks = blocks, .warp_events = 3200 * tenths / blocks});
    maker.add(2, {.warp_events = 100 * tenths});
  }
  return maker.finish();
}

void save_run(const std::vector<Event>& events, const std::filesystem::path& file) {
  RecordingWriter writer(file);
  for (const Event& event : events) writer.write(event);
}

}  // namespace wg
