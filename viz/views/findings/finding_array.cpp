// The array under a finding's cards: a few elements close up, and their place in the whole.
#include <fmt/format.h>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/opcodes/opcode.h"
#include "core/analysis/races/moments.h"
#include "core/trace/traced_copy.h"
#include "viz/model/findings/finding_array_layout.h"
#include "viz/views/findings/finding_picture.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

void lead_to(const Frame& frame, std::span<const Point> sources, Rect target) {
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Point tip = target.column(i, sources.size()).top_center();
    frame.canvas.curve(sources[i], {tip.x, tip.y - size::kGap}, party_color(frame, i), size::kLine);
    frame.canvas.arrow_head(tip, party_color(frame, i), size::kGap + size::kTight);
  }
}

/// The largest that fits, and nothing if none does.
void fit_text(const Frame& frame, Rect rect, const std::string& text, Font font, Color color) {
  if (frame.canvas.text_width(text, font) > rect.w) font.size = font::kTiny.size;
  if (frame.canvas.text_width(text, font) <= rect.w) frame.canvas.text(rect, text, font, color, Align::Center);
}

class CloseUpPainter {
 public:
  CloseUpPainter(const Frame& frame, const ElementTarget& target)
      : frame_(frame),
        canvas_(frame.canvas),
        theme_(frame.theme),
        finding_(*frame.navigator.findings().opened()),
        array_(*target.array),
        target_(target) {}

  void paint(const CloseUpLayout& layout, std::span<const Point> sources) const {
    for (const CloseUpLayout::Cell& cell : layout.cells) {
      if (!cell.index) {
        canvas_.text(cell.rect, "…", font::kLarge, theme_.muted, Align::Center);
        continue;
      }
      const bool is_target = cell.index == target_.index;
      paint_cell(cell.rect, *cell.index);
      fit_text(frame_, cell.label, fmt::format("[{}]", *cell.index), font::kCode,
               is_target ? theme_.text : theme_.muted);
      if (is_target) lead_to(frame_, sources, cell.rect);
      if (cell.wall_before) canvas_.fill(*cell.wall_before, theme_.selection);
      if (cell.wall_after) canvas_.fill(*cell.wall_after, theme_.selection);
    }
    paint_whole(layout);
  }

 private:
  /// The lane of the traced request that goes to the element, if one does.
  [[nodiscard]] std::optional<std::uint32_t> lane_at(std::int64_t index) const {
    const FindingList& list = frame_.navigator.findings();
    const EventDetail* event = frame_.navigator.event();
    if (event == nullptr || event->id != list.event(list.moment_index()) || !is_access(event->site->kind)) return {};
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (has_lane(event->event->mask(), lane) &&
          target_.index_of(address_of(*event->warp, *event->event, lane)) == index)
        return lane;
    }
    return std::nullopt;
  }

  void paint_cell(Rect cell, std::int64_t index) const {
    const Color space = theme_.of(array_.space);
    const Color alarm = theme_.of(finding_.severity);
    // What the other lanes reach may be as unwritten or as contested, so they are not shown as fine.
    const std::optional<std::uint32_t> lane =
        target_.is_tail || finding_.kind == FindingKind::OutOfBounds ? lane_at(index) : std::nullopt;
    const std::string by = lane ? fmt::format("lane {}", *lane) : "";
    if (index == target_.index && !target_.is_tail) {
      canvas_.fill(cell, alarm, size::kRadius);
      if (finding_.moments.size() > 1) canvas_.fill(cell.span(0.5F, 1), party_color(frame_, 1), size::kRadius);
      const char* mark = finding_.moments.size() > 1 ? "both" : target_.is_inside(index) ? "?" : "×";
      canvas_.text(cell, mark, font::kLarge, theme_.on_color, Align::Center);
    } else if (!target_.is_inside(index) || (target_.is_tail && index > target_.index)) {
      const Color color = lane || target_.is_tail ? alarm : theme_.faint;
      canvas_.hatch(cell, theme_.half(color), size::kRadius);
      canvas_.outline(cell, color, size::kRadius, size::kHair);
      fit_text(frame_, cell, by, font::kSmallBold, theme_.text);
    } else {
      const bool is_lit = lane || index == target_.index;
      canvas_.fill(cell, is_lit ? space : theme_.half(space), size::kRadius);
      fit_text(frame_, cell, by, font::kSmallBold, theme_.on_color);
    }
  }

  [[nodiscard]] std::string remark() const {
    const auto& [array, bytes, first, end, index, is_tail] = target_;
    if (is_tail) return "Hatched: beyond the grid's reach, so never written.";
    if (index >= end)
      return fmt::format("The last is [{}]. Index {} is {} past it.", end - 1, index, grouped(index - end + 1));
    if (index < first)
      return fmt::format("The first is [{}]. Index {} is {} before it.", first, index, grouped(first - index));
    if (finding_.moments.size() > 1) return "Nothing orders the two, so either may come first.";
    return finding_.kind == FindingKind::UninitializedRead ? "The thread gets whatever was left there." : "";
  }

  void paint_whole(const CloseUpLayout& layout) const {
    const Color color = theme_.of(array_.space);
    if (target_.is_tail) {
      canvas_.hatch(layout.whole, theme_.warning);
      canvas_.fill(layout.written, theme_.half(color));
    } else {
      canvas_.fill(layout.whole, theme_.half(color), size::kCellRadius);
      canvas_.fill(layout.spot, theme_.of(finding_.severity), size::kCellRadius);
    }
    for (const float x : {layout.indices.x, layout.indices.right()}) {
      if (!layout.is_matrix)
        canvas_.curve({x, layout.indices.bottom()}, layout.spot.top_center(), theme_.faint, size::kHair);
    }
    const std::string_view type = array_.type.empty() ? "element" : std::string_view(array_.type);
    canvas_.text(layout.title,
                 fmt::format("{}: {} in {} memory", array_label(array_), counted(target_.length(), type),
                             space_name(array_.space)),
                 font::kTitle, color, Align::Center);
    canvas_.text(layout.remark, remark(), font::kBody, theme_.text, Align::Center);
  }

  const Frame& frame_;
  Canvas& canvas_;
  const Theme& theme_;
  const Finding& finding_;
  const Array& array_;
  const ElementTarget& target_;
};

