// The array under a finding's cards: a few elements close up, and their place in the whole.
#include <fmt/format.h>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/races/moments.h"
#include "core/trace/array_offset.h"
#include "viz/views/findings/finding_picture.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr std::int64_t kCells = 9;
constexpr float kCellHeight = 96;
constexpr float kZoomBand = 56;
constexpr float kWholeHeight = 48;
constexpr float kMaxMatrixHeight = 200;
/// Beside the whole array, for what lies outside it.
constexpr float kMarginWidth = 90;
constexpr std::size_t kMaxListedArrays = 4;

void lead_to(const Frame& frame, std::span<const Point> sources, Rect target) {
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Point tip = target.column(i, sources.size()).top_center();
    frame.canvas.curve(sources[i], {tip.x, tip.y - size::kGap}, party_color(frame, i), size::kLine);
    frame.canvas.arrow_head(tip, party_color(frame, i), size::kGap + size::kTight);
  }
}

/// The largest that fits, and nothing if none does.
void fit_text(const Frame& frame, Rect rect, const std::string& text, Font font, Color color) {
  if (frame.canvas.text_width(text, font) > rect.w) font = font::kTiny;
  if (frame.canvas.text_width(text, font) <= rect.w) frame.canvas.text(rect, text, font, color, Align::Center);
}

class ArrayPicture {
 public:
  ArrayPicture(const Frame& frame, const Array& array)
      : frame_(frame),
        canvas_(frame.canvas),
        theme_(frame.theme),
        finding_(*frame.navigator.findings().opened()),
        moment_(finding_.moments.front()),
        array_(array),
        bytes_(array.element_bytes != 0 ? array.element_bytes : frame.navigator.kernel().sites[moment_.site()].bytes),
        first_(index_of(array.base)),
        end_(index_of(array.base + array.bytes)),
        target_(index_of(moment_.address())),
        is_tail_(finding_.kind == FindingKind::UnwrittenOutput) {}

