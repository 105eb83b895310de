#include "viz/model/sizing/sweep_points.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/analysis/costs/shapes.h"
#include "core/analysis/costs/totals.h"
#include "core/explain/comparison.h"
#include "core/explain/speed_words.h"
#include "core/explain/wording.h"

namespace wg::viz {
namespace {

SweepPoint point_of(const Recording& recording, const LaunchBegin& begin, const Launch* trial) {
  SweepPoint point{.block = begin.block, .value = begin.block.x, .trial = trial};
  if (begin.occupancy) {
    point.can_run = true;
    point.occupancy = *begin.occupancy;
    point.warp_share = warp_share(*recording.device(), *begin.occupancy, begin.block.volume());
  }
  if (trial != nullptr && trial->counts && trial->counts->complete) {
    const Totals totals = totals_of(recording.kernel_of(*trial), *trial->counts);
    point.sectors = totals.global_sectors();
    point.wavefronts = totals.shared().cost;
  }
  return point;
}

void rank(SweepPoints& sweep) {
  std::ranges::stable_sort(sweep.points, {}, &SweepPoint::value);
  const std::vector<const Launch*> fastest = fastest_correct(sweep.trials());
  for (SweepPoint& point : sweep.points) point.is_fastest = std::ranges::count(fastest, point.trial) != 0;
}

/// Such as "30 same, 2 differ".
std::string judgement_counts(std::span<const Launch* const> trials) {
  struct Wording {
    Judgement judgement;
    const char* one;
    const char* several;
  };
  constexpr std::array<Wording, 5> kWordings{{{Judgement::Same, "same", "same"},
                                              {Judgement::Differs, "differs", "differ"},
                                              {Judgement::Failed, "failed", "failed"},
                                              {Judgement::NotJudged, "not judged", "not judged"},
                                              {Judgement::NothingToCompare, "ran", "ran"}}};
  std::string text;
  for (const auto& [judgement, one, several] : kWordings) {
    const auto count = std::ranges::count(trials, judgement, [](const Launch* trial) { return judgement_of(*trial); });
    if (count > 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, count == 1 ? one : several);
  }
  return text;
}

}  // namespace

void SweepPoints::add_estimates(SpeedModel& speeds, const Launch& own) {
  const std::vector<const Launch*> finished = trials();
  const std::vector<const Launch*> best = speeds.likely_best(finished);
  for (SweepPoint& point : points) {
    if (point.trial != nullptr) point.speed = speeds.of(*point.trial);
    point.is_likely_best = std::ranges::count(best, point.trial) != 0;
  }
  if (!best.empty())
    forecast = forecast_of(speeds, own, finished, [](const Launch& trial) { return variant_name(trial.begin); });
}

bool SweepPoints::is_two_dimensional() const {
  return constant.empty() &&
         std::ranges::any_of(points, [&](const SweepPoint& point) { return point.block.y != points.front().block.y; });
}

std::vector<const Launch*> SweepPoints::trials() const {
  std::vector<const Launch*> finished;
  for (const SweepPoint& point : points) {
    if (point.trial != nullptr) finished.push_back(point.trial);
  }
  return finished;
}

std::size_t SweepPoints::untried() const {
  return std::ranges::count_if(points, [](const SweepPoint& point) { return point.trial == nullptr && point.can_run; });
}

std::string SweepPoints::summary() const {
  const std::vector<const Launch*> finished = trials();
  if (finished.empty()) return {};
  const std::string unranked = why_unranked(finished);
  const std::string text = judgement_counts(finished);
  if (!unranked.empty()) return text + ". " + unranked;
  const auto works = [](const Launch* trial) { return !is_wrong(*trial); };
  if (constant.empty() && untried() == 0 && finished.size() > 1 && std::ranges::count_if(finished, works) == 1)
    return text + ". Only one shape works: perhaps a constant must change with it.";
  const std::vector<const Launch*> fastest = fastest_correct(finished);
  if (fastest.empty()) return text + ".";
  const std::string time = duration_text(fastest.front()->timing->median_us * 1000);
  if (fastest.size() > 1)
    return fmt::format("{}. No winner: {} are within the noise of {}.", text, fastest.size(), time);
  return fmt::format("{}. Fastest correct{}: {}, {}.", text, untried() > 0 ? " so far" : "",
                     variant_name(fastest.front()->begin), time);
}

SweepPoints shape_points(const Recording& recording, const Sizing& sizing, bool all_held) {
  const Launch& own = sizing.own();
  std::vector<Dim3> blocks = sweep_blocks(own.begin);
  for (const auto& [number, trial] : recording.trials()) {
    const Dim3 block = trial.begin.block;
    if (all_held && is_shape_trial(trial, own.begin.launch) && block.z == own.begin.block.z &&
        choice_of(trial.begin) == sizing.swept_shape(block) && std::ranges::count(blocks, block) == 0) {
      blocks.push_back(block);
    }
  }
  SweepPoints sweep;
  for (const Dim3 block : blocks) {
    const ShapeChoice shape = sizing.swept_shape(block);
    sweep.points.push_back(point_of(recording, preview_of(*recording.device(), own.begin, shape).begin,
                                    find_trial(recording, own.begin.launch, shape)));
    sweep.points.back().is_suggested = block.volume() == own.begin.suggested_threads;
  }
  rank(sweep);
  return sweep;
}

std::vector<SweepPoints> constant_points(const Recording& recording, const Launch& own) {
  std::vector<SweepPoints> sweeps;
  std::vector<std::tuple<std::string, std::int32_t, std::uint32_t>> definitions;
  for (const auto& [number, launch] : recording.trials()) {
    const Trial& trial = *launch.begin.trial;
    if (!launch.ended || trial.of_launch != own.begin.launch || trial.constant.empty()) continue;
    const std::tuple definition{trial.constant, trial.file, trial.line};
    const auto index = static_cast<std::size_t>(std::ranges::find(definitions, definition) - definitions.begin());
    if (index == definitions.size()) {
      definitions.push_back(definition);
      sweeps.push_back({.constant = trial.constant});
    }
    std::vector<SweepPoint>& points = sweeps[index].points;
    std::erase_if(points, [&](const SweepPoint& older) { return older.value == trial.value; });
    points.push_back(point_of(recording, launch.begin, &launch));
    points.back().value = trial.value;
  }
  for (SweepPoints& sweep : sweeps) rank(sweep);
  return sweeps;
}

}  // namespace wg::viz