/// What the address of a moment must be a multiple of.
std::uint32_t alignment_of(const Site& site, const Moment& moment) {
  if (site.kind != SiteKind::BulkCopy) return std::max(site.bytes, 1U);
  return moment.space() != Space::Global && wg::opcode_of(site).has(Modifier::Tensor) ? kBoxAlignment : kBulkCopyUnit;
}

void paint(const Frame& frame, const MisalignedLayout& layout, const Moment& moment, std::span<const Point> sources) {
  const Site& site = frame.navigator.kernel().sites[moment.site()];
  const std::uint32_t bytes = alignment_of(site, moment);
  const bool is_copy = site.kind == SiteKind::BulkCopy;
  const std::uint64_t past = moment.address() % bytes;
  frame.canvas.fill(layout.access, frame.theme.error, size::kRadius);
  frame.canvas.text(layout.access, is_copy ? "its start" : counted(bytes, "byte"), font::kTitle, frame.theme.on_color,
                    Align::Center);
  lead_to(frame, sources, layout.access);
  std::uint64_t address = moment.address() - past - bytes;
  for (std::uint32_t place = 0; place < layout.places.count; ++place, address += bytes) {
    const Rect box = layout.places.cell(place);
    frame.canvas.fill(box, frame.theme.half(frame.theme.of(moment.space())), size::kRadius);
    fit_text(frame, box, fmt::format("address …{:03x}", address % 0x1000), font::kLargeCode, frame.theme.text);
  }
  Rect words = layout.words;
  frame.canvas.paragraph(
      words,
      fmt::format("{} must start at a multiple of {}. This one starts {} later.",
                  is_copy ? "Such a copy" : fmt::format("An access of {} bytes", bytes), bytes, counted(past, "byte")),
      font::kBody, frame.theme.text, Align::Center);
}

void paint(const Frame& frame, const StrayLayout& layout, const Moment& moment, std::span<const Point> sources) {
  Canvas& canvas = frame.canvas;
  canvas.hatch(layout.address, frame.theme.half(party_color(frame, 0)), size::kRadius);
  canvas.outline(layout.address, party_color(frame, 0), size::kRadius, size::kLine);
  fit_text(frame, layout.address, fmt::format("{:#x}", moment.address()), font::kLargeCode, frame.theme.text);
  lead_to(frame, sources, layout.address);
  if (layout.arrays.empty()) return;
  Rect title = layout.title;
  heading(canvas, title, fmt::format("In {} memory", space_name(moment.space())), "arrays of this launch");
  for (std::uint32_t i = 0; i < layout.boxes.count; ++i) {
    const Array& array = *layout.arrays[i];
    const Rect box = layout.boxes.cell(i);
    canvas.fill(box, frame.theme.half(frame.theme.of(moment.space())), size::kRadius);
    canvas.text(box.row(0, 2), array.name, font::kLargeCode, frame.theme.text, Align::Center);
    fit_text(frame, box.row(1, 2), fmt::format("{} at {:#x}", bytes_text(array.bytes), array.base), font::kSmall,
             frame.theme.text);
  }
}

}  // namespace

void draw_finding_array(const Frame& frame, Rect area, std::span<const Point> sources) {
  const Finding& finding = *frame.navigator.findings().opened();
  const Moment& moment = finding.moments.front();
  const Kernel& kernel = frame.navigator.kernel();
  const std::uint32_t alignment = alignment_of(kernel.sites[moment.site()], moment);
  if (finding.kind == FindingKind::Misaligned && moment.address() % alignment != 0) {
    paint(frame, MisalignedLayout::of(moment.address(), alignment, area), moment, sources);
  } else if (const Array* array = array_meant(frame.launch(), finding, moment)) {
    const TracedBlock* block = frame.navigator.block();
    const std::uint64_t row_elements =
        row_elements_of(block != nullptr ? block->arrays()[array - frame.launch().arrays.data()] : *array);
    const ElementTarget target = ElementTarget::of(kernel, finding, *array);
    CloseUpPainter(frame, target).paint(CloseUpLayout::of(target, row_elements, area), sources);
  } else {
    paint(frame, StrayLayout::of(frame.launch(), moment.space(), area), moment, sources);
  }
}

}  // namespace wg::viz
