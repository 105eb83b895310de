#include "cuda_backend/build/guess/survey.h"

#include <algorithm>
#include <set>

namespace wg::build::guess {
namespace {

/// The corners, and along each axis the powers of two, at which a loop's second turn or another warp begins.
std::vector<Dim3> sampled_threads(Dim3 block) {
  std::vector<Dim3> threads = corners_of(block);
  for (int axis = 0; axis < kAxes; ++axis) {
    for (std::uint32_t at = 1; at + 1 < along(block, axis); at *= 2) threads.push_back(moved(axis, at));
  }
  if (block.y > 2) threads.push_back({block.x / 2, block.y / 2, block.z / 2});
  return threads;
}

void add_variable_access(Survey& survey, const DryAccess& access) {
  const auto bytes = static_cast<std::int64_t>(access.variable->bytes());
  const bool is_shared = access.variable->space == ptx::StateSpace::Shared;
  if (bytes == 0) {
    if (is_shared) survey.dynamic_shared_bytes = std::max(survey.dynamic_shared_bytes, access.end);
    return;
  }
  const double overrun = static_cast<double>(access.end - bytes) / static_cast<double>(bytes);
  survey.overrun = std::max(survey.overrun, overrun);
  if (!is_shared) survey.device_overrun = std::max(survey.device_overrun, overrun);
}

}  // namespace

Dim3 moved(int axis, std::uint32_t steps) {
  Dim3 position;
  along(position, axis) = steps;
  return position;
}

std::vector<Dim3> corners_of(Dim3 shape) {
  std::vector<Dim3> corners = {Dim3{}};
  for (int axis = 0; axis < kAxes; ++axis) {
    if (along(shape, axis) < 2) continue;
    for (Dim3 corner : std::vector(corners)) {
      along(corner, axis) = along(shape, axis) - 1;
      corners.push_back(corner);
    }
  }
  return corners;
}

Survey survey(const DryKernel& kernel, const DryLaunch& launch, const std::vector<Dim3>& blocks) {
  Survey survey{.reach = std::vector<std::int64_t>(launch.arguments.size())};
  std::set<std::pair<int, std::int64_t>> stored;
  for (const Dim3 block : blocks) {
    for (const Dim3 thread : sampled_threads(launch.block)) {
      const DryRun run = kernel.run(launch, block, thread);
      survey.has_failure = survey.has_failure || run.has_failed;
      survey.is_cut_short = survey.is_cut_short || run.is_cut_short;
      survey.most_steps = std::max(survey.most_steps, run.steps);
      std::set<std::pair<int, std::int64_t>> own;
      for (const DryAccess& access : run.accesses) {
        if (access.variable != nullptr) {
          add_variable_access(survey, access);
          continue;
        }
        survey.reach[access.parameter] = std::max(survey.reach[access.parameter], access.end);
        if (access.kind == DryAccess::Kind::Write) own.emplace(access.parameter, access.offset);
      }
      stored.merge(own);
      survey.has_collision = survey.has_collision || !own.empty();
    }
  }
  return survey;
}

FirstAccesses first_accesses(const DryKernel& kernel, const DryLaunch& launch, Dim3 block, Dim3 thread) {
  FirstAccesses first;
  for (const DryAccess& access : kernel.run(launch, block, thread).accesses) first.emplace(access.instruction, access);
  return first;
}

std::int64_t distance_to(const FirstAccesses& other, const DryAccess& access) {
  const auto found = other.find(access.instruction);
  return found == other.end() ? 0 : found->second.offset - access.offset;
}

}  // namespace wg::build::guess