  void draw(Rect area, std::span<const Point> sources) const {
    const std::vector<std::optional<std::int64_t>> cells = close_up();
    const Rect row = area.cut_top(kCellHeight);
    const Rect indices = area.cut_top(size::kTextRow);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Rect cell = row.column(i, cells.size(), size::kTight);
      if (!cells[i]) {
        canvas_.text(cell, "…", font::kLarge, theme_.muted, Align::Center);
        continue;
      }
      draw_cell(cell, *cells[i]);
      fit_text(frame_, indices.column(i, cells.size()), fmt::format("[{}]", *cells[i]), font::kCode,
               cells[i] == target_ ? theme_.text : theme_.muted);
      if (cells[i] == target_) lead_to(frame_, sources, cell);
      if (cells[i] == first_ && i > 0) draw_wall(cell.x - size::kTight / 2, row);
      if (cells[i] == end_ - 1 && i + 1 < cells.size()) draw_wall(cell.right() + size::kTight / 2, row);
    }
    area.cut_top(kZoomBand);
    draw_whole(area, indices);
  }

 private:
  [[nodiscard]] std::int64_t index_of(std::uint64_t address) const {
    // Far inside the range of an index, whatever the address.
    const auto offset = std::clamp(offset_in(array_, address), INT64_MIN / 4, INT64_MAX / 4);
    return floor_divide(offset, bytes_);
  }
  [[nodiscard]] bool is_inside(std::int64_t index) const { return index >= first_ && index < end_; }

  /// The elements around the target. Where that is far outside, the array's end, a gap and the target.
  [[nodiscard]] std::vector<std::optional<std::int64_t>> close_up() const {
    std::vector<std::optional<std::int64_t>> cells;
    const auto add = [&](std::int64_t from, std::int64_t count) {
      for (std::int64_t index = from; index < from + count; ++index) cells.emplace_back(index);
    };
    const std::int64_t edge = target_ < first_ ? first_ : end_;
    if (is_inside(target_)) {
      const std::int64_t count = std::min(kCells, end_ - first_);
      add(std::clamp(target_ - kCells / 2, first_, end_ - count), count);
    } else if (std::abs(target_ - edge) <= kCells / 2) {
      add(edge - kCells / 2, kCells);
    } else if (target_ < first_) {
      add(target_, 1);
      cells.emplace_back();
      add(first_ - 2, kCells - 2);
    } else {
      add(end_ - (kCells - 4), kCells - 2);
      cells.emplace_back();
      add(target_, 1);
    }
    return cells;
  }

  /// The lane of the traced request that goes to the element, if one does.
  [[nodiscard]] std::optional<std::uint32_t> lane_at(std::int64_t index) const {
    const FindingList& list = frame_.navigator.findings();
    const EventDetail* event = frame_.navigator.event();
    if (event == nullptr || event->id != list.event(list.moment_index()) || !is_access(event->site->kind)) return {};
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (has_lane(event->event->mask(), lane) && index_of(address_of(*event->warp, *event->event, lane)) == index)
        return lane;
    }
    return std::nullopt;
  }

  void draw_cell(Rect cell, std::int64_t index) const {
    const Color space = theme_.of(array_.space);
    const Color alarm = theme_.of(finding_.severity);
    // What the other lanes reach may be as unwritten or as contested, so they are not shown as fine.
    const std::optional<std::uint32_t> lane =
        is_tail_ || finding_.kind == FindingKind::OutOfBounds ? lane_at(index) : std::nullopt;
    const std::string by = lane ? fmt::format("lane {}", *lane) : "";
    if (index == target_ && !is_tail_) {
      canvas_.fill(cell, alarm, size::kRadius);
      if (finding_.moments.size() > 1) canvas_.fill(cell.span(0.5F, 1), party_color(frame_, 1), size::kRadius);
      const char* mark = finding_.moments.size() > 1 ? "both" : is_inside(index) ? "?" : "×";
      canvas_.text(cell, mark, font::kLarge, theme_.on_color, Align::Center);
    } else if (!is_inside(index) || (is_tail_ && index > target_)) {
      const Color color = lane || is_tail_ ? alarm : theme_.faint;
      canvas_.hatch(cell, theme_.half(color), size::kRadius);
      canvas_.outline(cell, color, size::kRadius, size::kHair);
      fit_text(frame_, cell, by, font::kSmallBold, theme_.text);
    } else {
      const bool is_lit = lane || index == target_;
      canvas_.fill(cell, is_lit ? space : theme_.half(space), size::kRadius);
      fit_text(frame_, cell, by, font::kSmallBold, theme_.on_color);
    }
  }

  void draw_wall(float x, Rect row) const {
    canvas_.fill(Rect{x, row.y, 0, row.h}.inset(-size::kTight / 2, -size::kRadius), theme_.selection);
  }

  /// The row length where the traced block walks the array as a matrix, else 0.
  [[nodiscard]] std::uint64_t row_elements() const {
    const TracedBlock* block = frame_.navigator.block();
    return block != nullptr ? block->row_elements(&array_ - frame_.launch().arrays.data()) : 0;
  }

  /// No write goes past the target's row, nor in that row past its column.
  void draw_tail(Rect whole, std::uint64_t width) const {
    const auto written = static_cast<std::uint64_t>(target_ + 1 - first_);
    const auto length = static_cast<std::uint64_t>(end_ - first_);
    canvas_.hatch(whole, theme_.warning);
    if (width == 0) {
      whole.cut_right(std::max(size::kGap, whole.w * fraction(length - written, length)));
    } else {
      const std::uint64_t columns = (written - 1) % width + 1;
      const std::uint64_t rows = (written - 1) / width + 1;
      if (columns < width) whole.cut_right(std::max(size::kGap, whole.w * fraction(width - columns, width)));
      if (rows * width < length)
        whole.cut_bottom(std::max(size::kGap, whole.h * fraction(length - rows * width, length)));
    }
    canvas_.fill(whole, theme_.half(theme_.of(array_.space)));
  }

  [[nodiscard]] std::string remark() const {
    if (is_tail_) return "Hatched: beyond the grid's reach, so never written.";
    if (target_ >= end_)
      return fmt::format("The last is [{}]. Index {} is {} past it.", end_ - 1, target_, grouped(target_ - end_ + 1));
    if (target_ < first_)
      return fmt::format("The first is [{}]. Index {} is {} before it.", first_, target_, grouped(first_ - target_));
    if (finding_.moments.size() > 1) return "Nothing orders the two, so either may come first.";
    return finding_.kind == FindingKind::UninitializedRead ? "The thread gets whatever was left there." : "";
  }

  void draw_whole(Rect area, Rect close_up) const {
    const std::uint64_t width = is_tail_ ? row_elements() : 0;
    const float height = width != 0 ? std::min(kMaxMatrixHeight, area.h - 2 * size::kControl) : kWholeHeight;
    Rect whole = area.cut_top(height).inset(kMarginWidth, 0);
    if (width != 0) whole = whole.centered(2 * height, height);
    const auto length = static_cast<std::uint64_t>(end_ - first_);
    Rect spot = whole.span(fraction(target_ - first_, length), fraction(target_ + 1 - first_, length));
    if (!is_inside(target_)) spot.x += target_ < first_ ? -size::kGap : size::kGap;
    spot = spot.centered(std::max(spot.w, size::kGap), spot.h);
    if (is_tail_) {
      draw_tail(whole, width);
    } else {
      canvas_.fill(whole, theme_.half(theme_.of(array_.space)), size::kCellRadius);
      canvas_.fill(spot, theme_.of(finding_.severity), size::kCellRadius);
    }
    for (const float x : {close_up.x, close_up.right()}) {
      if (width == 0) canvas_.curve({x, close_up.bottom()}, spot.top_center(), theme_.faint, size::kHair);
    }
    area.cut_top(size::kGap);
    const std::string_view type = array_.type.empty() ? "element" : std::string_view(array_.type);
    canvas_.text(
        area.cut_top(size::kHeading),
        fmt::format("{}: {} in {} memory", array_label(array_), counted(length, type), space_name(array_.space)),
        font::kTitle, theme_.of(array_.space), Align::Center);
    canvas_.text(area.cut_top(size::kTextRow), remark(), font::kBody, theme_.text, Align::Center);
  }

  const Frame& frame_;
  Canvas& canvas_;
  const Theme& theme_;
  const Finding& finding_;
  const Moment& moment_;
  const Array& array_;
  std::int64_t bytes_;  ///< Of one element.
  /// Indices count from the array's origin.
  std::int64_t first_;
  std::int64_t end_;
  std::int64_t target_;
  bool is_tail_;
};

