#include "cuda_backend/build/guess/block_guess.h"

#include <algorithm>
#include <bit>

#include "core/text/regex.h"
#include "cuda_backend/build/guess/survey.h"

namespace wg::build::guess {
namespace {

constexpr std::int64_t kMaxThreads = 1024;
/// A 2-D block is not made narrower than this to fit.
constexpr std::uint32_t kNarrowestRow = 4;

/// Here and below, a length of 0 says that nothing is known of that axis.
Dim3 over(Dim3 known, Dim3 rest) {
  for (int axis = 0; axis < kAxes; ++axis) {
    if (along(known, axis) != 0) along(rest, axis) = along(known, axis);
  }
  return rest;
}

class BlockGuesser {
 public:
  BlockGuesser(const DryKernel& kernel, DryLaunch launch, std::uint32_t most_threads)
      : kernel_(kernel), launch_(std::move(launch)), most_threads_(most_threads) {
    for (int axis = 0; axis < kAxes; ++axis) {
      if (kernel.reads("%tid", axis)) axes_.push_back(axis);
      along(launch_.grid, axis) = kernel.reads("%ctaid", axis) ? 2 : 1;
    }
    for (const int axis : axes_) along(usual_, axis) = axes_.size() == 1 ? 256 : axes_.size() == 2 ? 16 : 8;
    // Threads that all do the same make sense only through atomics.
    if (axes_.empty() && launch_.grid.volume() == 1 && kernel.has(SiteKind::Atomic)) usual_.x = 256;
    // Shuffles along a row need it to be a warp.
    if (usual_.x == 16 && usual_.y == 16 && kernel.has(SiteKind::Shuffle)) usual_ = {kWarpSize, 8, 1};
    launch_.block = usual_ = within_bounds(usual_);
  }

  BlockGuess guess(std::span<const NamedNumber> numbers) {
    const Dim3 stated = named(numbers, true);
    const Dim3 tile = shared_tile();
    const Dim3 step = block_step();
    Dim3 whole_tile = tile;
    for (const int axis : axes_) along(whole_tile, axis) = std::bit_floor(length_along(tile, axis));
    const Dim3 shown = over(step, over(whole_tile, usual_));
    std::vector<Dim3> candidates;
    const auto offer = [&](Dim3 known, Dim3 rest) {
      if (known != Dim3{}) candidates.push_back(within_bounds(over(known, rest)));
    };
    offer(stated, shown);
    // One more column than rows is padding.
    const bool is_exact = axes_.size() == 1 ? tile.x % kWarpSize == 0 : tile.x != tile.y + 1 && tile.y != tile.x + 1;
    if (is_exact && over(tile, usual_).volume() <= most_threads_) offer(tile, usual_);
    offer(step, shown);
    offer(whole_tile, usual_);
    offer(named(numbers, false), usual_);
    // A flat block that the kernel folds into a tile needs as many threads as leave the next tile alone.
    if (over(stated, over(tile, named(numbers, false))) == Dim3{} && axes_ == std::vector{0} &&
        kernel_.reads("%ctaid", 1) && !kernel_.reads("%ntid", 0)) {
      for (const std::uint32_t threads : {1024U, 512U}) {
        if (threads <= most_threads_ && fits({threads, 1, 1})) return {{threads, 1, 1}};
      }
    }
    candidates.push_back(usual_);

    const Dim3 block = choose(candidates);
    return {block, !axes_.empty() && std::ranges::all_of(axes_, [&](int axis) {
              return length_along(stated, axis) == length_along(block, axis);
            })};
  }

 private:
  /// Halves the last axis that can be.
  [[nodiscard]] std::optional<Dim3> halved(Dim3 block) const {
    std::uint32_t& length = block.z > 1 ? block.z : block.y > 1 ? block.y : block.x;
    if (&length == &block.x && length <= (axes_.size() > 1 ? kNarrowestRow : kWarpSize)) return std::nullopt;
    length /= 2;
    return block;
  }

  [[nodiscard]] Dim3 within_bounds(Dim3 block) const {
    while (block.volume() > most_threads_ && block.y * block.z > 1) (block.z > 1 ? block.z : block.y) /= 2;
    block.x = std::min(block.x, most_threads_);
    return block;
  }

  [[nodiscard]] Dim3 named(std::span<const NamedNumber> numbers, bool in_kernel) const {
    static const Regex kBlock("thread|tpb|block|blk|^k?b_?(dim|s|size|[xyz])_?[xyz]?$", Regex::Case::Ignored);
    static const Regex kOther(
        "blocks|(num|n)_?block|count_?block|block_?count|per_?thread|grid|"
        "(items?|elem[a-z]*)_?per",
        Regex::Case::Ignored);
    static const std::array kEndings{Regex("(x|width|_w|cols|columns)$", Regex::Case::Ignored),
                                     Regex("(y|height|_h|rows)$", Regex::Case::Ignored),
                                     Regex("(z|depth)$", Regex::Case::Ignored)};
    Dim3 by_axis;
    Dim3 square;
    for (const NamedNumber& number : numbers) {
      if (number.is_in_kernel != in_kernel || number.value < 1 || number.value > kMaxThreads ||
          !kBlock.is_in(number.name) || kOther.is_in(number.name))
        continue;
      const auto value = static_cast<std::uint32_t>(number.value);
      const auto ending = std::ranges::find_if(kEndings, [&](const auto& it) { return it.is_in(number.name); });
      Dim3 block{1, 1, 1};
      for (const int axis : axes_) along(block, axis) = value;
      for (const int axis : axes_) {
        if (ending - kEndings.begin() == axis && along(by_axis, axis) == 0) along(by_axis, axis) = value;
        if (ending == kEndings.end() && block.volume() <= kMaxThreads && along(square, axis) == 0)
          along(square, axis) = value;
      }
    }
    const Dim3 found = over(by_axis, square);
    // A small number that the kernel does not use is the side of another kernel's block.
    return !in_kernel && axes_.size() == 1 && found.x < kWarpSize ? Dim3{} : found;
  }

