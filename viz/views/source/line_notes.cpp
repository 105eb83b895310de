#include "viz/views/source/line_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/analysis/costs/guards.h"
#include "core/explain/headline.h"
#include "viz/model/variables/code_text.h"
#include "viz/views/panels/notices.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

using LineNotes = std::multimap<std::uint32_t, LineNote>;

constexpr float kBadgeWidth = 66;
constexpr float kRareDivergence = 0.01F;
/// What "Show ›" takes of a finding's row.
constexpr std::size_t kLinkColumns = 8;

void add_message(LineNotes& notes, std::uint32_t line, const MessageNote& message, std::size_t columns) {
  for (std::string& row : wrapped(message.text, message.link ? columns - std::min(kLinkColumns, columns / 2) : columns))
    notes.emplace(line, MessageNote{std::move(row), message.color, message.link});
}

void add_diagnostics(const Frame& frame, std::int32_t file, std::size_t columns, LineNotes& notes) {
  const Recording& recording = frame.navigator.recording();
  for (const Diagnostic& diagnostic : recording.diagnostics()) {
    if (diagnostic.file_name != recording.files()[file].name) continue;
    const bool is_note = diagnostic.severity == Severity::Advice;
    const char* kind = diagnostic.severity == Severity::Error ? "error" : "warning";
    add_message(notes, diagnostic.line,
                {fmt::format("{}: {}", is_note ? "note" : kind, diagnostic.message),
                 is_note ? frame.theme.muted : frame.theme.of(diagnostic.severity)},
                columns);
  }
}

void add_findings(const Frame& frame, std::int32_t file, std::size_t columns, LineNotes& notes) {
  const std::vector<Finding>& findings = frame.navigator.findings().all();
  std::set<std::pair<std::uint32_t, std::string_view>> listed;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const Finding& finding = findings[index];
    if (finding.file != file || (finding.severity == Severity::Advice && !frame.is_drawer_open)) continue;
    for (const std::uint32_t line : finding.lines) {
      if (!listed.emplace(line, finding.kind.name()).second) continue;
      const auto here = std::ranges::find(finding.moments, line, [&](const Moment& moment) {
        return frame.navigator.kernel().sites[moment.site()].line;
      });
      add_message(notes, line,
                  {finding_title(finding), frame.theme.of(finding.severity),
                   action::ShowFinding{index, static_cast<std::size_t>(here - finding.moments.begin())}},
                  columns);
    }
  }
}

CostNote cost_note(const Frame& frame, const CostRow& cost, const Totals& spills) {
  const std::string requests = counted(cost.tally.requests, "request");
  const std::string amount = counted(cost.amount(), cost.unit());
  if (cost.space == Space::None) {
    return {"", fmt::format("{}: {}", cost.label, cost.has_cost() ? amount : grouped(cost.amount())),
            fmt::format("{}. All threads, {}.", requests, frame.provenance()), frame.theme.control};
  }
  const bool loads = cost.kind == SiteKind::Load;
  if (const Tally spilled = loads ? spills.local_load : spills.local_store;
      cost.space == Space::Local && spilled.requests != 0) {
    return {
        "spill",
        fmt::format("{}: {}",
                    spilled != cost.tally ? cost.label
                    : loads               ? "Spills reloaded"
                                          : "Registers spilled",
                    amount),
        fmt::format("{} of {} here {} that the registers have no room for. All threads, {}.", grouped(spilled.requests),
                    requests, loads ? "fetch values back" : "put values away", frame.provenance()),
        frame.theme.waste};
  }
  return {short_number(cost_ratio(cost.tally)) + "×", fmt::format("{}: {}", cost.label, amount),
          fmt::format("{} cost {}; with an ideal layout, {}. All threads, {}.", requests, amount,
                      grouped(cost.tally.ideal), frame.provenance()),
          is_wasteful(cost.tally) ? frame.theme.waste : frame.theme.of(cost.space)};
}

void add_costs(const Frame& frame, std::int32_t file, LineNotes& notes) {
  const Guards guards(frame.navigator.kernel(), frame.launch());
  for (const auto& [line, totals] : totals_by_line(frame.navigator.kernel(), *frame.launch().counts)) {
    if (line.file != file) continue;
    const Totals spills = spills_of(frame.navigator.kernel(), *frame.launch().counts, line);
    for (const CostRow& cost : cost_rows(totals)) notes.emplace(line.line, cost_note(frame, cost, spills));
    const std::uint64_t splits = totals.branch.cost - std::min(totals.branch.cost, guards.splits_at(line));
    if (splits == 0) continue;
    const bool is_rare = fraction(splits, totals.branch.requests) < kRareDivergence;
    notes.emplace(line.line, CostNote{"split",
                                      fmt::format("Divergent: {} of {}", grouped(splits),
                                                  counted(totals.branch.requests, "branch")),
                                      "How often the lanes of a warp went different ways here.",
                                      is_rare ? frame.theme.control : frame.theme.waste});
  }
}

