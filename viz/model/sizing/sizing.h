// The shape that the user is trying for the selected launch, what can be said of it at once, and which trial to ask
// for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/costs/occupancy.h"
#include "core/source/constants.h"
#include "viz/model/navigation/run_control.h"

namespace wg::viz {

struct ShapeChoice {
  Dim3 grid;
  Dim3 block;
  std::uint32_t dynamic_shared_bytes = 0;

  bool operator==(const ShapeChoice&) const = default;
};

[[nodiscard]] inline ShapeChoice choice_of(const LaunchBegin& begin) {
  return {begin.grid, begin.block, begin.dynamic_shared_bytes};
}
/// With the grid and the shared memory that do the launch's work.
[[nodiscard]] ShapeChoice choice_following(const LaunchBegin& begin, Dim3 block);

struct BrokenLimit {
  std::string what;  ///< "Threads in a block".
  std::uint64_t asked = 0;
  std::uint64_t allowed = 0;
  Resource resource = Resource::Warps;  ///< Blocks for a limit of the grid.
};

/// The launch as it would begin with another shape.
struct Preview {
  LaunchBegin begin;  ///< Has an occupancy unless a limit is broken.
  std::vector<BrokenLimit> broken;
};

[[nodiscard]] Preview preview_of(const Device& device, const LaunchBegin& begin, const ShapeChoice& shape);

/// Whether it is a finished trial of the launch with another shape, and not with another constant.
[[nodiscard]] bool is_shape_trial(const Launch& trial, std::uint32_t launch);
/// The newest finished trial with the shape; null if there is none.
[[nodiscard]] const Launch* find_trial(const Recording& recording, std::uint32_t launch, const ShapeChoice& shape);

inline constexpr std::uint32_t kMaxThreadRegisters = 255;
/// Along y or z.
inline constexpr std::uint32_t kMaxGridDepth = 65535;

class Sizing {
 public:
  /// Both must outlive this. Without `live` the shape snaps to the trials that the recording holds.
  Sizing(const Recording& recording, const Launch& own, bool live);

  void apply(const action::Resize& change);
  void apply(action::StepSize step);
  /// Takes the shape of a trial, or of the program's own launch.
  void open(const Launch& launch);
  void toggle_sweep() { sweeping_ = !sweeping_; }
  /// Asks for the shape's trial, else for a sweep's next, unless one is on its way. So the newest shape wins.
  /// A trial gets its arrays and variables only while they may be shown, and is run again for them if need be.
  void ask(RunControl& control, bool shows_values);

  /// The occupancy calculator starts from the shape, and follows it when that changes.
  [[nodiscard]] BlockNeeds calculator() const;
  void set_calculator(BlockNeeds needs);
  void step_calculator(action::StepSize step);

  [[nodiscard]] const Launch& own() const { return *own_; }
  [[nodiscard]] const ShapeChoice& shape() const { return shape_; }
  [[nodiscard]] const Preview& preview() const { return preview_; }
  /// What has run with exactly this shape; null while nothing has.
  [[nodiscard]] const Launch* result() const;
  [[nodiscard]] bool grid_follows() const { return !grid_by_hand_; }
  /// What a sweep tries for the block. In a live run, a grid or shared memory that was set by hand stays.
  [[nodiscard]] ShapeChoice swept_shape(Dim3 block) const;
  [[nodiscard]] bool sweeping() const { return sweeping_; }
  /// The constant that sets the launch's block, as wg::block_constant() finds it; null if there is none.
  [[nodiscard]] const Constant* block_constant() const;
  /// Whether a sweep is one of that constant, since the shapes that it would try are bound to fail.
  [[nodiscard]] bool sweeps_constant() const;
  [[nodiscard]] bool snaps() const { return !held_shapes().empty(); }

 private:
  [[nodiscard]] const Device& device() const { return *recording_->device(); }
  [[nodiscard]] bool can_run(const ShapeChoice& shape) const;
  /// Empty in a live run, and in a recording without trials of this launch.
  [[nodiscard]] std::vector<ShapeChoice> held_shapes() const;
  [[nodiscard]] ShapeChoice changed(const action::Resize& change) const;
  /// Whether the recording has room for the schedule of one more trial.
  [[nodiscard]] bool affords_detail() const;
  void take(const ShapeChoice& shape);
  /// What differs from what would follow the block counts as set by hand.
  void infer_by_hand();
  void take_nearest(const std::vector<ShapeChoice>& shapes, const ShapeChoice& wanted);

  const Recording* recording_;
  const Launch* own_;
  bool live_;
  const Launch* constant_trial_ = nullptr;  ///< While one is open.
  ShapeChoice shape_;
  Preview preview_;
  bool grid_by_hand_ = false;
  bool shared_by_hand_ = false;
  bool sweeping_ = false;
  std::vector<ShapeChoice> asked_in_detail_;
  std::vector<ShapeChoice> asked_without_values_;
  std::optional<BlockNeeds> calculator_;
  /// The source is only read once that is asked for.
  mutable bool has_read_source_ = false;
  mutable std::optional<Constant> block_constant_;
};

}  // namespace wg::viz