  /// The threads that would fill the smallest shared array that each of them stores to.
  [[nodiscard]] Dim3 shared_tile() const {
    const FirstAccesses origin = first_accesses(kernel_, launch_, {}, {});
    const FirstAccesses far = first_accesses(kernel_, launch_, {}, corners_of(usual_).back());
    std::vector<FirstAccesses> next;
    next.reserve(axes_.size());
    for (const int axis : axes_) next.push_back(first_accesses(kernel_, launch_, {}, moved(axis, 1)));
    Dim3 best;
    for (const auto& [instruction, access] : origin) {
      if (access.variable == nullptr || access.variable->space != ptx::StateSpace::Shared ||
          access.kind != DryAccess::Kind::Write || !far.contains(instruction))
        continue;
      std::map<std::int64_t, int> axis_by_stride;
      for (std::size_t i = 0; i < axes_.size(); ++i) axis_by_stride[distance_to(next[i], access)] = axes_[i];
      if (axes_.empty() || axis_by_stride.size() < axes_.size() || axis_by_stride.begin()->first <= 0) continue;
      Dim3 tile;
      std::int64_t room =
          static_cast<std::int64_t>(access.variable->bytes()) - access.end + axis_by_stride.rbegin()->first;
      for (const auto& [stride, axis] : axis_by_stride | std::views::reverse) {
        along(tile, axis) = static_cast<std::uint32_t>(std::clamp<std::int64_t>(room / stride, 0, kMaxThreads));
        room = stride;
      }
      const auto threads = [](Dim3 shape) { return over(shape, {1, 1, 1}).volume(); };
      if (access.variable->bytes() > 0 && (best == Dim3{} || threads(tile) < threads(best))) best = tile;
    }
    return best;
  }

  /// How many threads further on the next block starts, where that does not follow blockDim.
  [[nodiscard]] Dim3 block_step() const {
    const FirstAccesses origin = first_accesses(kernel_, launch_, {}, {});
    DryLaunch other = launch_;
    other.block = {usual_.x + 1, usual_.y + 1, usual_.z + 1};
    Dim3 step;
    for (const int axis : axes_) {
      const FirstAccesses thread = first_accesses(kernel_, launch_, {}, moved(axis, 1));
      const FirstAccesses block = first_accesses(kernel_, launch_, moved(axis, 1), {});
      const FirstAccesses other_block = first_accesses(kernel_, other, moved(axis, 1), {});
      for (const auto& [instruction, access] : origin) {
        const std::int64_t stride = distance_to(thread, access);
        const std::int64_t distance = distance_to(block, access);
        if (stride <= 0 || distance <= stride || distance % stride != 0 || distance != distance_to(other_block, access))
          continue;
        // A whole row of the trial's size is no constant of the kernel's.
        const auto is_size = [&](const DryArgument& it) { return std::cmp_equal(it.bits, distance / stride); };
        if (distance / stride <= kMaxThreads && std::ranges::none_of(launch_.arguments, is_size))
          along(step, axis) = static_cast<std::uint32_t>(distance / stride);
      }
    }
    return step;
  }

  Survey try_block(Dim3 block) {
    launch_.block = block;
    Survey found = survey(kernel_, launch_, corners_of(launch_.grid));
    // What later blocks do to a variable is a matter of the grid.
    found.overrun = survey(kernel_, launch_, {Dim3{}}).overrun;
    return found;
  }

  bool fits(Dim3 block) {
    const Survey found = try_block(block);
    return found.overrun == 0 && !found.has_collision && !found.has_failure;
  }

  Dim3 choose(const std::vector<Dim3>& candidates) {
    const Survey first = try_block(candidates.front());
    if (first.overrun <= kSlip && !first.has_collision && !first.has_failure &&
        (first.overrun == 0 || axes_.size() == 1))
      return candidates.front();
    if (const auto found = std::ranges::find_if(candidates, [this](Dim3 block) { return fits(block); });
        found != candidates.end() && *found != usual_)
      return *found;
    for (const Dim3 candidate : candidates) {
      for (std::optional<Dim3> block = candidate; block; block = halved(*block)) {
        if (fits(*block)) return *block;
        if (const Survey found = try_block(*block); found.overrun > 0 && found.overrun <= kSlip) break;
      }
    }
    return candidates.front();
  }

  const DryKernel& kernel_;
  DryLaunch launch_;
  std::uint32_t most_threads_;
  /// Those along which the kernel tells its threads apart.
  std::vector<int> axes_;
  Dim3 usual_{1, 1, 1};
};

}  // namespace

int dimensions_of(const DryKernel& kernel) {
  const auto uses = [&](int axis) { return kernel.reads("%tid", axis) || kernel.reads("%ctaid", axis); };
  return uses(2) ? 3 : uses(1) ? 2 : 1;
}

BlockGuess guess_block(const DryKernel& kernel, DryLaunch launch, std::span<const NamedNumber> numbers,
                       std::uint32_t most_threads) {
  return BlockGuesser(kernel, std::move(launch), most_threads).guess(numbers);
}

}  // namespace wg::build::guess
