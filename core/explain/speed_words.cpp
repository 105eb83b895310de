#include "core/explain/speed_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/analysis/costs/shapes.h"
#include "core/explain/wording.h"

namespace wg {
namespace {

/// What a shape does that needs less of that part.
std::string_view relief_for(Limit limit) {
  switch (limit) {
    case Limit::L1:
      return "its requests take fewer turns in L1";
    case Limit::L2:
      return "less of its traffic reaches L2";
    case Limit::Dram:
      return "less of its traffic reaches DRAM";
    case Limit::Atomics:
      return "it makes fewer atomics wait";
    case Limit::Latency:
      return "more warps cover each other's waits";
    case Limit::Blocks:
      return "it has fewer blocks to start";
    default:
      return "it keeps more lanes and SMs at work";
  }
}

/// The part that it saves most of.
Limit greatest_relief(const Speed& slower, const Speed& faster) {
  PartTimes saved;
  std::ranges::transform(slower.parts.ns, faster.parts.ns, saved.ns.begin(), std::minus());
  return saved.slowest();
}

}  // namespace

std::string_view limit_noun(Limit limit) {
  constexpr std::array kNouns{"L1 and shared memory",
                              "L2",
                              "DRAM",
                              "float arithmetic",
                              "double arithmetic",
                              "integer arithmetic",
                              "roots and divisions",
                              "tensor-core arithmetic",
                              "issuing instructions",
                              "atomics",
                              "waiting for results",
                              "starting blocks",
                              "the last wave",
                              "the launch itself"};
  return kNouns.at(static_cast<std::size_t>(limit));
}

std::string limit_title(Limit limit) { return capitalised(std::string(limit_noun(limit))); }

std::string estimate_label(const Speed& speed) {
  return fmt::format("estimate ({}{}{})", speed.is_calibrated ? "calibrated" : "not calibrated",
                     speed.is_sampled ? "" : ", with no trace", speed.has_all_code ? "" : ", without some of the code");
}

Headline speed_headline(const Speed& speed) {
  const Limit limit = speed.bound_by();
  const bool is_dram_idle =
      speed.traffic.total.read_sectors > 0 && 5 * speed.parts[Limit::Dram] < speed.parts[speed.parts.slowest()];
  switch (limit) {
    case Limit::Launch:
      return {"So little work that the launch itself takes longest"};
    case Limit::Tail:
      return {"The last blocks are the limit: they leave SMs idle"};
    case Limit::Latency:
      return {"Waiting is the limit: too few warps cover for each other"};
    case Limit::Blocks:
      return {"Starting blocks is the limit: each does too little"};
    case Limit::Atomics:
      return {"Atomics are the limit: they are served in turn"};
    case Limit::Special:
      return {"Roots and divisions are the limit"};
    case Limit::L1:
      return {is_dram_idle ? "L1 is the limit: DRAM is almost idle" : "L1 and shared memory are the limit"};
    default:
      return {fmt::format("{} is the limit{}", limit_title(limit), is_dram_idle ? ": DRAM is almost idle" : "")};
  }
}

Forecast forecast_of(SpeedModel& speeds, const Launch& own, std::span<const Launch* const> trials,
                     const std::function<std::string(const Launch&)>& name_of) {
  const std::vector<const Launch*> best = speeds.likely_best(trials);
  if (best.empty()) return {"No shape has both the program's output and an estimate, so none is called the best."};
  const std::shared_ptr<const Speed> speed = speeds.of(*best.front());
  const std::string time = duration_text(speed->time_ns());
  // It is held against the program's own shape, or else against the slowest.
  const Launch* slowest = nullptr;
  const Launch* same = nullptr;
  for (const Launch* trial : trials) {
    if (!is_right(*trial) || !speeds.of(*trial) || std::ranges::count(best, trial) > 0) continue;
    if (slowest == nullptr || speeds.of(*trial)->time_ns() > speeds.of(*slowest)->time_ns()) slowest = trial;
    if (is_same_shape(trial->begin, own.begin)) same = trial;
  }
  const Launch* other = same != nullptr ? same : slowest;
  const char* doubt = speed->is_calibrated ? "" : " (not calibrated)";
  if (other == nullptr) {
    return {fmt::format("Each is estimated at about {}{}.", time, doubt),
            fmt::format("They are bound by {}.", limit_noun(speed->bound_by()))};
  }
  return {fmt::format("Likely best: {}{}.", name_of(*best.front()),
                      best.size() > 1 ? fmt::format(" and {} more", best.size() - 1) : ""),
          fmt::format("An estimated {}{}. Against {}, {}.", time, doubt, name_of(*other),
                      relief_for(greatest_relief(*speeds.of(*other), *speed)))};
}

}  // namespace wg
