#include "viz/model/map/map_subject.h"

#include <algorithm>
#include <tuple>

#include "core/analysis/arrays/array_shapes.h"
#include "core/analysis/arrays/components.h"
#include "core/analysis/placement/placement_fit.h"
#include "core/analysis/placement/unread_cells.h"
#include "viz/model/map/series.h"
#include "viz/model/map/traced_cells.h"

namespace wg::viz {
namespace {

constexpr std::uint64_t kMostCheckedWriters = 2048;
constexpr std::size_t kMostMapArrays = 16;

/// It starts with the number of windows.
std::array<std::size_t, 7> stamp_of(const Recording& recording, const Launch& launch) {
  return {launch.cells.size(),         launch.arrays.size(),        launch.traces.size(),  launch.counts.has_value(),
          recording.end().has_value(), recording.launches().size(), launch.findings.size()};
}

/// The launch itself, or if it has no traces, an earlier one of its series that has.
const Launch& traced_twin_of(const Recording& recording, const Launch& launch, std::span<const std::uint32_t> series) {
  const Launch* traced = &launch;
  if (!launch.traces.empty()) return *traced;
  for (const std::uint32_t number : series) {
    const Launch& other = recording.launches()[number - 1];
    if (!other.traces.empty() && other.begin.arguments == launch.begin.arguments) traced = &other;
  }
  return *traced;
}

/// Of cells that one thread wrote once.
std::vector<KnownWriter> known_writers(const MapArray& array, const LaunchBegin& launch) {
  std::vector<KnownWriter> writers;
  if (array.patches.empty() || array.is_from_traces) return writers;
  const Patch& patch = array.patches.front();
  // Odd, so that it does not keep to one column.
  const std::uint64_t step = (patch.cells.window.count() / kMostCheckedWriters) | 1;
  for (std::uint64_t index = 0; index < patch.cells.window.count(); index += step) {
    const CellFacts facts = facts_of(patch.cells, index, launch);
    if (facts.writer && !facts.has(cell_state::kManyWriters)) writers.push_back({patch.spot_of(index), *facts.writer});
  }
  return writers;
}

void add_patches(MapArray& array, const Recording& recording, const Launch& launch) {
  const auto add = [&](const KeptCells& cells) {
    if (cells.array != array.index) return;
    if (std::optional<Patch> patch = Patch::of(cells, array.geometry)) array.patches.push_back(std::move(*patch));
  };
  std::ranges::for_each(launch.cells, add);
  array.is_from_traces = array.patches.empty();
  if (array.is_from_traces) {
    std::ranges::for_each(traced_cells(recording.kernel_of(launch), launch, array.index, array.geometry), add);
    return;
  }
  std::ranges::stable_sort(array.patches, std::greater(), &Patch::cells_per_sample);
  array.unread = unread_cells(recording, launch, array.patches.front().cells);
}

bool has_race_on(const Launch& launch, const Array& array) {
  return std::ranges::any_of(launch.findings, [&](const Finding& finding) {
    return finding.kind == FindingKind::Race && std::ranges::any_of(finding.moments, [&](const Moment& moment) {
             return moment.space() == array.space && moment.address() - array.base < array.bytes;
           });
  });
}

void add_uses(MapArray& array, const Kernel& kernel, const Launch& launch, const Launch& traced) {
  if (launch.counts) {
    const auto traffic = std::ranges::find(launch.counts->traffic, array.index, &ArrayTraffic::array);
    array.is_read = traffic != launch.counts->traffic.end() && traffic->load_sectors > 0;
    array.is_written = traffic != launch.counts->traffic.end() && traffic->store_sectors > 0;
  }
  if (array.index < traced.arrays.size() && traced.arrays[array.index].bytes == array.array.bytes) {
    const ArraySightings seen = sightings_of(kernel, traced, traced.arrays[array.index], array.geometry);
    array.placement = fit_placement(launch.begin, array.geometry, seen, known_writers(array, launch.begin));
    array.is_read = array.is_read || seen.is_read;
    array.is_written = array.is_written || seen.is_written;
  }
  array.is_raced = has_race_on(launch, array.array);
  array.take_census(launch.begin);
}

void add_wanted(MapArray& array, const Launch& launch, const WrongCells& wrong) {
  for (const WrongCell& cell : wrong) {
    if (cell.launch != launch.begin.launch || cell.base != array.array.base) continue;
    if (const std::optional<Spot> spot = array.geometry.spot_of(cell.byte)) array.wanted.emplace(*spot, cell.wanted);
  }
}

void add_traced(MapArray& array, const Kernel& kernel, const Launch& launch) {
  // Unless each cell has one writer, a later block may have replaced what a traced one wrote.
  if (!array.is_sampled() || (array.is_written && !(array.placement && array.placement->writes))) return;
  for (const KeptCells& cells : traced_cells(kernel, launch, array.index, array.geometry)) {
    if (std::optional<Patch> patch = Patch::of(cells, array.geometry)) array.traced.push_back(std::move(*patch));
  }
}

}  // namespace

MapSubject MapSubject::of(const Recording& recording, const Launch& launch, const WrongCells& wrong) {
  MapSubject subject{.launch = &launch, .stamp = stamp_of(recording, launch)};
  if (!launch.begin.trial) subject.series = series_of(recording, launch.begin.launch);
  const Kernel& kernel = recording.kernel_of(launch);
  const Launch& traced = traced_twin_of(recording, launch, subject.series);
  if (subject.series.size() < kLeastSeries) subject.series.clear();
  const std::vector<Array> shaped = launch.cells.empty() ? shaped_arrays(kernel, launch) : launch.arrays;
  for (std::uint32_t index = 0; index < shaped.size() && subject.arrays.size() < kMostMapArrays; ++index) {
    const Array& array = shaped[index];
    MapArray shown{.index = index, .array = array, .geometry = Geometry::of(array)};
    if ((array.space != Space::Global && array.space != Space::Constant) || shown.geometry.cells() == 0) continue;
    shown.fields = fields_of(array);
    add_wanted(shown, launch, wrong);
    add_patches(shown, recording, launch);
    add_uses(shown, kernel, launch, traced);
    add_traced(shown, kernel, launch);
    subject.arrays.push_back(std::move(shown));
  }
  const auto is_unused = [](const MapArray& array) {
    return !array.is_read && !array.is_written && array.wanted.empty();
  };
  if (!std::ranges::all_of(subject.arrays, is_unused)) std::erase_if(subject.arrays, is_unused);
  std::ranges::stable_sort(subject.arrays, {}, &MapArray::is_written);
  return subject;
}

std::optional<MapSubject> MapSubject::with_new_detail(const Recording& recording, const Launch& shown) const {
  const auto now = stamp_of(recording, shown);
  if (launch != &shown || !std::ranges::equal(std::span(now).subspan(1), std::span(stamp).subspan(1)))
    return std::nullopt;
  MapSubject subject = *this;
  subject.stamp = now;
  for (const KeptCells& cells : std::span(shown.cells).subspan(stamp.front())) {
    const auto array = std::ranges::find(subject.arrays, cells.array, &MapArray::index);
    if (array == subject.arrays.end() || array->is_from_traces) return std::nullopt;
    std::optional<Patch> patch = Patch::of(cells, array->geometry);
    if (!patch) continue;
    const auto place =
        std::ranges::upper_bound(array->patches, patch->cells_per_sample(), std::greater(), &Patch::cells_per_sample);
    if (place == array->patches.begin()) return std::nullopt;
    array->patches.insert(place, std::move(*patch));
  }
  return subject;
}

bool MapSubject::is_current(const Recording& recording, const Launch& shown) const {
  return launch == &shown && stamp == stamp_of(recording, shown);
}

const MapArray* MapSubject::home(std::string_view focus) const {
  const auto worth = [&](const MapArray& array) {
    const bool goes_forwards = array.placement && std::ranges::min(array.placement->steps) > 0 &&
                               array.placement->firsts.front() <= array.placement->firsts.back();
    return std::tuple(!focus.empty() && array.array.name == focus, !array.wanted.empty(), array.geometry.rank > 1,
                      array.placement.has_value(), goes_forwards, array.is_written, array.geometry.cells());
  };
  return arrays.empty() ? nullptr : &*std::ranges::max_element(arrays, {}, worth);
}

const MapArray* MapSubject::with_base(Space space, std::uint64_t base) const {
  const auto found = std::ranges::find_if(
      arrays, [&](const MapArray& array) { return array.array.space == space && array.array.base == base; });
  return found != arrays.end() ? &*found : nullptr;
}

const Finding* MapSubject::error(const FindingKind& kind) const {
  const auto found = std::ranges::find_if(launch->findings, [&](const Finding& finding) {
    return finding.kind == kind && finding.severity == Severity::Error;
  });
  return found != launch->findings.end() ? &*found : nullptr;
}

std::optional<ThreadId> MapSubject::culprit(const FindingKind& kind) const {
  const Finding* finding = error(kind);
  if (finding == nullptr || finding->moments.empty()) return std::nullopt;
  return ThreadId{finding->moments.front().block(), finding->moments.front().thread()};
}

std::optional<ThreadId> MapSubject::telling_thread(ThreadId usual) const {
  for (const auto kind : {FindingKind::OutOfBounds, FindingKind::Race}) {
    if (const std::optional<ThreadId> thread = culprit(kind); thread && launch->traces.contains(thread->block))
      return thread;
  }
  const MapArray* shown = home();
  const auto is_error = [](const Finding& finding) { return finding.severity == Severity::Error; };
  if (shown == nullptr || !shown->placement || std::ranges::any_of(launch->findings, is_error)) return std::nullopt;
  const Placement& placement = *shown->placement;
  const auto works_at = [&](Spot spot) -> std::optional<ThreadId> {
    const std::optional<Sample> sample = shown->box().holds(spot) ? shown->sample_at(spot) : std::nullopt;
    const std::optional<PlacedThread> placed = shown->thread_at(spot);
    if (!sample || !placed || !launch->traces.contains(placed->id.block)) return std::nullopt;
    const CellFacts facts = facts_of(sample->patch->cells, sample->index, launch->begin);
    const bool is_its_writer =
        facts.has(cell_state::kWritten) && (shown->is_sampled() || facts.writer.value_or(placed->id) == placed->id);
    return (placement.writes || facts.writer ? is_its_writer : facts.reads > 0) ? std::optional(placed->id)
                                                                                : std::nullopt;
  };
  if (shown->geometry.rank == 1 && placement.threads_outside() > 0) {
    if (const auto last = works_at(shown->geometry.size - Spot{1, 1, 1})) return last;
  }
  if (shown->geometry.rank == 1 && works_at(placement.first_of(usual))) return std::nullopt;
  // Inside its block and off the diagonal, so that it has neighbours and a swap of x and y shows.
  const Dim3 sides = launch->begin.block;
  const auto inner = static_cast<std::uint32_t>(sides.index_of({sides.x / 2, sides.y / 4, sides.z / 2}));
  const Dim3 grid = launch->begin.grid;
  const std::uint64_t middle = grid.index_of({grid.x / 2, grid.y / 2, grid.z / 2});
  for (const ThreadId thread :
       {ThreadId{middle, inner}, ThreadId{usual.block, inner}, ThreadId{0, inner}, ThreadId{}}) {
    if (works_at(placement.to_array(placement.first_of(thread)))) return thread;
  }
  return std::nullopt;
}

}  // namespace wg::viz
