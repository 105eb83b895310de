#include "viz/views/gpu/launch_facts.h"

#include <fmt/format.h>

#include "core/analysis/costs/left_out.h"
#include "core/explain/comparison.h"
#include "core/explain/headline.h"
#include "core/explain/wording.h"
#include "viz/model/gpu/chip_layout.h"
#include "viz/views/panels/notices.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

void gauge(const Frame& frame, Rect& column, std::string_view label, std::string_view value, float filled,
           Color color) {
  fact(frame.canvas, column.cut_top(size::kTextRow), label, value, font::kSmall, frame.theme.text);
  meter(frame.canvas, column.cut_top(size::kMeter), filled, color);
  column.cut_top(size::kGap);
}

void draw_cost(const Frame& frame, Rect& column, const CostRow& row, bool is_least) {
  Canvas& canvas = frame.canvas;
  const Tally& tally = row.tally;
  const bool wasteful = is_wasteful(tally);
  Rect title = column.cut_top(size::kTextRow);
  title.cut_left(canvas.text(title, row.label, font::kSmallBold, frame.theme.of(row.space)) + size::kGap);
  const std::string requests = (is_least ? "at least " : "") + counted(tally.requests, "request");
  if (canvas.text_width(requests, font::kSmall) > title.w) title = column.cut_top(size::kTextRow);
  canvas.text(title, requests, font::kSmall, frame.theme.muted, Align::Right);
  if (!row.has_cost()) {
    column.cut_top(size::kGap);
    return;
  }

  Rect line = column.cut_top(size::kTextRow);
  const std::string each = each_request(tally.cost, tally);
  const std::string unit(row.unit());
  line.cut_left(canvas.text(line, fmt::format("{} {} a request", each, each == "1" ? unit : plural(unit)), font::kSmall,
                            wasteful ? frame.theme.waste : frame.theme.text));
  if (wasteful)
    canvas.text(line, each_request(tally.ideal, tally) + " would do", font::kSmall, frame.theme.text, Align::Right);

  const Rect bar = column.cut_top(size::kMeter);
  if (wasteful) canvas.hatch(bar, frame.theme.waste, bar.h / 2);
  canvas.fill(bar.span(0, wasteful ? fraction(tally.ideal, tally.cost) : 1), frame.theme.of(row.space), bar.h / 2);
  column.cut_top(size::kGap + size::kLine);
}

void draw_arguments(const Frame& frame, Rect& column) {
  const std::vector<Parameter>& parameters = frame.navigator.kernel().parameters;
  const std::vector<std::string>& arguments = frame.launch().begin.arguments;
  if (parameters.empty() || parameters.size() != arguments.size()) return;
  heading(frame.canvas, column, "Arguments");
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    fact(frame.canvas, column.cut_top(size::kTextRow), parameters[i].name, arguments[i], font::kCode, frame.theme.text);
  }
}

}  // namespace

void draw_counters(const Frame& frame, Rect& column) {
  Canvas& canvas = frame.canvas;
  const Launch& launch = frame.launch();
  const bool partial = launch.counts && !launch.counts->complete;
  heading(canvas, column, "Counters",
          launch.counts ? fmt::format("{}, {}", frame.provenance(), partial ? "so far" : "all threads") : "none");
  if (launch.timing && !is_wrong(launch)) {
    const Rect row = column.cut_top(size::kTextRow);
    fact(canvas, row, "Kernel time, untouched", duration_text(launch.timing->median_us * 1000), font::kTitle,
         frame.theme.text);
    if (canvas.pointer(row).hovered) {
      canvas.set_tooltip(
          fmt::format("The median of {} of the untouched kernel, from {} to {}", counted(launch.timing->samples, "run"),
                      duration_text(launch.timing->min_us * 1000), duration_text(launch.timing->max_us * 1000)));
    }
    column.cut_top(size::kTight);
  }
  if (!launch.counts) return;
  if (partial) {
    const std::uint64_t blocks = launch.begin.grid.volume();
    for (const auto& [label, count] : {std::pair{"Blocks started", launch.counts->blocks_started},
                                       std::pair{"Blocks finished", launch.counts->blocks_finished}}) {
      gauge(frame, column, label, grouped(count), fraction(count, blocks), frame.theme.running);
    }
  }
  const Totals totals = totals_of(frame.navigator.kernel(), *launch.counts);
  const bool is_least = leaves_traffic_out(launch);
  if (is_least) {
    canvas.paragraph(column, "Some traffic is left out, so there is at least this much.", font::kSmall,
                     frame.theme.warning);
    column.cut_top(size::kTight);
  }
  for (const CostRow& row : cost_rows(totals)) draw_cost(frame, column, row, is_least && row.has_cost());
  if (const Totals spills = spills_of(frame.navigator.kernel(), *launch.counts); spills.local_store.requests != 0) {
    fact(canvas, column.cut_top(size::kTextRow), "Register spills",
         counted(spills.local_load.requests + spills.local_store.requests, "request"), font::kSmall, frame.theme.local);
  }
  if (totals.branch.cost != 0) {
    const float share = fraction(totals.branch.cost, totals.branch.requests);
    const TracedBlock* block = frame.navigator.block();
    const bool are_guards = block != nullptr && block->guards().splits() == totals.branch.cost;
    gauge(frame, column, are_guards ? "Branches split by guards" : "Divergent branches",
          share < 0.001F ? "under 0.1%" : short_number(100 * share) + "%", share,
          are_guards ? frame.theme.control : frame.theme.waste);
  }
}

