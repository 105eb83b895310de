#include "app/cli/report.h"
#include "core/analysis/arrays/array_shapes.h"
#include "core/analysis/arrays/atomics.h"
#include "core/analysis/arrays/elements.h"
#include "core/analysis/costs/request_cost.h"
#include "core/analysis/races/moments.h"
#include "core/explain/wording.h"
#include "core/export/json_parts.h"
#include "core/export/json_values.h"
#include "core/trace/array_offset.h"
#include "core/trace/site_traits.h"

namespace wg::app::cli {
namespace {

/// 32 entries, null for a lane outside `lanes`.
template <class Entry>
Json by_lane(LaneMask lanes, Entry entry) {
  Json list = Json::array();
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane)
    list.push_back(has_lane(lanes, lane) ? Json(entry(lane)) : Json());
  return list;
}

Json lane_list(LaneMask lanes) {
  Json list = Json::array();
  for (; lanes != 0; lanes &= lanes - 1) list.push_back(std::countr_zero(lanes));
  return list;
}

Json value_json(const Site& site, const Array* array, std::span<const std::uint32_t> words) {
  Component component = component_of(site, array);
  // The compiler may move several small elements as one word.
  if (array != nullptr && std::has_single_bit(array->element_bytes))
    component.bytes = std::min(component.bytes, array->element_bytes);
  Json list = Json::array();
  for (const std::uint64_t bits : components_in(site, component, words)) list.push_back(number_json(component, bits));
  return list.size() == 1 ? list[0] : list;
}

void add_values(Json& json, const Site& site, const Array* array, const WarpTrace& warp, const TraceEvent& event,
                LaneMask lanes) {
  const bool exchanges = traits_of(site).exchanges_values;
  const std::size_t words = exchanges ? event.value_words() / 2 : event.value_words();
  json["values"] = by_lane(
      lanes, [&](std::uint32_t lane) { return value_json(site, array, value_of(warp, event, lane).first(words)); });
  if (!exchanges || !returns_old_value(site)) return;
  json["results"] = by_lane(
      lanes, [&](std::uint32_t lane) { return value_json(site, array, value_of(warp, event, lane).last(words)); });
}

void add_access(Json& json, const Site& site, std::span<const Array> arrays, const WarpTrace& warp,
                const TraceEvent& event) {
  const std::optional<std::size_t> index = array_of(arrays, warp, event);
  const Array* array = index ? &arrays[*index] : nullptr;
  json["array"] = array != nullptr ? Json(array->name) : Json();
  json["bytes"] = site.bytes;
  json["offsets"] = by_lane(event.mask(), [&](std::uint32_t lane) {
    const std::uint64_t address = address_of(warp, event, lane);
    return array != nullptr ? offset_in(*array, address) : static_cast<std::int64_t>(address);
  });
  if (array != nullptr) {
    json["elements"] = by_lane(event.mask(), [&](std::uint32_t lane) {
      return element_text(*array, address_of(warp, event, lane), site.bytes);
    });
  }
  add_values(json, site, array, warp, event, good_lanes(event));
  json["cost"] = cost_of(machine_request(site, warp, event)).cost;
  json["bad_lanes"] = lane_list(event.mask() & event.detail());
}

Json event_json(const Recording& recording, const Launch& launch, std::span<const Array> arrays, const WarpTrace& warp,
                const TraceEvent& event) {
  const Site& site = recording.kernel_of(launch).sites[event.site()];
  std::string kind = event_name(site, event);
  std::ranges::replace(kind, ' ', '_');
  Json json{{"kind", kind},           {"file", site.file < 0 ? Json() : Json(file_name(recording, site.file))},
            {"line", site.line},      {"ptx", site.opcode},
            {"clock", event.clock()}, {"lanes", lane_list(event.mask())}};
  if (is_access(site.kind)) add_access(json, site, arrays, warp, event);
  if (site.kind == SiteKind::Branch)
    json["taken"] = by_lane(event.mask(), [&](std::uint32_t lane) { return has_lane(event.detail(), lane); });
  if (site.kind == SiteKind::Shuffle) {
    json["sources"] = by_lane(event.mask(), [&](std::uint32_t lane) { return address_of(warp, event, lane); });
    add_values(json, site, nullptr, warp, event, event.mask());
  }
  return json;
}

}  // namespace

/// Written by hand around the events, so that each has one line and a long trace is never held as a tree.
std::string json_trace(const Recording& recording, const Launch& launch, const BlockTrace& trace) {
  const std::vector<Array> arrays = shaped_arrays(recording.kernel_of(launch), launch);
  std::string text = open_json({{"launch", launch.begin.launch},
                                {"kernel", recording.kernel_of(launch).name},
                                {"block", shape_json(launch.begin.grid.position_of(trace.block))},
                                {"simulated", recording.device()->simulated}});
  text += "\"warps\":[";
  for (std::size_t index = 0; index < trace.warps.size(); ++index) {
    const WarpTrace& warp = trace.warps[index];
    text += (index == 0 ? "\n" : ",\n") + open_json({{"warp", index}, {"capped", warp.capped}});
    text += "\"events\":[";
    for (const TraceEvent& event : warp.events) {
      text += (&event == warp.events.data() ? "\n  " : ",\n  ") +
              json_line(event_json(recording, launch, arrays, warp, event));
    }
    text += "]}";
  }
  return text + "]}\n";
}

}  // namespace wg::app::cli
