#include "app/cli/sweep.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/report.h"
#include "app/cli/required.h"
#include "core/analysis/costs/shapes.h"
#include "core/explain/wording.h"

namespace wg::app::cli {
namespace {

std::vector<TryShape> shapes_of(const LaunchBegin& launch, const SweepOptions& options) {
  std::vector<TryShape> shapes;
  for (const Dim3 block : options.blocks.empty() ? sweep_blocks(launch) : options.blocks) {
    for (const std::uint32_t shared_bytes :
         options.shared_bytes.empty() ? std::vector{scaled_shared_bytes(launch, block)} : options.shared_bytes) {
      const TryShape shape{.launch = launch.launch,
                           .grid = options.grid.value_or(covering_grid(launch, block)),
                           .block = block,
                           .dynamic_shared_bytes = shared_bytes,
                           // Estimates need its trace and footprints.
                           .detailed = true};
      if (std::ranges::count(shapes, shape) == 0) shapes.push_back(shape);
    }
  }
  return shapes;
}

}  // namespace

std::optional<Constant> block_constant_of(const Recording& recording, const Launch& launch,
                                          const SweepOptions& options) {
  return block_constant(recording.files(), recording.kernel_of(launch).name, launch.begin.block, options.defines);
}

void Sweeper::operator()(const Recording& recording, Session& session) {
  const Launch& launch = recording.launches().back();
  const std::uint32_t number = launch.begin.launch;
  if (std::exchange(answered_launch_, number) == number) return;
  if (std::ranges::count(options_.launches, number) > 0 &&
      !(options_.yields_to_constant && block_constant_of(recording, launch, options_))) {
    for (TryShape& shape : shapes_of(launch.begin, options_)) {
      shape.trial = next_trial_++;
      session.send(shape);
    }
  }
  session.send(Resume{.stop_again = number < std::ranges::max(options_.launches)});
}

std::vector<const Launch*> swept_trials(const Recording& recording, const Launch& launch, const SweepOptions& options) {
  const std::uint32_t number = launch.begin.launch;
  std::vector<const Launch*> all;
  for (const auto& [trial_number, trial] : recording.trials()) {
    const auto is_repeat = [&](const Launch* earlier) {
      return options.constant.empty() && is_same_shape(earlier->begin, trial.begin);
    };
    if (trial.begin.trial->of_launch == number && trial.begin.trial->constant == options.constant && trial.verdict &&
        std::ranges::none_of(all, is_repeat))
      all.push_back(&trial);
  }
  if (all.empty()) {
    const auto untouched = std::ranges::find(launch.notices, NoticeKind::Untouched, &Notice::kind);
    const std::string& ending = recording.end()->message;
    throw std::runtime_error(fmt::format("Launch {} has no sweep. {}", number,
                                         untouched != launch.notices.end() ? untouched->text
                                         : !ending.empty() ? ending
                                                           : fmt::format("Record with --sweep {} for one.", number)));
  }
  if (!options.names_shapes()) return all;
  std::vector<const Launch*> named;
  const std::vector<TryShape> shapes = shapes_of(launch.begin, options);
  for (const TryShape& shape : shapes) {
    const auto found =
        std::ranges::find_if(all, [&](const Launch* trial) { return is_same_shape(trial->begin, shape); });
    if (found != all.end()) {
      named.push_back(*found);
    } else if (recording.end()->outcome == Outcome::Exited || (named.empty() && &shape == &shapes.back())) {
      throw std::runtime_error(fmt::format(
          "The recording has no trial of launch {} with block {}, grid {} and {} of dynamic shared memory.", number,
          compact_shape(shape.block), compact_shape(shape.grid), counted(shape.dynamic_shared_bytes, "byte")));
    }
  }
  return named;
}

void warn_of_missing_sweeps(const Recording& recording, const SweepOptions& options, std::ostream& err) {
  for (const std::uint32_t launch : options.launches) {
    try {
      std::ignore = swept_trials(recording, require_launch(recording, launch), options);
    } catch (const std::runtime_error& error) {
      err << "warpglass: warning: " << error.what() << '\n';
    }
  }
}

}  // namespace wg::app::cli
