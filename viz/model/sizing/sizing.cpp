#include "viz/model/sizing/sizing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/analysis/costs/shapes.h"

namespace wg::viz {
namespace {

constexpr std::uint64_t kMaxBlockDepth = 64;
constexpr std::uint64_t kDefaultSharedBytes = 48 << 10;
/// The controls go well past the limits, so that those can be shown, and stop short of overflow.
constexpr std::uint32_t kMostThreadsOnAxis = 4096;
constexpr std::uint32_t kMostSharedBytes = 1 << 20;
constexpr std::uint32_t kMostBlocksOnAxis = INT32_MAX;
constexpr std::uint32_t kSharedStepBytes = 4096;
constexpr std::uint32_t kFineSharedStepBytes = 128;
constexpr std::uint32_t kRegisterStep = 8;
/// Over all trials, which are kept. A block of a schedule takes 18 bytes, so this is 108 MiB.
constexpr std::uint64_t kMostScheduledBlocks = 6 << 20;

std::uint32_t& size_on(ShapeChoice& shape, SizeAxis axis) {
  const std::array sizes{&shape.block.x, &shape.block.y, &shape.block.z, &shape.dynamic_shared_bytes,
                         &shape.grid.x,  &shape.grid.y,  &shape.grid.z};
  return *sizes[static_cast<std::size_t>(axis)];
}

std::uint32_t next_multiple(std::uint32_t value, std::uint32_t step, int direction) {
  if (direction > 0) return (value / step + 1) * step;
  return value == 0 ? 0 : (value - 1) / step * step;
}

std::uint32_t next_power(std::uint32_t value, int direction) {
  if (direction > 0) return std::bit_ceil(std::min(value, kMostBlocksOnAxis) + 1);
  return value == 0 ? 0 : std::bit_floor(value - 1);
}

Dim3 clamped(Dim3 shape, std::uint32_t most) {
  return {std::clamp(shape.x, 1U, most), std::clamp(shape.y, 1U, most), std::clamp(shape.z, 1U, most)};
}

/// In doublings. The grid counts for little, since it mostly follows the block.
double distance(const ShapeChoice& a, const ShapeChoice& b) {
  const auto apart = [](double one, double other) { return std::abs(std::log2((one + 0.5) / (other + 0.5))); };
  const auto shapes_apart = [&](Dim3 one, Dim3 other) {
    return apart(one.x, other.x) + apart(one.y, other.y) + apart(one.z, other.z);
  };
  return shapes_apart(a.block, b.block) +
         (shapes_apart(a.grid, b.grid) + apart(a.dynamic_shared_bytes, b.dynamic_shared_bytes)) / 16;
}

}  // namespace

ShapeChoice choice_following(const LaunchBegin& begin, Dim3 block) {
  return {covering_grid(begin, block), block, scaled_shared_bytes(begin, block)};
}

Preview preview_of(const Device& device, const LaunchBegin& begin, const ShapeChoice& shape) {
  Preview preview{begin};
  preview.begin.grid = shape.grid;
  preview.begin.block = shape.block;
  preview.begin.dynamic_shared_bytes = shape.dynamic_shared_bytes;
  const BlockNeeds needs = needs_of(device, preview.begin);
  const Occupancy occupancy = occupancy_on(device, needs);
  const auto breaks = [&](const char* what, std::uint64_t asked, std::uint64_t allowed, Resource resource) {
    if (asked > allowed) preview.broken.push_back({what, asked, allowed, resource});
    return asked > allowed;
  };
  const std::uint64_t threads = shape.block.volume();
  if (!breaks("Threads in a block", threads,
              std::min<std::uint64_t>(kMostBlockThreads, std::uint64_t{device.warps_per_sm} * kWarpSize),
              Resource::Warps) &&
      !breaks("Registers of one SM", occupancy.registers_per_block, device.registers_per_sm, Resource::Registers) &&
      begin.max_threads != 0) {
    breaks("Threads that this kernel allows", threads, begin.max_threads, Resource::Warps);
  }
  breaks("Threads along z", shape.block.z, kMaxBlockDepth, Resource::Warps);
  const std::uint64_t by_default =
      kDefaultSharedBytes - std::min<std::uint64_t>(kDefaultSharedBytes, begin.static_shared_bytes);
  const std::uint64_t if_unknown =
      std::max<std::uint64_t>(by_default, begin.occupancy ? begin.dynamic_shared_bytes : 0);
  if (!breaks("Shared memory of one SM", needs.shared_bytes + device.reserved_shared_bytes, device.shared_bytes_per_sm,
              Resource::SharedMemory)) {
    breaks("Dynamic shared memory", shape.dynamic_shared_bytes,
           begin.max_dynamic_shared_bytes != 0 ? begin.max_dynamic_shared_bytes : if_unknown, Resource::SharedMemory);
  }
  breaks("Blocks along x", shape.grid.x, kMostBlocksOnAxis, Resource::Blocks);
  breaks("Blocks along y", shape.grid.y, kMaxGridDepth, Resource::Blocks);
  breaks("Blocks along z", shape.grid.z, kMaxGridDepth, Resource::Blocks);
  preview.begin.occupancy = preview.broken.empty() ? std::make_unique<Occupancy>(occupancy) : nullptr;
  return preview;
}

bool is_shape_trial(const Launch& trial, std::uint32_t launch) {
  return trial.ended && trial.begin.trial->of_launch == launch && !is_constant_trial(trial);
}

const Launch* find_trial(const Recording& recording, std::uint32_t launch, const ShapeChoice& shape) {
  const Launch* newest = nullptr;
  for (const auto& [number, trial] : recording.trials()) {
    if (is_shape_trial(trial, launch) && choice_of(trial.begin) == shape) newest = &trial;
  }
  return newest;
}

Sizing::Sizing(const Recording& recording, const Launch& own, bool live)
    : recording_(&recording), own_(&own), live_(live) {
  open(own);
}

const Launch* Sizing::result() const {
  if (constant_trial_ != nullptr) return constant_trial_;
  return shape_ == choice_of(own_->begin) ? own_ : find_trial(*recording_, own_->begin.launch, shape_);
}

const Constant* Sizing::block_constant() const {
  if (!std::exchange(has_read_source_, true))
    block_constant_ = wg::block_constant(recording_->files(), recording_->kernel_of(*own_).name, own_->begin.block);
  return block_constant_ ? &*block_constant_ : nullptr;
}

bool Sizing::sweeps_constant() const {
  return live_ && !sweeping_ && !grid_by_hand_ && !shared_by_hand_ && block_constant() != nullptr;
}

bool Sizing::can_run(const ShapeChoice& shape) const { return preview_of(device(), own_->begin, shape).broken.empty(); }

std::vector<ShapeChoice> Sizing::held_shapes() const {
  std::vector<ShapeChoice> shapes;
  if (live_) return shapes;
  for (const auto& [number, trial] : recording_->trials()) {
    if (is_shape_trial(trial, own_->begin.launch)) shapes.push_back(choice_of(trial.begin));
  }
  if (!shapes.empty()) shapes.push_back(choice_of(own_->begin));
  return shapes;
}

void Sizing::take(const ShapeChoice& shape) {
  constant_trial_ = nullptr;
  calculator_.reset();
  shape_ = shape;
  preview_ = preview_of(device(), own_->begin, shape);
}

void Sizing::take_nearest(const std::vector<ShapeChoice>& shapes, const ShapeChoice& wanted) {
  take(*std::ranges::min_element(shapes, {}, [&](const ShapeChoice& shape) { return distance(shape, wanted); }));
  infer_by_hand();
}

void Sizing::infer_by_hand() {
  grid_by_hand_ = shape_.grid != covering_grid(own_->begin, shape_.block);
  shared_by_hand_ = shape_.dynamic_shared_bytes != scaled_shared_bytes(own_->begin, shape_.block);
}

void Sizing::open(const Launch& launch) {
  // At the program's own block, what was set by hand can look like what follows.
  const bool is_swept = launch.begin.trial && choice_of(launch.begin) == changed({.block = launch.begin.block});
  take(choice_of(launch.begin));
  if (!is_swept) infer_by_hand();
  if (!is_constant_trial(launch)) return;
  constant_trial_ = &launch;
  grid_by_hand_ = shared_by_hand_ = false;
  preview_ = preview_of(device(), launch.begin, shape_);
}

ShapeChoice Sizing::changed(const action::Resize& change) const {
  ShapeChoice shape = choice_following(own_->begin, clamped(change.block.value_or(shape_.block), kMostThreadsOnAxis));
  if (change.grid || (grid_by_hand_ && !change.grid_follows))
    shape.grid = clamped(change.grid.value_or(shape_.grid), kMostBlocksOnAxis);
  if (change.shared_bytes || shared_by_hand_)
    shape.dynamic_shared_bytes = std::min(change.shared_bytes.value_or(shape_.dynamic_shared_bytes), kMostSharedBytes);
  return shape;
}

ShapeChoice Sizing::swept_shape(Dim3 block) const {
  return live_ ? changed({.block = block}) : choice_following(own_->begin, block);
}

bool Sizing::affords_detail() const {
  std::uint64_t blocks = 0;
  for (const auto& [number, trial] : recording_->trials()) blocks += trial.schedule ? trial.schedule->sm.size() : 0;
  return blocks < kMostScheduledBlocks;
}

void Sizing::apply(const action::Resize& change) {
  const ShapeChoice wanted = changed(change);
  // An impossible shape needs no trial, so a recording can show it too.
  if (const std::vector<ShapeChoice> held = held_shapes(); !held.empty() && can_run(wanted)) {
    take_nearest(held, wanted);
    return;
  }
  if (change.grid || change.grid_follows) grid_by_hand_ = !change.grid_follows;
  if (change.shared_bytes) shared_by_hand_ = true;
  take(wanted);
}

void Sizing::apply(action::StepSize step) {
  ShapeChoice moved = shape_;
  std::uint32_t& size = size_on(moved, step.axis);
  const std::uint32_t before = size;
  if (step.axis == SizeAxis::Shared) {
    size = next_multiple(size, step.fine ? kFineSharedStepBytes : kSharedStepBytes, step.direction);
  } else if (step.fine) {
    size = next_multiple(size, 1, step.direction);
  } else if (step.axis == SizeAxis::X && is_one_dimensional(own_->begin) &&
             (size > kWarpSize || (size == kWarpSize && step.direction > 0))) {
    size = next_multiple(size, kWarpSize, step.direction);
  } else {
    size = next_power(size, step.direction);
  }
  action::Resize change;
  if (step.axis < SizeAxis::Shared) change.block = moved.block;
  if (step.axis == SizeAxis::Shared) change.shared_bytes = size;
  if (step.axis > SizeAxis::Shared) change.grid = moved.grid;

  std::vector<ShapeChoice> ahead = held_shapes();
  std::erase_if(ahead, [&](ShapeChoice shape) {
    return (std::int64_t{size_on(shape, step.axis)} - before) * step.direction <= 0;
  });
  if (ahead.empty()) {
    apply(change);
  } else {
    take_nearest(ahead, changed(change));
  }
}

void Sizing::ask(RunControl& control, bool shows_values) {
  if (!control.can_try(*own_)) sweeping_ = false;
  if (!control.is_ready_to_try(*own_)) return;
  const auto send = [&](const ShapeChoice& shape, bool with_values) {
    std::erase(asked_without_values_, shape);
    if (!with_values) asked_without_values_.push_back(shape);
    control.try_shape({.launch = own_->begin.launch,
                       .grid = shape.grid,
                       .block = shape.block,
                       .dynamic_shared_bytes = shape.dynamic_shared_bytes,
                       .detailed = affords_detail(),
                       .skips_values = !with_values});
  };
  const Launch* shown = result();
  const bool can_get_more = shown != nullptr && shown != own_ && shown != constant_trial_ && affords_detail();
  const bool lacks_detail =
      can_get_more && !shown->schedule && shown->traces.empty() && std::ranges::count(asked_in_detail_, shape_) == 0;
  const bool lacks_values = can_get_more && shows_values && std::ranges::count(asked_without_values_, shape_) > 0;
  if (preview_.broken.empty() && shape_.grid.volume() > 0 && (shown == nullptr || lacks_detail || lacks_values)) {
    asked_in_detail_.push_back(shape_);
    send(shape_, shows_values);
    return;
  }
  if (!sweeping_) return;
  for (const Dim3 block : sweep_blocks(own_->begin)) {
    const ShapeChoice shape = swept_shape(block);
    if (find_trial(*recording_, own_->begin.launch, shape) != nullptr || !can_run(shape)) continue;
    send(shape, false);
    return;
  }
  sweeping_ = false;
}

BlockNeeds Sizing::calculator() const { return calculator_.value_or(needs_of(device(), preview_.begin)); }

void Sizing::set_calculator(BlockNeeds needs) {
  needs.threads = std::clamp<std::uint32_t>(needs.threads, 1, kMostBlockThreads);
  needs.registers = std::clamp(needs.registers, 1U, kMaxThreadRegisters);
  needs.shared_bytes = std::min<std::uint64_t>(needs.shared_bytes, kMostSharedBytes);
  calculator_ = needs;
}

void Sizing::step_calculator(action::StepSize step) {
  BlockNeeds needs = calculator();
  if (step.axis == SizeAxis::X) needs.threads = next_multiple(needs.threads, step.fine ? 1 : kWarpSize, step.direction);
  if (step.axis == SizeAxis::Y)
    needs.registers = next_multiple(needs.registers, step.fine ? 1 : kRegisterStep, step.direction);
  if (step.axis == SizeAxis::Shared) {
    needs.shared_bytes = next_multiple(static_cast<std::uint32_t>(needs.shared_bytes),
                                       step.fine ? kFineSharedStepBytes : kSharedStepBytes, step.direction);
  }
  set_calculator(needs);
}

}  // namespace wg::viz
