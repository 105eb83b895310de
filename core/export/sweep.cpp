#include "core/export/sweep.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "core/analysis/costs/occupancy.h"
#include "core/analysis/costs/shapes.h"
#include "core/export/csv.h"
#include "core/export/json_parts.h"
#include "core/export/names.h"
#include "core/export/speed_json.h"
#include "core/speed/speed_model.h"

namespace wg {
namespace {

struct Ranking {
  Ranking(const Recording& recording, std::span<const Launch* const> trials)
      : speeds(recording), fastest(fastest_correct(trials)), likely_best(speeds.likely_best(trials)) {}

  SpeedModel speeds;
  std::vector<const Launch*> fastest;
  std::vector<const Launch*> likely_best;
};

Json trial_json(const Recording& recording, const Launch& trial, Ranking& ranking) {
  const std::shared_ptr<const Speed> speed = ranking.speeds.of(trial);
  const LaunchBegin& begin = trial.begin;
  const bool is_constant = is_constant_trial(trial);
  const std::optional<Timing>& timing = trial.timing;
  Json occupancy = occupancy_json(begin.occupancy.get());
  if (begin.occupancy)
    occupancy["warp_share"] = warp_share(*recording.device(), *begin.occupancy, begin.block.volume());
  return {{"block", shape_json(begin.block)},
          {"grid", shape_json(begin.grid)},
          {"dynamic_shared_bytes", begin.dynamic_shared_bytes},
          {"constant", is_constant ? Json(begin.trial->constant) : Json()},
          {"value", is_constant ? Json(begin.trial->value) : Json()},
          {"registers", begin.registers},
          {"occupancy", occupancy},
          {"time_us", timing ? Json(timing->median_us) : Json()},
          {"min_us", timing ? Json(timing->min_us) : Json()},
          {"max_us", timing ? Json(timing->max_us) : Json()},
          {"counted", trial.counts && trial.counts->complete},
          {"totals", totals_json(trial.counts ? totals_of(recording.kernel_of(trial), *trial.counts) : Totals())},
          {"result", name_of(trial.verdict->result)},
          {"reordered", trial.verdict->result == Result::Reordered},
          {"checked", trial.verdict->checked},
          {"message", trial.verdict->message},
          {"suggested", begin.block.volume() == begin.suggested_threads && begin.occupancy},
          {"fastest", std::ranges::count(ranking.fastest, &trial) > 0},
          {"traffic", speed ? traffic_json(*speed) : Json()},
          {"estimate", estimate_json(speed.get())},
          {"likely_best", std::ranges::count(ranking.likely_best, &trial) > 0}};
}

std::string cell(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return text_cell(value.get<std::string>());
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (value.is_array()) return text_cell(fmt::format("{}", fmt::join(value.get<std::vector<std::string>>(), " ")));
  return value.dump();
}

/// Each column's name, and its place in a trial's JSON.
std::vector<std::pair<std::string, std::string>> columns() {
  std::vector<std::pair<std::string, std::string>> all;
  for (const char* shape : {"block", "grid"}) {
    for (int axis = 0; axis < 3; ++axis)
      all.emplace_back(fmt::format("{}_{}", shape, "xyz"[axis]), fmt::format("/{}/{}", shape, axis));
  }
  for (const char* key : {"dynamic_shared_bytes", "constant", "value", "registers"})
    all.emplace_back(key, fmt::format("/{}", key));
  for (const char* key : {"blocks_per_sm", "warp_share", "limited_by"})
    all.emplace_back(key, fmt::format("/occupancy/{}", key));
  for (const char* key : {"time_us", "min_us", "max_us", "result", "reordered", "suggested", "fastest", "counted"})
    all.emplace_back(key, fmt::format("/{}", key));
  const Json totals = totals_json({});
  const auto add_totals = [&](std::initializer_list<const char*> kinds) {
    for (const char* kind : kinds) {
      for (const auto& [number, zero] : totals.at(kind).items())
        all.emplace_back(fmt::format("{}_{}", kind, number), fmt::format("/totals/{}/{}", kind, number));
    }
  };
  // Scripts may go by a column's place, so columns are only ever appended.
  add_totals({"global_load", "global_store", "global_atomic", "local_load", "local_store", "constant_load", "shared",
              "branches", "barriers", "shuffles"});
  all.insert(all.end(), {{"message", "/message"},
                         {"estimated_time_us", "/estimate/time_us"},
                         {"bound_by", "/estimate/bound_by"},
                         {"active_lanes", "/estimate/active_lanes"},
                         {"likely_best", "/likely_best"}});
  add_totals({"cluster_shared", "bulk_copy", "matrix", "texture"});
  return all;
}

}  // namespace

std::string sweep_json(const Recording& recording, const Launch& launch, std::span<const Launch* const> trials) {
  Ranking ranking(recording, trials);
  Json shapes = Json::array();
  for (const Launch* trial : trials) {
    if (trial->verdict) shapes.push_back(trial_json(recording, *trial, ranking));
  }
  const Device& device = *recording.device();
  const LaunchBegin& begin = launch.begin;
  return json_text({{"engine", recording.info().engine},
                    {"device", {{"name", device.name}, {"simulated", device.simulated}}},
                    {"launch", begin.launch},
                    {"kernel", recording.kernel_of(launch).name},
                    {"block", shape_json(begin.block)},
                    {"grid", shape_json(begin.grid)},
                    {"suggested_threads", begin.suggested_threads == 0 ? Json() : Json(begin.suggested_threads)},
                    {"shapes", std::move(shapes)}});
}

std::string sweep_csv(const Recording& recording, std::span<const Launch* const> trials) {
  Ranking ranking(recording, trials);
  const auto all = columns();
  std::string text = "kernel";
  for (const auto& [name, place] : all) text += "," + name;
  text += "\r\n";
  for (const Launch* trial : trials) {
    if (!trial->verdict) continue;
    const Json row = trial_json(recording, *trial, ranking);
    text += text_cell(recording.kernel_of(*trial).name);
    for (const auto& [name, place] : all) {
      const Json::json_pointer pointer(place);
      text += "," + (row.contains(pointer) ? cell(row.at(pointer)) : "");
    }
    text += "\r\n";
  }
  return text;
}

}  // namespace wg
