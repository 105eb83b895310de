#include "cuda_backend/engine/findings/unwritten_output.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "core/analysis/divide_up.h"
#include "core/explain/wording.h"
#include "cuda_backend/engine/findings/fault_findings.h"
#include "cuda_backend/engine/host/launch_use.h"

namespace wg::engine {
namespace {

/// More elements for each thread than this are no usual way to share out work.
constexpr std::uint64_t kMaxElementsPerThread = 32;
constexpr std::uint64_t kMaxSpareElements = 2;

/// One axis of an array, and how far along it the last write is.
struct Axis {
  std::uint64_t length = 0;
  std::uint64_t reached = 0;
  const char* unit = "elements";
};

/// The arithmetic, if the axis was cut short by a division that `blocks` is the result of.
std::optional<std::string> rounding_down(const Axis& axis, std::uint64_t blocks, std::uint64_t threads,
                                         const std::set<std::uint64_t>& sizes) {
  // A kernel that is told to stop there was meant to.
  if (axis.reached >= axis.length || axis.reached % (blocks * threads) != 0 || sizes.contains(axis.reached)) return {};
  const std::uint64_t share = axis.reached / blocks;
  if (axis.length / share != blocks || share > threads * kMaxElementsPerThread) return {};
  // Without the size among the arguments, what is left over may as well be a halo or a sentinel.
  if ((share > threads || axis.length - axis.reached <= kMaxSpareElements) && !sizes.contains(axis.length)) return {};
  // A buffer may just be larger than the work.
  const bool is_sure = sizes.contains(axis.length);
  return fmt::format(
      "The last {0} of its {1} {2} are not written. {3} block{4} of {5} cover{6} {7}, {10} {1} / {5} was rounded "
      "down; ({1} + {8}) / {5} gives {9}.",
      axis.length - axis.reached, axis.length, axis.unit, blocks, blocks == 1 ? "" : "s", share, blocks == 1 ? "s" : "",
      axis.reached, share - 1, blocks + 1, is_sure ? "since" : "as if");
}

struct Shortfall {
  std::string text;
  /// Who makes the last write.
  std::uint64_t block = 0;
  std::uint32_t thread = 0;
};

/// An array that a site has stored to.
struct Stores {
  const std::string& name;
  std::uint64_t length = 0;
  /// Past the last element that was written.
  std::uint64_t reached = 0;
  /// How many stores there were.
  std::uint64_t lanes = 0;
};

/// The ways to read it as a matrix: across, and down.
std::vector<std::pair<Axis, Axis>> as_matrices(const Stores& stores, std::set<std::uint64_t> widths) {
  if (const auto side = static_cast<std::uint64_t>(std::llround(std::sqrt(stores.length)));
      side * side == stores.length)
    widths.insert(side);
  std::vector<std::pair<Axis, Axis>> matrices;
  for (const std::uint64_t width : widths) {
    if (stores.length % width != 0) continue;
    const Axis across{width, (stores.reached - 1) % width + 1, "columns"};
    const Axis down{stores.length / width, (stores.reached - 1) / width + 1, "rows"};
    matrices.insert(matrices.end(), {{across, down}, {down, across}});
  }
  return matrices;
}

std::uint32_t thread_at(const Axis& x, const Axis& y, Dim3 block) {
  return static_cast<std::uint32_t>((y.reached - 1) % block.y * block.x + (x.reached - 1) % block.x);
}

/// What the index along an axis lacks, if the grid was sized for the axis and its blocks overlap there.
std::optional<std::string> wrong_index(const Axis& axis, std::uint64_t blocks, std::uint64_t threads, char name) {
  if (blocks < 2 || threads < 2 || axis.reached >= axis.length || axis.length > blocks * threads) return {};
  const std::string cure = fmt::format("Use blockIdx.{0} * blockDim.{0} + threadIdx.{0}.", name);
  if (axis.reached == threads) return fmt::format("The index lacks blockIdx.{}. {}", name, cure);
  if (axis.reached != threads + blocks - 1) return {};
  return fmt::format("Each block starts only 1 after the one before, as with blockIdx.{0} + threadIdx.{0}. {1}", name,
                     cure);
}

std::optional<Shortfall> overlapping_blocks(const Stores& stores, const Axis& x, const Axis& y, Dim3 grid, Dim3 block) {
  // A thread that stores several times, or few threads that store, are other matters.
  if (stores.lanes < stores.length || stores.lanes > grid.volume() * block.volume()) return {};
  const Axis* axis = &x;
  std::optional<std::string> cause = wrong_index(x, grid.x, block.x, 'x');
  if (!cause) cause = wrong_index(*(axis = &y), grid.y, block.y, 'y');
  if (!cause) return {};
  return Shortfall{fmt::format("The {} blocks write the same {} of {}: only the first {} of its {} are written. {}",
                               grouped(grid.volume()), axis->unit, stores.name, grouped(axis->reached),
                               grouped(axis->length), *cause)};
}

std::optional<Shortfall> swapped_axes(const Stores& stores, const Axis& x, const Axis& y, Dim3 grid, Dim3 block) {
  const auto is_sized_for = [&](std::uint64_t blocks, const Axis& axis) {
    return blocks == divide_up(axis.length, block.x) || blocks == divide_up(axis.length, block.y);
  };
  const auto is_covered = [](const Axis& axis, std::uint64_t threads) {
    return axis.reached == std::min(axis.length, threads);
  };
  if (stores.reached == stores.length || grid.x == grid.y || !is_sized_for(grid.x, y) || !is_sized_for(grid.y, x) ||
      !is_covered(x, std::uint64_t{grid.x} * block.x) || !is_covered(y, std::uint64_t{grid.y} * block.y)) {
    return {};
  }
  // With no block to spare along the other axis, the buffer is just larger than the work.
  if (grid.x <= divide_up(x.length, block.x) && grid.y <= divide_up(y.length, block.y)) return {};
  const Axis& missed = x.reached < x.length ? x : y;
  return Shortfall{
      fmt::format("The grid's axes are swapped, so the last {} of the {} {} of {} are not written. x runs along its {} "
                  "{}, and y along its {} {}: the grid should be {} × {}, not {} × {}.",
                  missed.length - missed.reached, missed.length, missed.unit, stores.name, x.length, x.unit, y.length,
                  y.unit, divide_up(x.length, block.x), divide_up(y.length, block.y), grid.x, grid.y),
      (y.reached - 1) / block.y * grid.x + (x.reached - 1) / block.x, thread_at(x, y, block)};
}

std::optional<Shortfall> shortfall(const Stores& stores, Dim3 grid, Dim3 block, const std::set<std::uint64_t>& sizes) {
  if (grid.z * block.z > 1) return {};
  const bool is_line = grid.y * block.y == 1;
  const std::vector<std::pair<Axis, Axis>> readings =
      is_line ? std::vector{std::pair(Axis{stores.length, stores.reached}, Axis{1, 1})} : as_matrices(stores, sizes);
  for (const auto& [x, y] : readings) {
    std::optional<std::string> text = rounding_down(x, grid.x, block.x, sizes);
    if (!text) text = rounding_down(y, grid.y, block.y, sizes);
    if (text) {
      return Shortfall{fmt::format("The grid does not reach the end of {}. {}", stores.name, *text), grid.volume() - 1,
                       is_line ? block.x - 1 : thread_at(x, y, block)};
    }
    if (std::optional<Shortfall> found = overlapping_blocks(stores, x, y, grid, block)) {
      found->block = grid.volume() - 1;
      found->thread = static_cast<std::uint32_t>(block.volume() - 1);
      return found;
    }
    if (std::optional<Shortfall> found = is_line ? std::nullopt : swapped_axes(stores, x, y, grid, block)) return found;
  }
  return {};
}

}  // namespace

std::vector<Finding> unwritten_output_findings(const CountedLaunch& launch, const LaunchArrays& arrays) {
  const auto& [plan, arguments, grid, block, counts, ends] = launch;
  std::vector<Finding> findings;
  const std::set<std::uint64_t> sizes = integer_arguments(plan, arguments);
  for (const Array& array : arrays.list()) {
    if (array.space != Space::Global || array.origin != array.base) continue;
    const std::optional<std::uint32_t> index = highest_store(plan, {.base = array.base, .bytes = array.bytes}, ends);
    if (!index) continue;
    const Site& site = plan.kernel->sites[*index];
    if (site.kind != SiteKind::Store) continue;
    const std::uint64_t element = array.element_bytes != 0 ? array.element_bytes : site.bytes;
    const auto count = std::ranges::find(counts.sites, *index, &SiteCount::site);
    const Stores stores{array.name, array.bytes / element, divide_up(ends[*index] - array.base, element),
                        count != counts.sites.end() ? count->tally.lanes : 0};
    if (stores.length == 0) continue;
    const std::optional<Shortfall> found = shortfall(stores, grid, block, sizes);
    if (!found) continue;
    Finding& finding =
        findings.emplace_back(error_finding(FindingKind::UnwrittenOutput, site.file, site.line, found->text));
    finding.severity = Severity::Warning;
    finding.moments.emplace_back(found->block, ends[*index] - site.bytes, found->thread, *index, -1, Space::Global);
  }
  return findings;
}

}  // namespace wg::engine
