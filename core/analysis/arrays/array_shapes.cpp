#include "core/analysis/arrays/array_shapes.h"

#include <algorithm>
#include <optional>

#include "core/analysis/arrays/shape_rules.h"
#include "core/trace/recording.h"

namespace wg {
namespace {

/// The strongest. Of equals the finest stands for all, since the others may skip rows; none does if they disagree.
std::optional<ShapeClaim> best_claim(std::vector<ShapeClaim> claims) {
  if (claims.empty()) return std::nullopt;
  const ShapeProof proof = std::ranges::max(claims, {}, &ShapeClaim::proof).proof;
  std::erase_if(claims, [&](const ShapeClaim& claim) { return claim.proof != proof; });
  ShapeClaim best = std::ranges::min(claims, {}, &ShapeClaim::row);
  for (const ShapeClaim& claim : claims) {
    if (best.row != 0 && claim.row % best.row != 0) return std::nullopt;
    if (claim.row != best.row) continue;
    if (best.slice == 0 || (claim.slice != 0 && claim.slice < best.slice)) best.slice = claim.slice;
    best.channels = std::max(best.channels, claim.channels);
  }
  return best;
}

/// The traces know more of pitches and channels, and the arithmetic more than a guess from one run.
std::optional<ShapeClaim> with_written(std::optional<ShapeClaim> traced, const WrittenShape& written,
                                       const ShapeRules& rules) {
  const auto row = static_cast<std::int64_t>(written.columns);
  if (!rules.divides(row)) return traced;
  const auto slice = static_cast<std::int64_t>(written.columns * written.rows);
  ShapeClaim claim{ShapeProof::Threads, row, written.rows > 1 && rules.divides(slice) ? slice : 0};
  if (!traced) return claim;
  if (traced->row != 0 && traced->row != row && traced->proof == ShapeProof::Threads) return traced;
  if (row % traced->channels == 0) claim.channels = traced->channels;
  if (claim.slice == 0 && traced->row == row) claim.slice = traced->slice;
  return claim;
}

/// How many elements of each row are data: all, unless the kernel is told a pitch and a width within which it stays.
std::int64_t used_of_row(std::int64_t row, const Array& array, std::span<const Walk> walks, const SizeArguments& sizes,
                         std::int64_t channels) {
  using enum SizeArguments::Role;
  if (sizes.has(row / channels, Width) || (!sizes.has(row, Pitch) && !sizes.has(row * array.element_bytes, Pitch)))
    return row;
  std::int64_t reached = 0;
  for (const Walk& walk : walks) {
    for (const BlockReach& reach : walk.blocks) {
      for (const std::int64_t element : reach.elements) reached = std::max(reached, element % row + 1);
    }
  }
  std::int64_t used = row;
  for (const std::int64_t size : sizes.sizes()) {
    if (size >= row || size * channels < reached) continue;
    if (sizes.has(size, Width) || (size * channels < reached + channels && !sizes.has(size, Height)))
      used = std::min(used, size * channels);
  }
  return used;
}

void take_shape(Array& array, const ShapeClaim& claim, std::int64_t used) {
  const auto count = static_cast<std::int64_t>(array.bytes / array.element_bytes);
  const auto add = [&](std::int64_t extent) { array.extents.push_back(static_cast<std::uint64_t>(extent)); };
  array.channels = static_cast<std::uint32_t>(claim.channels);
  if (claim.row == 0) return add(count / claim.channels);
  if (claim.slice != 0) add(count / claim.slice);
  add((claim.slice != 0 ? claim.slice : count) / claim.row);
  add(used / claim.channels);
  if (used != claim.row) array.row_bytes = static_cast<std::uint64_t>(claim.row) * array.element_bytes;
}

}  // namespace

void shape_arrays(std::span<Array> arrays, const ShapeEvidence& evidence) {
  const LaunchBegin& launch = *evidence.launch;
  if (launch.grid.volume() == 0 || launch.block.volume() == 0) return;
  const SizeArguments sizes(launch.arguments, evidence.parameters);
  const std::vector<std::vector<Walk>> walks =
      walks_of(arrays, evidence.sites, launch.grid, launch.block, evidence.traces);
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    Array& array = arrays[index];
    if (!array.extents.empty() || array.element_bytes == 0) continue;
    const ShapeRules rules(array, launch.grid, launch.block, sizes);
    std::vector<ShapeClaim> claims;
    for (const Walk& walk : walks[index]) {
      if (const std::optional<ShapeClaim> claim = rules.claim_of(walk)) claims.push_back(*claim);
    }
    std::optional<ShapeClaim> claim = best_claim(std::move(claims));
    if (const auto written = std::ranges::find(evidence.written, index, &WrittenShape::array);
        written != evidence.written.end())
      claim = with_written(claim, *written, rules);
    if (!claim) continue;
    take_shape(array, *claim,
               claim->row == 0 ? 0 : used_of_row(claim->row, array, walks[index], sizes, claim->channels));
  }
}

std::vector<Array> shaped_arrays(const Kernel& kernel, const Launch& launch) {
  ShapeEvidence evidence{.launch = &launch.begin, .sites = kernel.sites, .parameters = kernel.parameters};
  for (const auto& [block, trace] : launch.traces) evidence.traces.push_back(&trace);
  std::vector<Array> arrays = launch.arrays;
  shape_arrays(arrays, evidence);
  return arrays;
}

}  // namespace wg
