#include "core/analysis/arrays/shape_rules.h"

#include <algorithm>
#include <bit>

namespace wg {
namespace {

/// A thread with more rows or neighbouring elements than this is no longer just coarsened.
constexpr std::int64_t kMostCoarsening = 16;

bool reaches(const Walk& walk, std::int64_t distance) { return std::ranges::binary_search(walk.own, distance); }

bool is_channel_count(std::int64_t count) { return count == 3 || count == 4; }

/// The axes that move through the array, from the finest.
std::vector<WalkAxis> moving_axes(const Walk& walk) {
  std::vector<WalkAxis> moving = walk.threads;
  std::erase_if(moving, [](WalkAxis axis) { return axis.stride == 0; });
  std::ranges::sort(moving, {}, &WalkAxis::stride);
  // Those of a skewed index, as in `a[x + y]`, are one.
  moving.erase(std::ranges::unique(moving, {}, &WalkAxis::stride).begin(), moving.end());
  return moving;
}

/// Whether each thread is in the same column, whichever block along x it belongs to. With a halo around a vector, the
/// blocks slide through what would be their rows.
bool keeps_columns(const Walk& walk, std::int64_t row) {
  const BlockReach& first = walk.blocks.front();
  const auto is_same_column = [row](std::int64_t a, std::int64_t b) {
    return a == BlockReach::kNone || b == BlockReach::kNone || a % row == b % row;
  };
  return std::ranges::all_of(walk.blocks, [&](const BlockReach& reach) {
    return reach.block.y != first.block.y || reach.block.z != first.block.z ||
           std::ranges::equal(reach.elements, first.elements, is_same_column);
  });
}

/// The axes as one, if each goes on where the last ends.
std::optional<WalkAxis> as_one_run(const std::vector<WalkAxis>& moving) {
  WalkAxis run = moving.empty() ? WalkAxis{} : WalkAxis{moving.front().stride, 1};
  for (const WalkAxis axis : moving) {
    if (axis.stride != run.stride * run.count) return std::nullopt;
    run.count *= axis.count;
  }
  return run;
}

}  // namespace

ShapeRules::ShapeRules(const Array& array, Dim3 grid, Dim3 block, const SizeArguments& sizes)
    : array_(&array),
      grid_(grid),
      block_(block),
      sizes_(&sizes),
      count_(static_cast<std::int64_t>(array.bytes / array.element_bytes)) {}

/// A kernel that is told the whole length, and not the number of rows, takes the array as a vector.
bool ShapeRules::is_named_width(std::int64_t row) const {
  return divides(row) && sizes_->is_size(row) &&
         (!sizes_->is_size(count_) || sizes_->is_size(count_ / row) || sizes_->has(row, SizeArguments::Role::Width));
}

std::optional<ShapeClaim> ShapeRules::claim_of(const Walk& walk) const {
  if (walk.threads.empty() && block_.volume() > 1) return std::nullopt;
  const std::vector<WalkAxis> moving = moving_axes(walk);
  const std::optional<WalkAxis> run = walk.is_reversed ? std::nullopt : as_one_run(moving);
  const WalkAxis threads = run.value_or(WalkAxis{});
  std::optional<ShapeClaim> claim;
  const auto is_found = [&](std::optional<ShapeClaim> found) {
    if (found && (found->row == 0 || divides(found->row))) claim = found;
    return claim.has_value();
  };
  // A block that is as wide as its matrix leaves no gaps, but neither does one that is flattened.
  const bool has_rows = moving.size() > 1 && (!run || array_->rank > 1 || is_named_width(moving[1].stride));
  if (has_rows ? !is_found(across_threads(walk, moving))
               : (moving.size() > 1 || !is_found(along_loop(walk, threads))) && !is_found(across_blocks(walk)) &&
                     !is_found(from_one_run(walk, threads))) {
    return std::nullopt;
  }
  if (claim->row == 0) return claim;
  if (claim->slice == 0) claim->slice = slice_of(walk, claim->row);
  if (!divides(claim->slice) || claim->slice % claim->row != 0 || claim->slice == claim->row) claim->slice = 0;
  return claim;
}

std::optional<ShapeClaim> ShapeRules::across_threads(const Walk& walk, std::vector<WalkAxis> moving) const {
  ShapeClaim claim{ShapeProof::Threads};
  if (moving.size() == 3 && array_->element_bytes == 1 && moving[0].stride == 1 && is_channel_count(moving[1].stride) &&
      moving[0].count <= moving[1].stride && !sizes_->is_size(moving[1].stride)) {
    return ShapeClaim{ShapeProof::Threads, moving[2].stride, 0, moving[1].stride};
  }
  const WalkAxis across = moving[0];
  const WalkAxis down = moving[1];
  const std::int64_t span = across.stride * across.count;
  if (walk.is_split && array_->rank < 2) {
    // Sorting networks and FFTs pair each run with the gap after it.
    const bool fills_gaps = !walk.is_reversed && (down.stride == 2 * span || reaches(walk, span));
    if (down.stride < span || (fills_gaps && !is_planar() && (down.stride == 2 * span || !is_named_width(down.stride))))
      return std::nullopt;
  }
  if (moving.size() == 2 && across.stride > kMostCoarsening / 4 && sizes_->is_size(across.stride) &&
      !walk.turns.empty() && walk.turns[0].stride == walk.width &&
      2 * walk.turns[0].count * walk.width >= across.stride) {
    return ShapeClaim{ShapeProof::Threads, across.stride, down.stride};  // Each thread has a line of a volume.
  }
  claim.channels = channels_of(walk, across.stride, down.stride);
  claim.row = claim.channels > 1 ? down.stride : finest_row(walk, across, down);
  if (moving.size() == 3) claim.slice = moving[2].stride;
  return claim;
}

/// A coarsened thread has several rows, so its neighbour is that many further down.
std::int64_t ShapeRules::finest_row(const Walk& walk, WalkAxis across, WalkAxis down) const {
  const std::int64_t pitch = down.stride;
  const auto bytes = static_cast<std::int64_t>(array_->element_bytes) * pitch;
  using enum SizeArguments::Role;
  if (sizes_->has(pitch, Width) || sizes_->has(pitch, Pitch) || sizes_->has(bytes, Pitch)) return pitch;
  const std::int64_t span = across.stride * (across.count - 1) + 1;
  const std::int64_t grid_span = array_->space == Space::Shared ? span : across.stride * across.count * grid_.x;
  // A loop that strides by the whole grid goes along a row.
  const bool strides_down = !walk.own.empty() && walk.own.back() >= pitch * down.count * grid_.y;
  for (std::int64_t rows = kMostCoarsening; rows > 1; --rows) {
    const std::int64_t row = pitch / rows;
    if (pitch % rows != 0 || row < span) continue;
    // A filter that is as wide as the block reaches that far too, but leaves nothing out on the way.
    const auto passed = std::ranges::count_if(walk.own, [&](std::int64_t at) { return at >= 0 && at < row; });
    const bool has_all = passed < row && reaches(walk, row) && reaches(walk, (rows - 1) * row);
    const bool is_sure = !sizes_->is_size(pitch) && sizes_->is_size(row);
    if (is_sure && (has_all || across.stride >= rows * walk.width)) return row;
    const bool may_stride = row == grid_span && (strides_down || pitch * pitch == count_);
    if (has_all && !sizes_->is_size(pitch) && row >= grid_span && !may_stride && !reaches(walk, row / 2)) return row;
  }
  return pitch;
}

/// `row` is 0 for a vector.
std::int64_t ShapeRules::channels_of(const Walk& walk, std::int64_t step, std::int64_t row) const {
  if (!is_channel_count(step) || row % step != 0 || count_ % step != 0 || (row != 0 && reaches(walk, row / step)))
    return 1;
  const bool has_colours = walk.width == step || std::ranges::count_if(walk.own, [&](std::int64_t distance) {
                                                   return distance > -step && distance < step;
                                                 }) >= 3;
  const std::int64_t length = row != 0 ? row : count_;
  if (!has_colours || (sizes_->is_size(length) && !sizes_->is_size(length / step))) return 1;
  const bool is_told = sizes_->is_size(length / step);
  if (array_->element_bytes != 1) return row != 0 && is_told && walk.width == 1 ? step : 1;
  return is_told || step == 3 || row != 0 || (!reaches(walk, 3) && walk.width != step) ? step : 1;
}

/// `threads` has no stride if all reach the same element.
std::optional<ShapeClaim> ShapeRules::along_loop(const Walk& walk, WalkAxis threads) const {
  const bool has_still_axis = walk.threads.size() > 1;
  if (array_->rank > 1 && threads.stride > walk.width && walk.turns.empty())
    return ShapeClaim{ShapeProof::Loop, threads.stride};
  if (walk.turns.empty()) return std::nullopt;
  const WalkAxis loop = walk.turns[0];
  const bool is_shared = array_->space == Space::Shared;
  if (threads.stride > loop.stride) {
    // Each thread goes along a row, unless it only has a few neighbouring elements of a vector.
    const bool has_rows = walk.turn_step > loop.stride && threads.stride % walk.turn_step == 0 && has_still_axis;
    const std::int64_t row = has_rows ? walk.turn_step : threads.stride;
    if (array_->element_bytes == 1 && channels_of(walk, row, 0) > 1) return std::nullopt;
    const bool is_odd = !std::has_single_bit(static_cast<std::uint64_t>(row)) || row > kMostCoarsening;
    const bool is_likely = !sizes_->is_size(count_) && !sizes_->has(row, SizeArguments::Role::Step) &&
                           !sizes_->has(row, SizeArguments::Role::Pitch) && (is_odd || sizes_->is_size(count_ / row));
    if (has_still_axis || array_->rank > 1 || is_named_width(row) || (is_likely && loop.count > 2))
      return ShapeClaim{ShapeProof::Loop, row};
    return std::nullopt;
  }
  if (threads.stride == 0) {
    std::int64_t row = loop.stride > walk.width ? loop.stride : loop.count * walk.width;
    // In a plane, all threads go through the whole of a filter's square mask.
    for (const std::int64_t side : sizes_->sizes()) {
      if (has_still_axis && row == count_ && divides(side) && count_ / side == side && !sizes_->is_size(count_))
        row = side;
    }
    return is_named_width(row) ? std::optional(ShapeClaim{ShapeProof::Loop, row}) : std::nullopt;
  }
  // Each thread goes down a column, unless it strides by its warp, block or grid.
  const std::int64_t span = threads.stride * threads.count;
  const std::int64_t row = walk.turns.size() > 1 && loop.stride < span ? walk.turns[1].stride : loop.stride;
  if (row <= threads.stride || (row < span && !is_named_width(row))) return std::nullopt;
  const auto all = static_cast<std::int64_t>(block_.volume()) * threads.stride;
  const bool is_stride = has_still_axis ? row == span && !is_shared && row * row != count_
                                        : row % all == 0 || row == span || row == kWarpSize * threads.stride;
  const bool is_likely = !is_stride && (has_still_axis || (loop.count > 2 && !sizes_->is_size(count_)));
  // Where blocks share out the rows, a loop that strides by the block goes along one.
  if (is_named_width(row) || (is_likely && !sizes_->has(row, SizeArguments::Role::Step)))
    return ShapeClaim{row == span ? ShapeProof::OneRun : ShapeProof::Loop, row};
  return std::nullopt;
}

/// Whether each block starts in the piece of that length whose number its position gives, weighted so.
bool ShapeRules::has_piece_each(const Walk& walk, std::int64_t length, Dim3 weights) const {
  bool has_moved = false;
  for (const BlockReach& reach : walk.blocks) {
    const std::int64_t piece = std::int64_t{reach.block.x} * weights.x + std::int64_t{reach.block.y} * weights.y +
                               std::int64_t{reach.block.z} * weights.z;
    const auto is_elsewhere = [&](std::int64_t at) { return at != BlockReach::kNone && at / length != piece; };
    if (std::ranges::any_of(reach.elements, is_elsewhere)) return false;
    has_moved = has_moved || piece > 0;
  }
  return has_moved;
}

std::optional<ShapeClaim> ShapeRules::across_blocks(const Walk& walk) const {
  if (array_->space != Space::Global) return std::nullopt;
  const auto rows_by = [&](Dim3 weights, std::uint64_t rows, bool must_be_named) -> std::int64_t {
    for (const std::int64_t size : sizes_->sizes()) {
      if (is_named_width(size) && has_piece_each(walk, size, weights)) return size;
    }
    const std::int64_t row = count_ / static_cast<std::int64_t>(rows);
    const bool is_likely = !must_be_named && !sizes_->is_size(count_) && count_ % static_cast<std::int64_t>(rows) == 0;
    return is_likely && divides(row) && has_piece_each(walk, row, weights) ? row : 0;
  };
  const auto threads = static_cast<std::int64_t>(block_.volume());
  const std::int64_t step = walk.threads.empty() ? 1 : walk.threads[0].stride;
  if (grid_.y > 1 && block_.y == 1) {
    if (const std::int64_t row = rows_by({0, 1, grid_.y}, std::uint64_t{grid_.y} * grid_.z, false); row != 0) {
      // The block is a line of a volume if the arguments say so.
      if (!sizes_->is_size(row) && row == threads * grid_.x && sizes_->is_size(threads) && sizes_->is_size(grid_.x))
        return ShapeClaim{ShapeProof::Blocks, threads, row};
      return ShapeClaim{ShapeProof::Blocks, row, row * grid_.y, channels_of(walk, step, row)};
    }
  }
  if (grid_.y > 1 && moving_axes(walk).empty()) {
    if (const std::int64_t row = rows_by({0, 1, 0}, grid_.y, false); row == grid_.x)
      return ShapeClaim{ShapeProof::Blocks, row};
  }
  if (grid_.x == 1) return std::nullopt;
  const bool is_even_share = count_ / grid_.x % threads == 0 || count_ / grid_.x < threads;
  const std::int64_t row = rows_by({1, 0, 0}, grid_.x, is_even_share && (threads != 1 || grid_.y == 1));
  if (row == 0 || !(is_named_width(row) || keeps_columns(walk, row))) return std::nullopt;
  return ShapeClaim{ShapeProof::Blocks, row};
}

std::optional<ShapeClaim> ShapeRules::from_one_run(const Walk& walk, WalkAxis threads) const {
  const std::vector<WalkAxis> moving = moving_axes(walk);
  if (moving.size() > 1) {
    const std::int64_t span = threads.stride * threads.count;
    const bool goes_on = !walk.turns.empty() && walk.turns[0].stride == span;
    const bool is_tile = array_->space == Space::Shared || grid_.x == 1 || count_ == span;
    if (count_ == span || (is_tile && !goes_on && !sizes_->is_size(count_))) {
      return ShapeClaim{ShapeProof::OneRun, moving[1].stride, moving.size() > 2 ? moving[2].stride : 0,
                        channels_of(walk, threads.stride, moving[1].stride)};
    }
  }
  if (threads.stride == 0) return std::nullopt;
  for (const std::int64_t width : sizes_->sizes()) {
    const std::int64_t row = width * threads.stride;
    if (!sizes_->has(width, SizeArguments::Role::Width) || !divides(row) ||
        !sizes_->has(count_ / row, SizeArguments::Role::Height))
      continue;
    if (threads.stride == 1 || is_channel_count(threads.stride))
      return ShapeClaim{ShapeProof::OneRun, row, 0, threads.stride};
  }
  const std::int64_t channels = channels_of(walk, threads.stride, 0);
  return channels > 1 ? std::optional(ShapeClaim{.channels = channels}) : std::nullopt;
}

/// 0 if there are no slices.
std::int64_t ShapeRules::slice_of(const Walk& walk, std::int64_t row) const {
  const auto holds_rows = [&](std::int64_t slice) { return divides(slice) && slice % row == 0 && slice > row; };
  const auto is_named = [&](std::int64_t slice) { return holds_rows(slice) && sizes_->is_size(slice / row); };
  if (array_->space == Space::Global) {
    const std::int64_t each = count_ / grid_.z;
    if (grid_.z > 1 && block_.z == 1 && holds_rows(each) && has_piece_each(walk, each, {0, 0, 1})) return each;
    for (const std::int64_t rows : sizes_->sizes()) {
      if (rows > count_ / row || !is_named(rows * row)) continue;
      if (has_piece_each(walk, rows * row, {0, 0, 1}) || (grid_.y == 1 && has_piece_each(walk, rows * row, {1, 0, 0})))
        return rows * row;
    }
  }
  // A loop through the slices, unless it strides by the block or the grid within one.
  const std::int64_t grid_rows = std::int64_t{block_.y} * grid_.y;
  for (const WalkAxis loop : walk.turns) {
    const std::int64_t rows = loop.stride / row;
    if (!holds_rows(loop.stride) || !is_planar() || rows <= grid_rows - block_.y) continue;
    const bool may_stride = rows % block_.y == 0 && rows <= grid_rows;
    if (is_named(loop.stride) ? !may_stride || !sizes_->is_size(count_ / row) : !may_stride && rows % block_.y != 0)
      return loop.stride;
  }
  return 0;
}

}  // namespace wg
