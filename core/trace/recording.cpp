#include "core/trace/recording.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/trace/event_checks.h"

namespace wg {
namespace {

constexpr std::uint32_t kMaxSms = 4096;
/// Of warps or of blocks. Viewers draw a place for each.
constexpr std::uint32_t kMaxPerSm = 1024;

void check(const Occupancy& occupancy) {
  const auto is_known = [](Resource resource) { return resource <= Resource::MAX; };
  require(occupancy.blocks_per_sm <= kMaxPerSm && std::ranges::all_of(occupancy.limited_by, is_known),
          "an occupancy is impossible");
}

}  // namespace

void Recording::apply(Event event) {
  std::visit([this](auto& body) { add(std::move(body)); }, event);
  ++revision_;
}

Launch& Recording::launch_numbered(std::uint32_t number) {
  if (const auto trial = trials_.find(number); trial != trials_.end()) return trial->second;
  require(number >= 1 && number <= launches_.size(), "an event names an unknown launch");
  return launches_[number - 1];
}

void Recording::require_file(std::int32_t file) const {
  require(file >= -1 && std::cmp_less(file, files_.size()), "an event names an unknown source file");
}

void Recording::check_sites(std::span<const Site> sites) const {
  for (const Site& site : sites) {
    require_file(site.file);
    check_site(site, sites);
  }
}

void Recording::add(RunInfo info) { info_ = std::move(info); }

void Recording::add(Sources sources) {
  const bool only_adds = std::ranges::mismatch(files_, sources.files).in1 == files_.end();
  require(kernels_.empty() || only_adds, "the sources change under their kernels");
  files_ = std::move(sources.files);
}

void Recording::add(Device device) {
  require(device.sm_count >= 1 && device.sm_count <= kMaxSms &&
              std::max(device.warps_per_sm, device.blocks_per_sm) <= kMaxPerSm && launches_.empty(),
          "the device is impossible");
  device_ = std::move(device);
}

void Recording::add(Progress progress) { progress_ = std::move(progress); }

void Recording::add(Diagnostic diagnostic) {
  require(diagnostic.severity <= Severity::MAX, "a diagnostic has an unknown severity");
  diagnostics_.push_back(std::move(diagnostic));
}

void Recording::add(Output output) {
  require(output.stream <= OutputStream::MAX, "output is on an unknown stream");
  if (!output_.empty() && output_.back().stream == output.stream) {
    output_.back().bytes += output.bytes;
  } else {
    output_.push_back(std::move(output));
  }
}

void Recording::add(RunEnd end) {
  require(end.outcome <= Outcome::MAX, "the run ends in an unknown way");
  end_ = std::move(end);
  stopped_at_.reset();
  progress_ = {};
}

void Recording::add(Kernel kernel) {
  require(!kernels_.contains(kernel.id), "a kernel is described twice");
  require_file(kernel.file);
  check_sites(kernel.sites);
  for (const Listing* listing : {kernel.ptx.get(), kernel.sass.get()}) {
    if (listing == nullptr) continue;
    require(std::cmp_equal(std::ranges::count(listing->text, '\n'), listing->origins.size()),
            "a listing is incomplete");
    for (const LineOrigin& origin : listing->origins) {
      require_file(origin.file());
      require(origin.site() >= -1 && std::cmp_less(origin.site(), kernel.sites.size()) && origin.ptx() >= -1 &&
                  std::cmp_less(origin.ptx(), kernel.ptx ? kernel.ptx->origins.size() : 0),
              "a listing names an unknown instruction");
    }
  }
  const std::uint32_t id = kernel.id;
  kernels_.emplace(id, std::move(kernel));
}

void Recording::add(LaunchBegin begin) {
  require(device_.has_value(), "a launch comes before the device");
  require(kernels_.contains(begin.kernel), "a launch names an unknown kernel");
  if (begin.occupancy) check(*begin.occupancy);
  if (const std::uint32_t number = begin.launch; begin.trial) {
    require(number >= kFirstTrial && !trials_.contains(number), "a trial has a wrong number");
    require(begin.trial->of_launch >= 1 && begin.trial->of_launch <= launches_.size(),
            "a trial is of an unknown launch");
    require_file(begin.trial->file);
    trials_[number].begin = std::move(begin);
    return;
  }
  require(begin.launch == launches_.size() + 1, "launches are out of order");
  launches_.push_back({.begin = std::move(begin)});
}

void Recording::add(Verdict verdict) {
  Launch& launch = launch_numbered(verdict.launch);
  require(launch.begin.trial && verdict.result <= Result::MAX, "a verdict is on no trial");
  for (const ArrayDifference& difference : verdict.arrays) {
    require(difference.array < launch.arrays.size() && difference.elements_per_part > 0 &&
                std::has_single_bit(difference.element_bytes) && difference.element_bytes <= 8,
            "a verdict names an impossible array");
  }
  launch.verdict = std::move(verdict);
}

void Recording::add(Arrays arrays) {
  Launch& launch = launch_numbered(arrays.launch);
  require(arrays.arrays.size() >= launch.arrays.size(), "arrays have gone missing");
  check_arrays(arrays.arrays);
  launch.arrays = std::move(arrays.arrays);
}

void Recording::add(Counts counts) {
  Launch& launch = launch_numbered(counts.launch);
  const Kernel& kernel = kernel_of(launch);
  for (const SiteCount& count : counts.sites) {
    require(count.site < kernel.sites.size(), "a count names an unknown instruction");
    require(is_access(kernel.sites[count.site].kind) == is_concrete(count.space), "a count is in the wrong space");
  }
  for (const ArrayTraffic& traffic : counts.traffic) {
    require(traffic.array < launch.arrays.size(), "traffic names an unknown array");
  }
  launch.counts = std::move(counts);
}

void Recording::add(Footprints footprints) {
  Launch& launch = launch_numbered(footprints.launch);
  const std::uint64_t blocks = launch.begin.grid.volume();
  require(footprints.blocks_per_entry > 0 && blocks > 0, "footprints cover no block");
  const std::uint64_t entries = (blocks - 1) / footprints.blocks_per_entry + 1;
  for (const Footprint& footprint : footprints.arrays) {
    require(footprint.array < launch.arrays.size(), "a footprint names an unknown array");
    require(footprint.loads.size() == entries && footprint.stores.size() == entries, "a footprint misses blocks");
  }
  launch.footprints = std::move(footprints);
}

void Recording::add(Schedule schedule) {
  Launch& launch = launch_numbered(schedule.launch);
  const std::size_t blocks = schedule.sm.size();
  require(
      blocks <= launch.begin.grid.volume() && schedule.start_ns.size() == blocks && schedule.end_ns.size() == blocks,
      "a schedule does not fit its grid");
  for (std::size_t i = 0; i < blocks; ++i) {
    require(schedule.sm[i] < device_->sm_count, "a schedule names an unknown SM");
    require(schedule.start_ns[i] <= schedule.end_ns[i], "a block ends before it starts");
  }
  launch.schedule = std::move(schedule);
}

void Recording::add(BlockTrace trace) {
  Launch& launch = launch_numbered(trace.launch);
  check_trace(trace, launch.begin, kernel_of(launch).sites);
  const std::uint64_t block = trace.block;
  if (!launch.traces.contains(block)) launch.traces[block] = std::move(trace);
}

void Recording::add(Timing timing) { launch_numbered(timing.launch).timing = timing; }

void Recording::add(Finding finding) {
  require_file(finding.file);
  require(finding.severity <= Severity::MAX, "a finding has an unknown severity");
  if (finding.launch == 0) {
    require(finding.moments.empty(), "a finding of no launch names a thread");
    findings_.push_back(std::move(finding));
    return;
  }
  Launch& launch = launch_numbered(finding.launch);
  for (const Moment& moment : finding.moments) {
    require(moment.site() < kernel_of(launch).sites.size() && moment.block() < launch.begin.grid.volume() &&
                moment.thread() < launch.begin.block.volume() && moment.space() <= Space::Constant,
            "a finding names an unknown thread or instruction");
  }
  launch.findings.push_back(std::move(finding));
}

void Recording::add(Notice notice) {
  require(notice.kind <= NoticeKind::MAX, "a notice is of an unknown kind");
  launch_numbered(notice.launch).notices.push_back(std::move(notice));
}

void Recording::add(Stopped stopped) {
  stopped_at_ = launch_numbered(stopped.launch).begin.launch;
  ++stops_;
  progress_ = {};
}

void Recording::add(LaunchEnd end) {
  launch_numbered(end.launch).ended = true;
  if (end.launch < kFirstTrial) stopped_at_.reset();
  progress_ = {};
}

void Recording::add(Inputs inputs) { launch_numbered(inputs.launch).input_checksum = inputs.checksum; }

void Recording::add(HostCall call) {
  require(call.kind <= HostCallKind::MAX && call.host_memory <= HostMemory::MAX, "a host call is of an unknown kind");
  require_file(call.file);
  if (uses_device_memory(call.kind)) {
    host_calls_[static_cast<std::uint32_t>(launches_.size())].push_back(std::move(call));
  } else {
    other_calls_.push_back(std::move(call));
  }
}

void Recording::add(CallValues values) {
  const std::uint32_t call = values.call;
  call_values_[call] = std::move(values);
}

void Recording::add(const CallTimes& times) {
  for (const CallTime& time : times.times) {
    require(time.host_start_ns() <= time.host_end_ns() && time.start_ns() <= time.end_ns(),
            "a call ends before it starts");
  }
  for (const CallTime& time : times.times) call_times_[time.call()] = time;
}

void Recording::add(Cells cells) {  // NOLINT(performance-unnecessary-value-param): its layers are moved from
  Launch& launch = launch_numbered(cells.launch);
  require(cells.array < launch.arrays.size(), "cells name an unknown array");
  const CellWindow& window = cells.window;
  require(fits_in(window, launch.arrays[cells.array].bytes), "cells lie outside their array");
  std::map<std::uint64_t, KeptLayer> added;
  const auto keep = [&](const std::unique_ptr<Layer>& layer, std::uint64_t bytes_each) -> KeptLayer {
    if (!layer) return {};
    const auto earlier = layers_.find(layer->hash);
    KeptLayer& kept = earlier != layers_.end() ? earlier->second : added[layer->hash];
    if (!kept.bytes) kept = {layer->hash, std::make_shared<const std::vector<std::uint8_t>>(std::move(layer->bytes))};
    require(kept.bytes->size() == window.count() * bytes_each, "cells lack their values");
    return kept;
  };
  KeptCells kept{.array = cells.array,
                 .window = window,
                 .before = keep(cells.before, window.cell_bytes),
                 .after = keep(cells.after, window.cell_bytes),
                 .states = keep(cells.states, 1),
                 .writers = keep(cells.writers, sizeof(std::uint64_t)),
                 .reads = keep(cells.reads, sizeof(std::uint32_t))};
  require(kept.before.bytes && kept.after.bytes && kept.states.bytes, "cells lack their values");
  launch.cells.push_back(std::move(kept));
  layers_.merge(added);
}

void Recording::add(Twin twin) {
  require(kernels_.contains(twin.kernel), "a twin names an unknown kernel");
  check_sites(twin.sites);
  check_marks(twin);
  for (const TwinLine& line : twin.lines) require_file(line.file);
  for (const Variable& variable : twin.variables) require_file(variable.file);
  const std::uint32_t kernel = twin.kernel;
  twins_.try_emplace(kernel, std::move(twin));
}

void Recording::add(Steps steps) {
  Launch& launch = launch_numbered(steps.launch);
  const Twin* twin = twin_of(launch);
  require(twin != nullptr, "steps come before their twin");
  check_arrays(steps.arrays);
  for (const BlockTrace& trace : steps.blocks) check_trace(trace, launch.begin, twin->sites);
  KeptSteps& kept = launch.steps;
  if (steps.arrays.size() >= kept.arrays.size()) kept.arrays = std::move(steps.arrays);
  if (kept.remark.empty()) kept.remark = std::move(steps.remark);
  for (BlockTrace& trace : steps.blocks) {
    const std::uint64_t block = trace.block;
    kept.blocks.try_emplace(block, std::move(trace));
  }
}

const Twin* Recording::twin_of(const Launch& launch) const {
  const auto found = twins_.find(launch.begin.kernel);
  return found == twins_.end() ? nullptr : &found->second;
}

std::span<const HostCall> Recording::host_calls_after(std::uint32_t launch) const {
  const auto found = host_calls_.find(launch);
  return found == host_calls_.end() ? std::span<const HostCall>() : found->second;
}

}  // namespace wg
