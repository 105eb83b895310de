#include "cuda_backend/instrument/clones/inline_probes.h"

#include <fmt/format.h>

#include "cuda_backend/probes/control.h"

namespace wg::instrument {
namespace {

using std::to_string;

/// Sets `target` to the addresses of a request that has the usual cost.
std::string perfect_request(std::string_view target, Space space, std::uint32_t bytes) {
  return fmt::format("mul.lo.u32 {}, %wg_lane, {};\n", target, space == Space::Shared ? bytes : 0);
}

Renames anchor_names(std::size_t anchor) {
  return {{"%wg_anchor", fmt::format("%wg_anchor{}", anchor)}, {"%wg_bin", fmt::format("%wg_bin{}", anchor)}};
}

}  // namespace

std::string InlineProbes::prologue() const {
  // ptxas would read %laneid again at every site, which is slow.
  std::string text =
      ".reg .b32 %wg_lane, %wg_tally, %wg_costs; mov.b32 %wg_tally, 0; mov.b32 %wg_costs, 0;\n"
      "mov.b32 %wg_lane, %lanemask_lt; popc.b32 %wg_lane, %wg_lane;\n";
  for (std::size_t index = 0; index < plan_->anchors.size(); ++index) {
    const Anchor& anchor = plan_->anchors[index];
    // No offset is in that bin, so the first global request misses.
    text += fmt::format(".reg .b32 %wg_anchor{0}, %wg_bin{0}; mov.b32 %wg_bin{0}, 0x80000000;\n", index) +
            perfect_request(fmt::format("%wg_anchor{}", index), anchor.space, anchor.bytes);
  }
  return text;
}

std::string InlineProbes::around(std::string_view quick_call, std::uint32_t index, const Site& site,
                                 std::uint32_t shape, std::int32_t parameter) const {
  if (plan_->find(index) == nullptr) return std::string(quick_call);
  return fmt::format("{}bra.uni wg_counted;\nwg_missed:\n{}{}wg_counted:\n", attempt(index, site, shape, parameter),
                     quick_call, remember(index, shape));
}

std::string InlineProbes::attempt(std::uint32_t index, const Site& site, std::uint32_t shape,
                                  std::int32_t parameter) const {
  const TalliedSite* tallied = plan_->find(index);
  Renames names = tallied->anchor ? anchor_names(*tallied->anchor) : Renames();
  names.insert({{probes::kShapeWord, to_string(shape)},
                {"%wg_row", to_string(tallied->row)},
                {"%wg_index", to_string(index)},
                {"%wg_parameter", to_string(parameter)}});
  std::string text;
  if (!is_access(site.kind)) {
    text = library_->inlined("event", names);
  } else if (site.space == Space::Global) {
    text = library_->inlined(tallied->anchor ? "moved" : "coalesced", names);
  } else {
    // Lanes that have a bank each are served at once, whatever rows of the banks they want.
    const bool banks_are_enough = !tallied->anchor && site.space == Space::Shared && site.machine_bytes >= 4;
    names["%wg_kept"] = banks_are_enough ? "127" : "-1";
    if (!tallied->anchor)
      text = ".reg .b32 %wg_anchor;\n" + perfect_request("%wg_anchor", site.space, site.machine_bytes);
    text += library_->inlined("window", names);
  }
  return text;
}

std::string InlineProbes::remember(std::uint32_t index, std::uint32_t shape) const {
  const TalliedSite* tallied = plan_->find(index);
  if (!tallied->anchor) return {};
  const Anchor& anchor = plan_->anchors[*tallied->anchor];
  Renames names = anchor_names(*tallied->anchor);
  names.insert({{probes::kShapeWord, to_string(shape)},
                {"%wg_rows", to_string(anchor.rows)},
                {"%wg_parameter", to_string(std::max(anchor.parameter, 0))}});
  return library_->inlined("remember", names);
}

std::string InlineProbes::last_flush() const {
  return library_->inlined("flush", {{"%wg_divergences", to_string(plan_->divergences)},
                                     {"%wg_barriers", to_string(plan_->barriers)},
                                     {"%wg_exits", to_string(plan_->exits)}});
}

std::string InlineProbes::flush() const {
  return call_text("flush", {{32, "%wg_place"},
                             {32, "%wg_tally"},
                             {32, "%wg_costs"},
                             {32, to_string(plan_->divergences)},
                             {32, to_string(plan_->barriers)},
                             {32, to_string(plan_->exits)}}) +
         "mov.b32 %wg_tally, 0;\n";
}

}  // namespace wg::instrument
