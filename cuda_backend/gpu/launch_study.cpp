#include "cuda_backend/gpu/launch_study.h"

#include <fmt/format.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "cuda_backend/gpu/fault_findings.h"
#include "cuda_backend/gpu/schedule_pass.h"
#include "cuda_backend/gpu/time_pass.h"
#include "cuda_backend/gpu/trace_pass.h"

namespace wg::gpu {
namespace {

/// Each try finds at least one allocation that was made out of the hook's sight.
constexpr int kMaxCountTries = 32;
constexpr std::size_t kMaxUnusualBlocks = 2;
constexpr std::uint32_t kTracedLaunchesPerKernel = 16;

bool is_unknown_global(const SiteFault& site) {
  return site.fault.problem == probes::Problem::OutOfBounds && site.fault.space == probes::Space::Global;
}

/// Whether the host can read there. The address space that the driver reserves for device memory is mapped too, but
/// without access.
bool is_host_memory(std::uint64_t address) {
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{device_pointer<void>(address), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1;
}

/// Whether the address is just off the end of a known allocation, where no other kind of memory lies.
bool is_overrun(const MemoryMap& memory, std::uint64_t address) {
  constexpr std::uint64_t kReachBytes = 4096;
  const auto near = memory.by_base().upper_bound(address + kReachBytes);
  return address < kReachBytes || (near != memory.by_base().begin() &&
                                   address < std::prev(near)->first + std::prev(near)->second.bytes + kReachBytes);
}

}  // namespace

LaunchStudy::LaunchStudy(const StudySetup& setup, MemoryMap memory)
    : setup_(setup),
      memory_(std::move(memory)),
      replayer_(*setup.driver, *setup.request, *setup.plan, *setup.viewer, setup.settings->timeout_seconds),
      arrays_(*setup.plan, setup.request->arguments, memory_) {}

template <class Body>
void LaunchStudy::send(Body body) {
  body.launch = setup_.launch;
  setup_.viewer->send(std::move(body));
}

void LaunchStudy::notice(NoticeKind kind, std::string text) { send(Notice{.kind = kind, .text = std::move(text)}); }

void LaunchStudy::announce(const char* activity, float fraction) {
  setup_.viewer->send(Progress{.text = fmt::format("{} launch {}", activity, setup_.launch), .fraction = fraction});
}

void LaunchStudy::send_arrays() {
  if (arrays_sent_ == arrays_.list().size()) return;
  arrays_sent_ = arrays_.list().size();
  Arrays arrays;
  arrays.arrays = arrays_.list();
  send(std::move(arrays));
}

void LaunchStudy::send_counts(const CountPass& pass, double elapsed_ms, bool complete) {
  guard_->note_memory_use(arrays_);
  send_arrays();
  Counts counts = pass.counts(arrays_);
  counts.elapsed_ms = elapsed_ms;
  counts.complete = complete;
  if (!complete)
    announce("Counting",
             static_cast<float>(counts.blocks_finished) / static_cast<float>(setup_.request->grid.volume()));
  send(std::move(counts));
}

void LaunchStudy::run_passes() try {
  send_arrays();
  const std::vector<std::uint64_t> unusual = count();
  for (const std::string& text : setup_.plan->uncounted) notice(NoticeKind::Uncounted, text);
  if (const std::uint64_t bytes = replayer_.memory().bytes_on_host(); bytes > 0) {
    notice(NoticeKind::Limited,
           fmt::format("The GPU had no room for a copy of {} MiB of the program's memory. It was kept on "
                       "the host, which makes replays slower.",
                       (bytes + (1 << 20) - 1) >> 20));
  }
  if (has_faults_) {
    notice(NoticeKind::Limited,
           "The replays left out the bad accesses, and threads that fail an assert. There is no schedule or "
           "time, since those need the kernel as it is.");
  } else {
    schedule();
    announce("Timing");
    send(run_time_pass(replayer_));
    if (setup_.plan->prints)
      notice(NoticeKind::Limited, "The counts, schedule and time leave out the work inside printf.");
  }
  trace_chosen_blocks(unusual);
} catch (const PassTimeout& timeout) {
  give_up(timeout);
}

std::vector<std::uint64_t> LaunchStudy::count() {
  for (int tries = 0; tries < kMaxCountTries; ++tries) {
    announce("Counting");
    guard_.emplace(replayer_, memory_, arrays_, setup_.device->reserved_shared_bytes);
    CountPass pass(replayer_, *guard_, setup_.device->sm_count);
    replayer_.memory().save(memory_);
    if (setup_.plan->hidden_writes) replayer_.memory().mark_all_written();
    bool has_more_memory = false;
    double ticked_ms = 0;
    const std::optional<double> elapsed_ms = pass.run([&](double ms) {
      send_counts(pass, ticked_ms = ms, false);
      has_more_memory = discover_memory(guard_->faults());
      return !has_more_memory;
    });
    guard_->note_memory_use(arrays_);
    const std::vector<SiteFault> faults = guard_->faults();
    if (has_more_memory || discover_memory(faults)) continue;
    require_known_memory(faults);

    send_counts(pass, elapsed_ms.value_or(ticked_ms), elapsed_ms.has_value());
    if (!elapsed_ms)
      notice(NoticeKind::Limited, "The kernel went on for long after its error, so counting was stopped.");
    has_counts_ = true;
    has_faults_ = !faults.empty();
    for (Finding& finding :
         fault_findings(faults, *setup_.plan->kernel, setup_.request->grid, setup_.request->block, arrays_.list())) {
      send(std::move(finding));
    }
    if (setup_.budget->has_room()) {
      Footprints footprints = pass.footprints(arrays_);
      for (const Footprint& footprint : footprints.arrays)
        setup_.budget->spend(2 * std::span(footprint.loads).size_bytes());
      send(std::move(footprints));
    }
    std::vector<std::uint64_t> unusual = pass.blocks_with_unusual_barriers();
    if (has_faults_) unusual.insert(unusual.begin(), faults.front().fault.block);
    return unusual;
  }
  throw std::runtime_error("it uses too many allocations that were not made with the CUDA runtime");
}

bool LaunchStudy::discover_memory(std::span<const SiteFault> faults) {
  bool found = false;
  for (const SiteFault& site : faults) {
    if (is_unknown_global(site) && memory_.discover(*setup_.driver, site.fault.address)) found = true;
  }
  return found;
}

void LaunchStudy::require_known_memory(std::span<const SiteFault> faults) const {
  for (const SiteFault& site : faults) {
    if (!is_unknown_global(site) || is_overrun(memory_, site.fault.address)) continue;
    if (setup_.reaches_host_memory && is_host_memory(site.fault.address))
      throw std::runtime_error("it uses plain host memory");
    if (setup_.has_device_heap) throw std::runtime_error("it seems to use memory that a kernel got from malloc");
  }
}

void LaunchStudy::schedule() {
  if (!setup_.budget->has_room()) return;
  announce("Following the blocks of");
  Schedule schedule = run_schedule_pass(replayer_, setup_.device->sm_count);
  setup_.budget->spend(std::span(schedule.sm).size_bytes() + 2 * std::span(schedule.start_ns).size_bytes());
  send(std::move(schedule));
  if (setup_.request->grid.volume() > kMaxScheduledBlocks) {
    notice(NoticeKind::Limited, fmt::format("The schedule covers the first {} blocks only.", kMaxScheduledBlocks));
  }
}

void LaunchStudy::trace_chosen_blocks(std::span<const std::uint64_t> unusual) {
  const Dim3 grid = setup_.request->grid;
  std::vector<std::uint64_t> blocks;
  for (const Dim3 wanted : setup_.settings->trace_blocks) {
    if (wanted.x < grid.x && wanted.y < grid.y && wanted.z < grid.z) blocks.push_back(grid.index_of(wanted));
  }
  if (!setup_.budget->has_room()) {
    notice(NoticeKind::Limited,
           fmt::format("Schedules and traces have reached their limit of {} MiB for one run, so this launch "
                       "keeps its totals and time only.",
                       DetailBudget::kBytes >> 20));
    return;
  }
  if (setup_.earlier_launches < kTracedLaunchesPerKernel || has_faults_) {
    blocks.insert(blocks.end(), {0, grid.index_of({grid.x / 2, grid.y / 2, grid.z / 2}), grid.volume() - 1});
    blocks.insert(blocks.end(), unusual.begin(), unusual.begin() + std::min(unusual.size(), kMaxUnusualBlocks));
  } else if (blocks.empty()) {
    notice(NoticeKind::Limited,
           fmt::format("Only the first {} launches of a kernel are traced unasked.", kTracedLaunchesPerKernel));
  }
  std::ranges::sort(blocks);
  blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
  for (std::size_t first = 0; first < blocks.size(); first += probes::kMaxTracedBlocks) {
    trace(std::span(blocks).subspan(first, std::min<std::size_t>(probes::kMaxTracedBlocks, blocks.size() - first)));
  }
}

void LaunchStudy::trace_on_request(std::uint64_t block) try {
  if (has_counts_ && block < setup_.request->grid.volume()) trace(std::span(&block, 1));
} catch (const PassTimeout& timeout) {
  give_up(timeout);
}

void LaunchStudy::trace(std::span<const std::uint64_t> blocks) {
  announce("Tracing");
  std::vector<BlockTrace> traces = run_trace_pass(replayer_, *guard_, blocks);
  guard_->note_memory_use(arrays_);
  send_arrays();
  for (BlockTrace& trace : traces) {
    for (const WarpTrace& warp : trace.warps) {
      setup_.budget->spend(std::span(warp.events).size_bytes() + std::span(warp.addresses).size_bytes() +
                           std::span(warp.values).size_bytes());
      if (!warp.capped || std::exchange(has_capped_trace_, true)) continue;
      notice(NoticeKind::Limited,
             fmt::format("Traces keep the first {} events of each warp. The counts cover all.", kTraceCap));
    }
    send(std::move(trace));
  }
}

void LaunchStudy::give_up(const PassTimeout& timeout) {
  const Kernel& kernel = *setup_.plan->kernel;
  const std::uint64_t loop = timeout.has_stopped ? guard_->status().stopped_in_loop : 0;
  const bool knows_loop = loop >> 32 != 0;
  send(
      error_finding("timeout", knows_loop ? static_cast<std::int32_t>(loop >> 32) - 1 : kernel.file,
                    knows_loop ? static_cast<std::uint32_t>(loop) : kernel.line,
                    fmt::format("The kernel was still running{} after {} s, probes included, so the program was ended.",
                                knows_loop ? " this loop" : "", setup_.settings->timeout_seconds)));
  send(LaunchEnd{});
  throw EndProgram();
}

}  // namespace wg::gpu
