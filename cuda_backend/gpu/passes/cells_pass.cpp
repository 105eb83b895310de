#include "cuda_backend/gpu/passes/cells_pass.h"

#include <algorithm>
#include <cstddef>
#include <numeric>

#include "cuda_backend/gpu/passes/cell_lattice.h"

namespace wg::engine::gpu {
namespace {

constexpr std::uint32_t kCellsPerBlock = 256;

/// Hands out the parts of a buffer that starts at `start`.
class Places {
 public:
  explicit Places(std::uint64_t start) : start_(start) {}

  template <class T>
  void give(T*& place, std::size_t count) {
    place = device_pointer<T>(start_ + layout_.add<T>(count));
  }
  [[nodiscard]] std::size_t bytes() const { return layout_.bytes(); }

 private:
  std::uint64_t start_;
  BufferLayout layout_;
};

class CellsPass {
 public:
  CellsPass(KernelRunner& runner, AccessGuard& guard, std::span<const PlacedWindow> windows)
      : runner_(runner), guard_(guard), windows_(windows), order_(windows.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t index) { return region_of(windows[index]); });
    for (const std::size_t index : order_) jobs_.push_back(job_of(windows[index]));
    control_.pass = probes::Pass::Cells;
    control_.has_constant_jobs = std::ranges::count(windows, Space::Constant, &PlacedWindow::space) > 0 ? 1 : 0;
    set_sieves();
  }

  std::optional<std::vector<CellResult>> run() {
    const DeviceBuffer buffer(runner_.driver(), lay_out(0), kScratchBytes);
    lay_out(buffer.address());
    const Stream& stream = runner_.stream();
    stream.zero(buffer.address(), zeroed_bytes_);
    stream.upload<probes::CellJob>(control_.cell_jobs, jobs_);
    stream.upload<std::uint32_t>(control_.first_jobs, first_jobs());
    runner_.memory().restore_written();
    read(false);
    if (!guard_.run(control_)) return std::nullopt;
    read(true);
    return results();
  }

 private:
  [[nodiscard]] std::uint32_t region_of(const PlacedWindow& placed) const {
    return placed.space == Space::Constant ? guard_.region_count() : guard_.region_of(placed.base);
  }

  static probes::CellJob job_of(const PlacedWindow& placed) {
    const CellWindow& window = placed.window;
    return {.lattice = lattice_of(window),
            .address = placed.base + window.first_byte,
            .values = device_pointer<std::uint8_t>(placed.global_base + window.first_byte),
            .count = static_cast<std::uint32_t>(window.count()),
            .marks_per_cell = (window.cell_bytes - 1) / probes::kBytesPerCellMark + 1};
  }

  void set_sieves() {
    for (std::size_t parameter = 0; parameter < probes::kMaxParameters; ++parameter) {
      const probes::ParameterRegion& target = guard_.parameter(parameter);
      std::vector<CellWindow> own;
      for (const PlacedWindow& placed : windows_) {
        if (target.quick_bytes != 0 && region_of(placed) == target.region) own.push_back(placed.window);
      }
      control_.sieves[parameter] = sieve_of(own);
    }
  }

  [[nodiscard]] std::vector<std::uint32_t> first_jobs() const {
    std::vector<std::uint32_t> firsts(guard_.region_count() + 2);
    for (const PlacedWindow& placed : windows_) ++firsts[region_of(placed) + 1];
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
    return firsts;
  }

  /// Points the jobs into a buffer at `start`, and returns the bytes that it must have.
  std::size_t lay_out(std::uint64_t start) {
    Places places(start);
    for (probes::CellJob& job : jobs_) {
      places.give(job.tallies, job.count);
      places.give(job.marks, std::size_t{job.count} * job.marks_per_cell);
    }
    zeroed_bytes_ = places.bytes();
    for (probes::CellJob& job : jobs_) {
      places.give(job.before, value_bytes(job));
      places.give(job.after, value_bytes(job));
      places.give(job.states, job.count);
      places.give(job.writers, job.count);
      places.give(job.reads, job.count);
    }
    places.give(control_.cell_jobs, jobs_.size());
    places.give(control_.first_jobs, guard_.region_count() + 2);
    return places.bytes();
  }

  static std::size_t value_bytes(const probes::CellJob& job) { return std::size_t{job.count} * job.lattice.cell_bytes; }

  void read(bool is_after) const {
    const std::uint32_t most = std::ranges::max(jobs_, {}, &probes::CellJob::count).count;
    const Dim3 grid{(most - 1) / kCellsPerBlock + 1, static_cast<std::uint32_t>(jobs_.size()), 1};
    probes::CellReading reading{control_.cell_jobs, is_after};
    launch_helper(runner_.driver(), runner_.request().function, probes::kReadCellsSymbol,
                  {grid, {kCellsPerBlock, 1, 1}}, &reading, runner_.stream().get());
  }

  /// Fetches only the layers that can hold anything.
  [[nodiscard]] std::vector<CellResult> results() const {
    std::vector<probes::RegionUse> uses = guard_.uses();
    uses.push_back({.read = 1});  // Constant memory.
    const Stream& stream = runner_.stream();
    std::vector<CellResult> results(jobs_.size());
    for (std::size_t place = 0; place < jobs_.size(); ++place) {
      const probes::CellJob& job = jobs_[place];
      const probes::RegionUse use = uses[region_of(windows_[order_[place]])];
      const bool is_written = use.written != 0;
      CellResult& result = results[order_[place]];
      result.before = stream.download(job.before, value_bytes(job));
      result.after =
          is_written || runner_.plan().hidden_writes ? stream.download(job.after, value_bytes(job)) : result.before;
      result.states = is_written ? stream.download(job.states, job.count) : std::vector<std::uint8_t>(job.count);
      if (is_written) result.writers = stream.download(job.writers, job.count);
      if (guard_.has_read(use)) result.reads = stream.download(job.reads, job.count);
    }
    return results;
  }

  KernelRunner& runner_;
  AccessGuard& guard_;
  std::span<const PlacedWindow> windows_;
  /// The window of each job. Jobs are sorted by their regions.
  std::vector<std::size_t> order_;
  std::vector<probes::CellJob> jobs_;
  probes::Control control_{};
  std::size_t zeroed_bytes_ = 0;
};

}  // namespace

std::optional<std::vector<CellResult>> run_cells_pass(KernelRunner& runner, AccessGuard& guard,
                                                      std::span<const PlacedWindow> windows) {
  if (windows.empty()) return std::vector<CellResult>();
  return CellsPass(runner, guard, windows).run();
}

}  // namespace wg::engine::gpu
