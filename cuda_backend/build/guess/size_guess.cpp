#include "cuda_backend/build/guess/size_guess.h"

#include <algorithm>
#include <numeric>

#include "core/analysis/divide_up.h"
#include "cuda_backend/build/guess/block_guess.h"
#include "cuda_backend/build/guess/survey.h"

namespace wg::build::guess {
namespace {

/// By the number of sizes that are multiplied.
constexpr std::array<std::uint64_t, 4> kUsualSides{0, 65536, 256, 32};
constexpr std::uint64_t kSmallestSide = 4;
/// The CPU engine takes about a second for these.
constexpr std::uint64_t kMostSteps = std::uint64_t{1} << 28;
constexpr std::uint64_t kMostElements = std::uint64_t{1} << 21;
constexpr std::uint64_t kMostGrowth = 16;
/// A kernel that still works in a block this far out does not check its index. Other axes end sooner.
constexpr std::uint32_t kMostBlocksAlongX = 1 << 24;
constexpr std::uint32_t kMostBlocksAcross = 1 << 15;

class SizeGuesser {
 public:
  SizeGuesser(const DryKernel& kernel, std::vector<SizedParameter> parameters, Dim3 block, std::optional<Dim3> grid)
      : kernel_(kernel), parameters_(std::move(parameters)), block_(block), grid_(grid) {}

  SizeGuess guess() {
    const std::uint64_t unit = std::lcm(block_.x, std::lcm(block_.y, block_.z));
    const auto whole_blocks = [&](std::uint64_t side) { return divide_up(side, unit) * unit; };
    cut_sizes_to_variables(whole_blocks(kUsualSides[1]));
    int rank = dimensions_of(kernel_);
    if (const std::uint64_t side = whole_blocks(kUsualSides[2]); rank == 1 && elements(2 * side) > 3 * elements(side))
      rank = 2;

    const auto set = std::ranges::find_if(parameters_, [&](const SizedParameter& parameter) {
      return parameter.is_set && parameter.argument.bits >= 1 &&
             parameter.argument.bits < (1U << (rank == 1 ? 30 : 20));
    });
    const bool has_blocks = kernel_.reads("%ctaid", 0) || kernel_.reads("%ctaid", 1) || kernel_.reads("%ctaid", 2);
    const std::uint64_t side = set != parameters_.end()             ? set->argument.bits
                               : has_blocks || block_.volume() == 1 ? affordable(whole_blocks(kUsualSides[rank]))
                                                                    : block_.x;
    SizeGuess guess{.launch = launch_of(side)};
    guess.dynamic_shared_bytes = survey_of(guess.launch).dynamic_shared_bytes;

    // A last block that overshoots an odd size is for the kernel to guard against, so it makes no array longer.
    for (SizedParameter& parameter : parameters_) {
      if (parameter.is_set) parameter.argument.bits = whole_blocks(parameter.argument.bits);
    }
    const std::uint64_t even_side = set != parameters_.end() ? whole_blocks(side) : side;
    const Survey even = survey_of(launch_of(even_side));
    const auto power = [&](std::uint64_t base) {
      return rank == 1 ? base : rank == 2 ? base * base : base * base * base;
    };
    // Unless told otherwise, an array is long enough for the random numbers to be indices.
    const std::uint64_t usual = std::max<std::uint64_t>(power(side), set != parameters_.end() ? 1 : kRandomValues);
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      const std::uint64_t reached = elements_in(even, i);
      const std::uint64_t expected = std::max(power(even_side), usual);
      // One element too many is most often a slip, which a longer array would hide. So is an index far out.
      if (reached <= expected + 1 || reached > kMostGrowth * std::max(expected, kMostElements)) {
        guess.lengths.push_back(usual + (parameters_[i].has_end_mark ? 1 : 0));
      } else {
        guess.lengths.push_back(2 * reached > 3 * expected ? divide_up(reached, expected) * expected : reached);
      }
    }
    return guess;
  }

 private:
  [[nodiscard]] Survey survey_of(const DryLaunch& launch) const {
    return survey(kernel_, launch, corners_of(launch.grid));
  }

  [[nodiscard]] std::uint64_t elements_in(const Survey& found, std::size_t parameter) const {
    return divide_up(static_cast<std::uint64_t>(found.reach[parameter]),
                     std::uint64_t{std::max(parameters_[parameter].element_bytes, 1U)});
  }