void add_hit_rates(const Frame& frame, std::int32_t file, LineNotes& notes) {
  const std::shared_ptr<const Speed> speed = frame.navigator.speeds().of(frame.launch());
  if (!speed || !speed->is_sampled) return;
  for (const auto& [line, flow] : speed->traffic.by_line(frame.navigator.kernel())) {
    if (line.file != file || flow.read_sectors <= 0) continue;
    notes.emplace(
        line.line,
        CostNote{fmt::format("{:.0f}%", 100 * flow.l1_hit_share()), "Loads that hit in L1, modelled",
                 fmt::format("{} of this line's loads come from DRAM.", bytes_text(std::llround(flow.dram_read_bytes))),
                 frame.theme.global});
  }
}

void draw_message(const Frame& frame, const MessageNote& message, Rect row, Font code_font) {
  Canvas& canvas = frame.canvas;
  const Pointer pointer = message.link ? canvas.pointer(row) : Pointer{};
  canvas.fill(row.inset(-size::kTight, 0),
              pointer.hovered ? frame.theme.half(message.color) : frame.theme.dim(message.color));
  if (message.link)
    row.cut_right(canvas.text(row.inset(size::kRadius, 0), "Show ›", font::kSmall, message.color, Align::Right));
  if (pointer.clicked) frame.ask(*message.link);
  canvas.text(row, message.text, code_font, message.color);
}

void draw_removed(const Frame& frame, Removed removed, Rect row) {
  if (frame.canvas.pointer(row).hovered) {
    frame.canvas.set_tooltip(
        "The compiled code has no branch here, so the lanes cannot split. With --debug, every branch is kept.");
  }
  const bool offers_debug = removed == Removed::Branch && frame.navigator.live();
  if (offers_debug) row.cut_right(offer_debug(frame, row.inset(0, 1)) + size::kGap);
  frame.canvas.text(row,
                    removed == Removed::Loop ? "The optimiser unrolled this loop"
                    : offers_debug           ? "Optimised away"
                                             : "The optimiser removed this branch",
                    font::kSmall, frame.theme.muted, Align::Right);
}

void draw_cost(const Frame& frame, const CostNote& cost, Rect row) {
  Canvas& canvas = frame.canvas;
  if (canvas.pointer(row).hovered) canvas.set_tooltip(cost.tip);
  const Rect badge = row.cut_right(kBadgeWidth).inset(0, size::kHair);
  if (!cost.badge.empty()) {
    canvas.fill(badge, cost.color, badge.h / 2);
    canvas.text(badge, cost.badge, font::kSmallBold, frame.theme.on_color, Align::Center);
  }
  row.cut_right(size::kGap);
  // It may reach under the line numbers.
  row.cut_left(-size::kControl);
  canvas.text(row, cost.text, font::kSmall, cost.color, Align::Right);
}

}  // namespace

std::multimap<std::uint32_t, LineNote> line_notes(const Frame& frame, std::int32_t file,
                                                  std::span<const CodeLine> lines, std::size_t columns,
                                                  bool has_costs) {
  LineNotes notes;
  add_diagnostics(frame, file, columns, notes);
  if (frame.navigator.launch() == nullptr) return notes;
  add_findings(frame, file, columns, notes);
  if (frame.navigator.view() == View::Speed) add_hit_rates(frame, file, notes);
  if (!has_costs) return notes;
  if (frame.navigator.kernel().file == file) {
    for (const auto& [line, removed] : removed_branches(frame.navigator.kernel(), lines)) notes.emplace(line, removed);
  }
  if (frame.launch().counts) add_costs(frame, file, notes);
  return notes;
}

void draw_line_note(const Frame& frame, const LineNote& note, Rect row, Font code_font) {
  if (const auto* message = std::get_if<MessageNote>(&note)) return draw_message(frame, *message, row, code_font);
  if (const auto* removed = std::get_if<Removed>(&note)) return draw_removed(frame, *removed, row);
  draw_cost(frame, std::get<CostNote>(note), row);
}

void draw_cost_key(const Frame& frame, Rect row) {
  row.cut_right(-size::kPad);
  for (const Space space : {Space::Global, Space::Shared, Space::Local, Space::Constant}) {
    const bool is_used = frame.navigator.launch() != nullptr && frame.launch().counts &&
                         std::ranges::count(frame.launch().counts->sites, space, &SiteCount::space) != 0;
    if (is_used) legend(frame.canvas, row, frame.theme.of(space), space_name(space));
  }
  legend(frame.canvas, row, frame.theme.waste, "waste");
}

}  // namespace wg::viz