/// The places where an access of this width may lie, and the one that lies across two.
void draw_misaligned(const Frame& frame, Rect area, const Moment& moment, std::span<const Point> sources) {
  constexpr int kPlaces = 4;
  const std::uint32_t bytes = frame.navigator.kernel().sites[moment.site()].bytes;
  const std::uint64_t past = moment.address() % bytes;
  const float start = (1 + fraction(past, bytes)) / kPlaces;
  const Rect access = area.cut_top(kCellHeight).span(start, start + 1.0F / kPlaces);
  frame.canvas.fill(access, frame.theme.error, size::kRadius);
  frame.canvas.text(access, counted(bytes, "byte"), font::kTitle, frame.theme.on_color, Align::Center);
  lead_to(frame, sources, access);
  area.cut_top(size::kGap);
  const Rect places = area.cut_top(kCellHeight);
  for (int place = 0; place < kPlaces; ++place) {
    const Rect box = places.column(place, kPlaces, size::kTight);
    frame.canvas.fill(box, frame.theme.half(frame.theme.of(moment.space())), size::kRadius);
    fit_text(frame, box,
             fmt::format("address …{:03x}", (moment.address() - past + std::uint64_t{bytes} * (place - 1)) % 0x1000),
             font::kLargeCode, frame.theme.text);
  }
  area.cut_top(size::kPad);
  frame.canvas.paragraph(
      area,
      fmt::format("An access of {0} bytes must start at a multiple of {0}. This one starts {1} later.", bytes,
                  counted(past, "byte")),
      font::kBody, frame.theme.text, Align::Center);
}

/// An address that no array explains, over the arrays that there are.
void draw_stray(const Frame& frame, Rect area, const Moment& moment, std::span<const Point> sources) {
  Canvas& canvas = frame.canvas;
  const Rect box = area.cut_top(kCellHeight).column(1, 3);
  canvas.hatch(box, frame.theme.half(party_color(frame, 0)), size::kRadius);
  canvas.outline(box, party_color(frame, 0), size::kRadius, size::kLine);
  fit_text(frame, box, fmt::format("{:#x}", moment.address()), font::kLargeCode, frame.theme.text);
  lead_to(frame, sources, box);
  area.cut_top(size::kTextRow);
  std::vector<const Array*> arrays;
  for (const Array& array : frame.launch().arrays) {
    if (array.space == moment.space() && arrays.size() < kMaxListedArrays) arrays.push_back(&array);
  }
  if (arrays.empty()) return;
  heading(canvas, area, fmt::format("In {} memory", space_name(moment.space())), "arrays of this launch");
  const Rect row = area.cut_top(kCellHeight);
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const Rect one = row.column(i, std::max<std::size_t>(arrays.size(), 2), size::kGap);
    canvas.fill(one, frame.theme.half(frame.theme.of(moment.space())), size::kRadius);
    canvas.text(one.row(0, 2), arrays[i]->name, font::kLargeCode, frame.theme.text, Align::Center);
    fit_text(frame, one.row(1, 2), fmt::format("{} at {:#x}", bytes_text(arrays[i]->bytes), arrays[i]->base),
             font::kSmall, frame.theme.text);
  }
}

}  // namespace

void draw_finding_array(const Frame& frame, Rect area, std::span<const Point> sources) {
  const Finding& finding = *frame.navigator.findings().opened();
  const Moment& moment = finding.moments.front();
  if (finding.kind == FindingKind::Misaligned) {
    draw_misaligned(frame, area, moment, sources);
  } else if (const Array* array = array_meant(frame.launch(), finding, moment)) {
    ArrayPicture(frame, *array).draw(area, sources);
  } else {
    draw_stray(frame, area, moment, sources);
  }
}

}  // namespace wg::viz
