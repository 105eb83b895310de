#include "core/export/speed_json.h"

#include <cmath>

namespace wg {
namespace {

void add_flow(Json& json, const Flow& flow) {
  json["l1_read_sectors"] = std::llround(flow.read_sectors);
  json["l2_read_sectors"] = std::llround(flow.l2_read_sectors);
  json["l2_write_sectors"] = std::llround(flow.l2_write_sectors - flow.l2_atomic_sectors);
  json["l2_atomic_sectors"] = std::llround(flow.l2_atomic_sectors);
  json["dram_read_bytes"] = std::llround(flow.dram_read_bytes);
  json["dram_write_bytes"] = std::llround(flow.dram_write_bytes);
}

/// More digits would only seem exact.
double to_hundredths(double number) { return std::round(100 * number) / 100; }

}  // namespace

Json traffic_json(const Speed& speed) {
  Json json{{"source", "modelled"}};
  add_flow(json, speed.traffic.total);
  const Work& work = speed.work;
  for (const auto& [key, amount] : {std::pair("fp32_flops", work.fp32_flops),
                                    {"fp64_flops", work.fp64_flops},
                                    {"integer_instructions", work.integer},
                                    {"special_instructions", work.special},
                                    {"instructions", work.issued}}) {
    json[key] = speed.has_all_code ? Json(std::llround(amount)) : Json();
  }
  return json;
}

Json detailed_traffic_json(const Recording& recording, const Launch& launch, const Speed& speed) {
  Json json = traffic_json(speed);
  Json arrays = Json::array();
  for (const auto& [index, flow] : speed.traffic.arrays)
    add_flow(arrays.emplace_back(Json{{"name", launch.arrays[index].name}}), flow);
  Json lines = Json::array();
  for (const auto& [where, flow] : speed.traffic.by_line(recording.kernel_of(launch))) {
    const Json file = where.file < 0 ? Json() : Json(recording.files()[where.file].name);
    add_flow(lines.emplace_back(Json{{"file", file}, {"line", where.line}}), flow);
  }
  json["arrays"] = std::move(arrays);
  json["lines"] = std::move(lines);
  return json;
}

Json estimate_json(const Speed* speed) {
  if (speed == nullptr) return nullptr;
  Json parts;
  for (std::size_t part = 0; part < kSpeedParts; ++part)
    parts[std::string(limit_key(static_cast<Limit>(part)))] = to_hundredths(speed->parts.ns.at(part) / 1000);
  return {{"time_us", to_hundredths(speed->time_ns() / 1000)},
          {"bound_by", limit_key(speed->bound_by())},
          {"calibrated", speed->is_calibrated},
          {"complete", speed->has_all_code && speed->is_sampled},
          {"active_lanes", to_hundredths(speed->active_lanes)},
          {"parts_us", std::move(parts)}};
}

}  // namespace wg
