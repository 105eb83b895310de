#include "cuda_backend/engine/findings/unwritten_output.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <set>

#include "cuda_backend/engine/findings/fault_findings.h"

namespace wg::engine {
namespace {

/// More elements for each thread than this are no usual way to share out work.
constexpr std::uint64_t kMaxElementsPerThread = 32;
constexpr std::uint64_t kMaxSpareElements = 2;

std::set<std::uint64_t> integer_arguments(const KernelPlan& plan, void* const* arguments) {
  std::set<std::uint64_t> values;
  for (std::size_t i = 0; i < plan.parameters.size(); ++i) {
    const ParameterPlan& parameter = plan.parameters[i];
    std::uint64_t value = 0;
    if (!parameter.is_scalar || parameter.bytes > sizeof value ||
        (parameter.value_type != ValueType::Signed && parameter.value_type != ValueType::Unsigned)) {
      continue;
    }
    std::memcpy(&value, arguments[i], parameter.bytes);
    if (value > 1) values.insert(value);
  }
  return values;
}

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
  /// The thread of the last block that makes the last write.
  std::uint32_t thread = 0;
};

std::optional<Shortfall> shortfall(std::uint64_t length, std::uint64_t reached, Dim3 grid, Dim3 block,
                                   const std::set<std::uint64_t>& sizes) {
  if (grid.z * block.z > 1) return {};
  if (grid.y * block.y == 1) {
    const std::optional<std::string> text = rounding_down({length, reached}, grid.x, block.x, sizes);
    return text ? std::optional(Shortfall{*text, block.x - 1}) : std::nullopt;
  }
  std::set<std::uint64_t> widths = sizes;
  if (const auto side = static_cast<std::uint64_t>(std::llround(std::sqrt(length))); side * side == length)
    widths.insert(side);
  for (const std::uint64_t width : widths) {
    if (length % width != 0) continue;
    const Axis across{width, (reached - 1) % width + 1, "columns"};
    const Axis down{length / width, (reached - 1) / width + 1, "rows"};
    for (const auto& [x, y] : {std::pair(across, down), std::pair(down, across)}) {
      std::optional<std::string> text = rounding_down(x, grid.x, block.x, sizes);
      if (!text) text = rounding_down(y, grid.y, block.y, sizes);
      if (text)
        return Shortfall{*text,
                         static_cast<std::uint32_t>((y.reached - 1) % block.y * block.x + (x.reached - 1) % block.x)};
    }
  }
  return {};
}

}  // namespace

std::vector<Finding> unwritten_output_findings(const KernelPlan& plan, void* const* arguments, Dim3 grid, Dim3 block,
                                               const LaunchArrays& arrays, StoreEnds ends) {
  std::vector<Finding> findings;
  const std::set<std::uint64_t> sizes = integer_arguments(plan, arguments);
  for (const Array& array : arrays.list()) {
    if (array.space != Space::Global || array.origin != array.base) continue;
    const std::optional<std::uint32_t> index = highest_store(plan, {.base = array.base, .bytes = array.bytes}, ends);
    if (!index) continue;
    const Site& site = plan.kernel->sites[*index];
    const std::uint64_t element = array.element_bytes != 0 ? array.element_bytes : site.bytes;
    const std::uint64_t reached = (ends[*index] - array.base + element - 1) / element;
    const std::optional<Shortfall> found = shortfall(array.bytes / element, reached, grid, block, sizes);
    if (site.kind != SiteKind::Store || !found) continue;
    Finding& finding = findings.emplace_back(
        error_finding(FindingKind::UnwrittenOutput, site.file, site.line,
                      fmt::format("The grid does not reach the end of {}. {}", array.name, found->text)));
    finding.severity = Severity::Warning;
    finding.moments.emplace_back(grid.volume() - 1, ends[*index] - site.bytes, found->thread, *index, -1,
                                 Space::Global);
  }
  return findings;
}

}  // namespace wg::engine