  [[nodiscard]] std::uint64_t most_elements_in(const Survey& found) const {
    std::uint64_t most = 0;
    for (std::size_t i = 0; i < parameters_.size(); ++i) most = std::max(most, elements_in(found, i));
    return most;
  }

  [[nodiscard]] std::uint64_t elements(std::uint64_t side) const {
    return most_elements_in(survey_of(launch_of(side)));
  }

  /// A size that leads far past a variable, as a number of bins can, is the length of that variable.
  void cut_sizes_to_variables(std::uint64_t side) {
    const auto overrun = [&] {
      DryLaunch launch = with_sizes(parameters_, side);
      launch.block = block_;
      return survey(kernel_, launch, {Dim3{}}).overrun;
    };
    // The last sizes come first, since the first is most often that of the data.
    for (auto parameter = parameters_.rbegin(); parameter != parameters_.rend() && overrun() > kSlip; ++parameter) {
      if (!parameter->is_open) continue;
      parameter->is_open = false;
      std::uint64_t& size = parameter->argument.bits;
      for (size = side / 2; size > 0 && overrun() > 0;) size /= 2;
      parameter->is_open = size == 0;
    }
  }

  /// Halves the side until the launch is quick, stays within the kernel's variables, and has no rows that overlap.
  [[nodiscard]] std::uint64_t affordable(std::uint64_t usual) const {
    for (std::uint64_t side = usual; side >= kSmallestSide; side /= 2) {
      const DryLaunch launch = launch_of(side);
      const Survey found = survey_of(launch);
      if (!found.is_cut_short && found.most_steps * launch.grid.volume() * block_.volume() <= kMostSteps &&
          most_elements_in(found) <= kMostElements && found.device_overrun <= kSlip && !rows_overlap(launch))
        return side;
    }
    return usual;
  }

  /// As where the kernel has the length of a row built in.
  [[nodiscard]] bool rows_overlap(const DryLaunch& launch) const {
    const FirstAccesses origin = first_accesses(kernel_, launch, {}, {});
    for (int axis = 0; axis < 2; ++axis) {
      const int across = 1 - axis;
      if (length_along(block_, across) == 1) continue;
      const FirstAccesses next = first_accesses(kernel_, launch, {}, moved(axis, 1));
      const FirstAccesses row = first_accesses(kernel_, launch, {}, moved(across, 1));
      const FirstAccesses end = first_accesses(kernel_, launch, moved(axis, length_along(launch.grid, axis) - 1),
                                               moved(axis, length_along(block_, axis) - 1));
      for (const auto& [instruction, access] : origin) {
        const std::int64_t stride = distance_to(next, access);
        const std::int64_t row_bytes = distance_to(row, access);
        const std::int64_t span = stride * (length_along(launch.grid, axis) * length_along(block_, axis) - 1);
        // A row as short as the block's is that of a numbering of its threads.
        if (access.parameter >= 0 && access.kind == DryAccess::Kind::Write && stride > 0 &&
            row_bytes > stride * length_along(block_, axis) && distance_to(end, access) == span && span >= row_bytes)
          return true;
      }
    }
    return false;
  }

  [[nodiscard]] DryLaunch launch_of(std::uint64_t side) const {
    DryLaunch launch = with_sizes(parameters_, side);
    launch.block = block_;
    if (grid_) launch.grid = *grid_;
    // Twice, since the first row of a triangle is short.
    for (int round = 0; round < (dimensions_of(kernel_) > 1 ? 2 : 1) && !grid_; ++round) {
      for (int axis = 0; axis < kAxes; ++axis) {
        if (!kernel_.reads("%ctaid", axis)) continue;
        const std::optional<std::uint32_t> guarded = blocks_with_work(launch, axis);
        if (guarded || round == 0)
          along(launch.grid, axis) =
              std::max(along(launch.grid, axis), guarded ? *guarded : blocks_to_cover(side, axis));
      }
    }
    return launch;
  }

