#include "cuda_backend/gpu/passes/trace_pass.h"

#include <algorithm>
#include <optional>

#include "cuda_backend/gpu/passes/trace_entries.h"

namespace wg::engine::gpu {
namespace {

/// The traced blocks often end long before the grid.
constexpr std::chrono::milliseconds kTraceTick{2};
/// Traces that would need more are capped earlier.
constexpr std::size_t kMaxTraceBytes = std::size_t{512} << 20;
/// Entries come to the host in pieces of about this size, so that they are still in its caches when they are read.
constexpr std::size_t kPieceBytes = std::size_t{4} << 20;

/// A buffer of up to this size needs no allocation.
std::size_t kept_bytes(const TraceRequest& request) { return request.is_frequent ? kScratchBytes : kSmallBufferBytes; }

/// When some threads leave early, an unchecked access of the others might fault. So would one to the shared memory of
/// a block that has left, by its cluster or by a bulk copy that is still on its way.
bool may_leave_early(const KernelRunner& runner) {
  return !runner.plan().unchecked_accesses && !runner.request().has_clusters() &&
         std::ranges::count(runner.plan().kernel->sites, SiteKind::BulkCopy, &Site::kind) == 0;
}

/// One replay, with room for some of the events of each thread.
class TraceRun {
 public:
  TraceRun(KernelRunner& runner, const TraceRequest& request, const probes::Control& control)
      : runner_(runner),
        request_(request),
        control_(control),
        block_threads_(runner.request().block.volume()),
        threads_(request.blocks.size() * block_threads_) {}

  /// How many events of each thread fit in a buffer of that size, but no more than the cap.
  [[nodiscard]] std::uint32_t room_in(std::size_t bytes) const {
    return static_cast<std::uint32_t>(std::clamp<std::size_t>(bytes / row_bytes(), 1, request_.cap));
  }

  /// Returns the most events that a thread has had, up to the cap.
  std::uint32_t run(AccessGuard& guard, std::uint32_t room) {
    set_up(room);
    const auto is_unfinished = [&](double /*ms*/ = 0) {
      lengths_ = runner_.side_stream().download(control_.trace_lengths, threads_);
      return std::ranges::min(lengths_) <= request_.cap;
    };
    // Once every traced thread has exited or reached the cap, the rest of the grid need not run.
    guard.run(control_, may_leave_early(runner_) ? is_unfinished : OnTick(), kTraceTick);
    was_cut_short_ = is_unfinished();
    for (std::uint32_t& length : lengths_) length &= ~probes::kLaneExited;
    return std::min(std::ranges::max(lengths_), request_.cap);
  }

  [[nodiscard]] std::vector<BlockTrace> traces() {
    std::vector<BlockTrace> traces;
    for (const std::uint64_t block : request_.blocks) {
      const std::size_t end = (traces.size() + 1) * block_threads_;
      BlockTrace& trace = traces.emplace_back();
      trace.block = block;
      for (std::size_t first = end - block_threads_; first < end; first += kWarpSize) {
        const WarpEntries entries = entries_of(first, std::min<std::size_t>(kWarpSize, end - first));
        trace.warps.push_back(assemble_warp(entries, request_.cap, runner_.plan().kernel->sites));
        if (was_cut_short_) trace.warps.back().capped = true;
      }
      start_clocks(trace);
    }
    return traces;
  }

 private:
  [[nodiscard]] std::size_t row_bytes() const { return threads_ * control_.entry_bytes; }

  void set_up(std::uint32_t room) {
    BufferLayout layout;
    const std::size_t blocks = layout.add<std::uint64_t>(request_.blocks.size());
    const std::size_t lengths = layout.add<std::uint32_t>(threads_);
    const std::size_t uses = layout.add<probes::RegionUse>(request_.known_uses.size());
    const std::size_t entries = layout.add<unsigned char>(room * row_bytes());
    const DeviceBuffer& buffer = buffer_.emplace(runner_.driver(), layout.bytes(), kept_bytes(request_));
    control_.traced_blocks = buffer.at<std::uint64_t>(blocks);
    control_.trace_lengths = buffer.at<std::uint32_t>(lengths);
    control_.trace = buffer.at<unsigned char>(entries);
    control_.trace_room = room;
    runner_.stream().zero(buffer.address(), buffer.bytes());
    runner_.stream().upload(control_.traced_blocks, request_.blocks);
    if (request_.known_uses.empty()) return;
    control_.known_uses = buffer.at<probes::RegionUse>(uses);
    runner_.stream().upload(control_.known_uses, request_.known_uses);
  }

  /// Of the warp that starts at the thread `first`. They are asked for in order, and last until the next call.
  [[nodiscard]] WarpEntries entries_of(std::size_t first, std::size_t lanes) {
    if (first + lanes > piece_end_) download_from(first);
    const std::size_t piece_row_bytes = (piece_end_ - piece_first_) * control_.entry_bytes;
    return {std::span(piece_).subspan((first - piece_first_) * control_.entry_bytes), control_.entry_bytes,
            piece_row_bytes, std::span(lengths_).subspan(first, lanes), control_.trace_room};
  }

  void download_from(std::size_t first) {
    const std::size_t rows = std::clamp(std::ranges::max(std::span(lengths_).subspan(first)), 1U, control_.trace_room);
    const std::size_t fitting = std::max<std::size_t>(kPieceBytes / (rows * control_.entry_bytes), kWarpSize);
    piece_first_ = first;
    piece_end_ = std::min(threads_, first + fitting);
    const std::size_t width = (piece_end_ - first) * control_.entry_bytes;
    piece_.resize(rows * width);
    runner_.stream().download_rows(piece_, control_.trace + first * control_.entry_bytes, width, row_bytes());
  }

  KernelRunner& runner_;
  const TraceRequest& request_;
  probes::Control control_;
  std::size_t block_threads_;
  std::size_t threads_;
  std::optional<DeviceBuffer> buffer_;
  std::vector<std::uint32_t> lengths_;
  bool was_cut_short_ = false;
  /// The entries of some of the threads.
  std::vector<unsigned char> piece_;
  std::size_t piece_first_ = 0;
  std::size_t piece_end_ = 0;
};

}  // namespace

std::vector<BlockTrace> run_trace_pass(KernelRunner& runner, AccessGuard& guard, const TraceRequest& request,
                                       probes::Control control) {
  control.pass = probes::Pass::Trace;
  control.traced_count = static_cast<std::uint32_t>(request.blocks.size());
  control.runs_traced_only = request.runs_traced_only ? 1 : 0;
  control.trace_cap = request.cap;
  control.entry_bytes = trace_entry_bytes(runner.plan().kernel->sites);
  TraceRun run(runner, request, control);
  // A replay in which only traced threads run ends by the cap, so it is cheap to learn from one how much room they
  // need.
  const bool is_short = request.runs_traced_only || request.blocks.size() == runner.request().grid.volume();
  const std::uint32_t most = run.room_in(kMaxTraceBytes);
  const std::uint32_t first_room = is_short ? run.room_in(std::min(kept_bytes(request), kPieceBytes) * 7 / 8) : most;
  const std::uint32_t needed = run.run(guard, first_room);
  // Threads that wait for each other do not take as many turns each time.
  if (needed > first_room && first_room < most) run.run(guard, std::min(most, needed + needed / 2));
  return run.traces();
}

}  // namespace wg::engine::gpu