void draw_occupancy(const Frame& frame, Rect& column, const LaunchBegin& begin) {
  if (!begin.occupancy) return;
  const Occupancy& occupancy = *begin.occupancy;
  const Device& device = frame.device();
  const std::uint64_t blocks = occupancy.blocks_per_sm;
  column.cut_top(size::kTight);
  heading(frame.canvas, column, "One SM holds", counted(blocks, "block") + ", calculated");
  const auto resource = [&](Resource which, std::string_view label, std::uint64_t used, std::uint64_t capacity,
                            Color color) {
    const bool limits = std::ranges::find(occupancy.limited_by, which) != occupancy.limited_by.end();
    const bool bytes = which == Resource::SharedMemory;

    const std::string value =
        bytes ? fmt::format("{} of {}", short_number(static_cast<double>(used) / 1024), bytes_text(capacity))
              : fmt::format("{} of {}", grouped(used), grouped(capacity));
    const Rect row{column.x, column.y, column.w, size::kTextRow + size::kMeter};
    if (limits) {
      Rect tag = Rect{column}.cut_top(size::kTextRow).inset(0, size::kLine);
      tag.cut_left(frame.canvas.text_width(label, font::kSmall) + size::kGap);
      tag.w = frame.canvas.text_width("limit", font::kSmall) + size::kPad;
      frame.canvas.fill(tag, frame.theme.running, tag.h / 2);
      frame.canvas.text(tag, "limit", font::kSmall, frame.theme.on_color, Align::Center);
    }
    gauge(frame, column, label, value, fraction(used, capacity), limits ? frame.theme.running : color);
    return frame.canvas.pointer(row).hovered;
  };
  resource(Resource::Warps, "Warps", blocks * warps_in(begin.block), device.warps_per_sm, frame.theme.odd_warp);
  if (resource(Resource::Registers, "Registers", blocks * occupancy.registers_per_block, device.registers_per_sm,
               frame.theme.odd_warp)) {
    frame.canvas.set_tooltip(counted(begin.registers, "register") + " a thread, rounded up as the hardware does");
  }
  if (resource(Resource::SharedMemory, uses_shared(begin) ? "Shared" : "Shared, reserved",
               blocks * occupancy.shared_bytes_per_block, occupancy.shared_bytes_per_sm, frame.theme.shared)) {
    frame.canvas.set_tooltip(fmt::format("Each block has {} static and {} dynamic, and the system reserves {}",
                                         bytes_text(begin.static_shared_bytes), bytes_text(begin.dynamic_shared_bytes),
                                         bytes_text(device.reserved_shared_bytes)));
  }
  resource(Resource::Blocks, "Block slots", blocks, device.blocks_per_sm, frame.theme.odd_warp);
}

void draw_launch_facts(const Frame& frame, Rect& column) {
  draw_alerts(frame, column);
  draw_engine_reason(frame, column);
  draw_counters(frame, column);
  draw_occupancy(frame, column, frame.launch().begin);
  column.cut_top(size::kTight);
  draw_coverage(frame, column);
  draw_arguments(frame, column);
}

}  // namespace wg::viz