  /// How many blocks along the axis the kernel's own checks let load or store. Empty if they let all.
  [[nodiscard]] std::optional<std::uint32_t> blocks_with_work(DryLaunch launch, int axis) const {
    const std::uint32_t most = axis == 0 ? kMostBlocksAlongX : kMostBlocksAcross;
    Dim3 position = corners_of(launch.grid).back();
    std::optional<std::uint32_t> found;
    bool has_unchecked = false;
    for (const bool loads : {true, false}) {
      const auto works = [&](std::uint32_t at) {
        along(position, axis) = at;
        along(launch.grid, axis) = at + 1;
        return std::ranges::any_of(
            std::array{Dim3{}, Dim3{block_.x / 2, block_.y / 2, block_.z / 2}}, [&](Dim3 thread) {
              return std::ranges::any_of(kernel_.run(launch, position, thread).accesses, [&](const DryAccess& access) {
                const bool is_global = access.parameter >= 0 || access.variable->space == ptx::StateSpace::Global;
                return is_global && (access.kind == DryAccess::Kind::Read) == loads;
              });
            });
      };
      if (!works(0)) continue;
      std::uint32_t idle = 1;
      while (idle <= most && works(idle)) idle *= 2;
      has_unchecked = has_unchecked || idle > most;
      if (idle > most) continue;
      for (std::uint32_t busy = idle / 2; idle - busy > 1;) {
        const std::uint32_t middle = std::midpoint(busy, idle);
        (works(middle) ? busy : idle) = middle;
      }
      found = std::max(found.value_or(0), idle);
    }
    // Something that only the first block does tells nothing of the others.
    return has_unchecked && found == 1U ? std::nullopt : found;
  }

  /// By how many elements, or whole rows, each block starts after the one before.
  [[nodiscard]] std::uint32_t blocks_to_cover(std::uint64_t side, int axis) const {
    const auto accesses = [&](std::uint64_t size, std::uint32_t block, std::uint32_t thread = 0) {
      DryLaunch launch = with_sizes(parameters_, size);
      launch.block = block_;
      along(launch.grid, axis) = 2;
      return first_accesses(kernel_, launch, moved(axis, block), moved(axis, thread));
    };
    const FirstAccesses next = accesses(side, 1);
    const FirstAccesses larger_origin = accesses(2 * side, 0);
    const FirstAccesses larger_next = accesses(2 * side, 1);
    const std::uint64_t threads = length_along(block_, axis);
    const FirstAccesses neighbour = accesses(side, 0, threads > 1 ? 1 : 0);
    std::set<std::uint64_t> steps;
    for (const auto& [instruction, access] : accesses(side, 0)) {
      if (access.parameter < 0 || distance_to(next, access) <= 0 || !larger_origin.contains(instruction)) continue;
      const std::uint64_t bytes = std::max(parameters_[access.parameter].element_bytes, 1U);
      std::uint64_t step = distance_to(next, access) / bytes;
      std::uint64_t larger = distance_to(larger_next, larger_origin.at(instruction)) / bytes;
      for (; side > 1 && step >= side && larger >= 2 * step; larger /= 2 * side) step /= side;
      // Rows may also have a length of the kernel's own.
      if (const std::int64_t row = distance_to(neighbour, access); row > 0 && dimensions_of(kernel_) > 1)
        step = distance_to(next, access) / row;
      if (step > 0) steps.insert(step);
    }
    // A step of less than the block is that of its one result, unless there is no other.
    const auto whole = steps.lower_bound(threads);
    // One index that is divided into a row and a column has to cover both.
    const auto sizes =
        std::ranges::count_if(parameters_, [](const SizedParameter& it) { return it.is_open || it.is_set; });
    if (kernel_.divides() && sizes == 2 && dimensions_of(kernel_) == 1 && threads > 1 && !steps.empty() &&
        *steps.rbegin() >= threads && side <= kMostBlocksAcross)
      return static_cast<std::uint32_t>(divide_up(side * side, threads));
    const std::uint64_t step = whole != steps.end() ? *whole : steps.empty() ? threads : *steps.rbegin();
    return static_cast<std::uint32_t>(divide_up(side, step));
  }

  const DryKernel& kernel_;
  std::vector<SizedParameter> parameters_;
  Dim3 block_;
  std::optional<Dim3> grid_;
};

}  // namespace

DryLaunch with_sizes(const std::vector<SizedParameter>& parameters, std::uint64_t side) {
  DryLaunch launch;
  for (const SizedParameter& parameter : parameters)
    launch.arguments.push_back(parameter.is_open ? DryArgument{.bits = side} : parameter.argument);
  return launch;
}

SizeGuess guess_sizes(const DryKernel& kernel, std::vector<SizedParameter> parameters, Dim3 block,
                      std::optional<Dim3> grid) {
  return SizeGuesser(kernel, std::move(parameters), block, grid).guess();
}

}  // namespace wg::build::guess
