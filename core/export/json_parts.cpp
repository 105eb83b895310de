#include "core/export/json_parts.h"

#include "core/export/names.h"

namespace wg {

Json shape_json(Dim3 shape) { return {shape.x, shape.y, shape.z}; }

Json totals_json(const Totals& totals) {
  const auto sectors = [](const Tally& tally) { return Json{{"requests", tally.requests}, {"sectors", tally.cost}}; };
  const Tally shared = totals.shared();
  return {{"global_load", sectors(totals.global_load)},
          {"global_store", sectors(totals.global_store)},
          {"global_atomic", sectors(totals.global_atomic)},
          {"local_load", sectors(totals.local_load)},
          {"local_store", sectors(totals.local_store)},
          {"constant_load", {{"requests", totals.constant_load.requests}, {"addresses", totals.constant_load.cost}}},
          {"shared", {{"requests", shared.requests}, {"wavefronts", shared.cost}, {"conflicts", conflicts_of(shared)}}},
          {"cluster_shared", {{"requests", totals.cluster_shared.requests}}},
          {"bulk_copy", {{"requests", totals.bulk_copy.requests}, {"bytes", totals.bulk_copy.cost}}},
          {"matrix", {{"requests", totals.matrix.requests}}},
          {"texture", {{"requests", totals.texel.requests}}},
          {"branches", {{"requests", totals.branch.requests}, {"divergent", totals.branch.cost}}},
          {"barriers", {{"requests", totals.barrier.requests}}},
          {"shuffles", {{"requests", totals.shuffle.requests}}}};
}

Json occupancy_json(const Occupancy* occupancy) {
  if (occupancy == nullptr) return nullptr;
  Json limits = Json::array();
  for (const Resource resource : occupancy->limited_by) limits.push_back(name_of(resource));
  return {{"blocks_per_sm", occupancy->blocks_per_sm}, {"limited_by", limits}};
}

std::string json_text(const Json& json) { return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::string json_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string open_json(const Json& object) {
  std::string text = json_line(object);
  text.back() = ',';
  return text;
}

}  // namespace wg
