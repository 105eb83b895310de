#include "viz/views/arrays/arrays_view.h"

#include <fmt/format.h>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/arrays/geometry.h"
#include "core/explain/wording.h"
#include "viz/model/arrays/other_arrays_layout.h"
#include "viz/model/lessons/lesson_place.h"
#include "viz/views/panels/thread_map.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kOthersHeight = 190;
constexpr float kThreadsWidth = 400;
constexpr float kWidthLabel = 66;
/// In less room than this, the controls take two rows.
constexpr float kControlsWidth = 1120;

/// What a kernel is about: its shared memory, else its local array, else that of its costliest request.
std::size_t most_telling_array(const Frame& frame) {
  const std::vector<std::size_t>& touched = frame.navigator.block()->touched_arrays();
  for (const Space space : {Space::Shared, Space::Local}) {
    const auto found =
        std::ranges::find(touched, space, [&](std::size_t array) { return frame.launch().arrays[array].space; });
    if (found != touched.end()) return *found;
  }
  const TracedBlock& block = *frame.navigator.block();
  return block.detail(*block.costliest()).array.value_or(touched.front());
}

/// Rows hold whole elements: one at least, and all at most.
std::int64_t cells_in_row(const ArrayHistory& history, std::int64_t elements) {
  const std::int64_t parts = history.cells_per_element();
  return parts * std::max<std::int64_t>(1, std::min(elements, divide_up(history.cell_count(), parts)));
}

std::string type_text(const Array& array) {
  if (array.element_bytes == 0)
    return array.type.empty() ? bytes_text(array.bytes) : fmt::format("{} of {}", bytes_text(array.bytes), array.type);
  if (is_single(array)) return array.type;
  return fmt::format("{}[{}{}]", array.type, extents_text(array),
                     array.channels > 1 ? fmt::format(" × {}", array.channels) : "");
}

void paint_name(const Frame& frame, const Array& array, Rect title) {
  title.cut_left(frame.canvas.text(title, array.name, font::kCode, frame.theme.of(array.space)) + size::kGap);
  if (frame.canvas.text_width(space_name(array.space), font::kSmall) < title.w)
    frame.canvas.text(title, space_name(array.space), font::kSmall, frame.theme.muted);
}

}  // namespace

void ArraysView::follow_selection(const Navigator& navigator) {
  const Selection& at = navigator.selection();
  const std::tuple shown{at.shown(), at.block, navigator.launch()->traces.size()};
  // In a live run, shapes may follow the first trace.
  if (navigator.block() != nullptr && arrays_ != navigator.block()->arrays()) {
    arrays_ = navigator.block()->arrays();
    settings_.clear();
  }
  if (std::get<0>(shown_) != at.shown()) {
    settings_.clear();
    large_.reset();
  }
  if (std::exchange(shown_, shown) == shown) return;
  for (auto& [array, setting] : settings_) {
    setting.grid.reset();
    setting.map.reset();
  }
}

ArraysView::Setting ArraysView::usual_setting(const Navigator& navigator, std::size_t array) {
  const ArrayHistory& history = navigator.block()->history(array);
  const Array& shaped = navigator.block()->arrays()[array];
  const std::uint64_t row_bytes = shaped.space == Space::Local ? 0 : row_elements_of(shaped) * shaped.element_bytes;
  const std::int64_t width =
      std::max(history.cells_per_thread(), static_cast<std::int64_t>(row_bytes / history.component().bytes));
  Setting setting{.width = width != 0 ? width : wrap_width(history), .is_own = row_bytes != 0};
  if (width != 0) setting.shape = history.is_pixel() ? ArrayShape::Image : ArrayShape::Matrix;
  return setting;
}

ArraysView::Setting& ArraysView::setting_of(const Navigator& navigator, std::size_t array) {
  follow_selection(navigator);
  if (!settings_.contains(array)) settings_.emplace(array, usual_setting(navigator, array));
  return settings_.at(array);
}

ArraysLook ArraysView::look(const Navigator& navigator) const {
  ArraysLook look{
      .coloring = coloring_, .is_zoomed = zoomed_, .rows_scrolled = shift_.rows, .columns_scrolled = shift_.columns};
  for (const std::size_t array : navigator.block()->touched_arrays()) {
    const std::string& name = navigator.launch()->arrays[array].name;
    if (large_ == array) look.large = name;
    if (!settings_.contains(array)) continue;
    const Setting& setting = settings_.at(array);
    const Setting usual = usual_setting(navigator, array);
    if (setting.shape != usual.shape || setting.width != usual.width) look.shapes[name] = setting.shape;
    if (setting.width != usual.width)
      look.widths[name] = divide_up(setting.width, navigator.block()->history(array).cells_per_element());
  }
  return look;
}

void ArraysView::set_look(const Navigator& navigator, const ArraysLook& look) {
  follow_selection(navigator);
  coloring_ = look.coloring;
  zoomed_ = look.is_zoomed;
  for (const auto& [name, shape] : look.shapes) {
    const std::size_t array = array_named(navigator, name);
    if (navigator.block()->history(array).cells_per_thread() == 0) setting_of(navigator, array).shape = shape;
  }
  for (const auto& [name, elements] : look.widths) {
    const std::size_t array = array_named(navigator, name);
    const ArrayHistory& history = navigator.block()->history(array);
    if (history.cells_per_thread() != 0) continue;
    Setting& setting = setting_of(navigator, array);
    setting.width = cells_in_row(history, static_cast<std::int64_t>(elements));
    setting.is_own = false;
    if (!look.shapes.contains(name) && setting.shape == ArrayShape::Vector) setting.shape = ArrayShape::Matrix;
  }
  if (look.large.empty()) return;
  large_ = array_named(navigator, look.large);
  followed_ = navigator.selection().element;
  shift_ = {static_cast<std::ptrdiff_t>(look.rows_scrolled), static_cast<std::ptrdiff_t>(look.columns_scrolled)};
  shifted_ = {*large_, navigator.selection().thread(), followed_};
}

std::int64_t ArraysView::matrix_width(const Frame& frame, std::size_t array) {
  const Setting& setting = setting_of(frame.navigator, array);
  return setting.shape == ArrayShape::Vector ? 0 : setting.width;
}

ArrayPicture ArraysView::picture_of(const Frame& frame, std::size_t array) {
  Setting& setting = setting_of(frame.navigator, array);
  const ArrayHistory& history = frame.navigator.block()->history(array);
  const Geometry geometry = Geometry::of(frame.navigator.block()->arrays()[array]);
  const bool is_own = setting.is_own && setting.shape != ArrayShape::Vector;
  if (!setting.grid) {
    const bool has_padding = is_own && geometry.origin == Spot{};
    setting.grid = ArrayGrid::of(
        history, setting.shape == ArrayShape::Vector ? wrap_width(history) : setting.width,
        has_padding ? divide_up(geometry.size.x * geometry.cell_bytes, std::int64_t{history.component().bytes})
                    : INT64_MAX);
  }
  const auto rows =
      static_cast<std::int64_t>(is_own && geometry.rank > 2 ? geometry.slice_bytes / geometry.row_bytes : 0);
  return {frame, {array, *setting.grid, setting.shape, rows}, coloring_};
}

void ArraysView::draw_title(const Frame& frame, Rect row) {
  Canvas& canvas = frame.canvas;
  const Array& array = frame.navigator.block()->arrays()[*large_];
  const std::vector<std::size_t>& touched = frame.navigator.block()->touched_arrays();
  const Setting& setting = setting_of(frame.navigator, *large_);
  const std::int64_t parts = frame.navigator.block()->history(*large_).cells_per_element();
  if (button_at_right(canvas, row, zoomed_ ? "Zoom out" : "Zoom in", Look::Normal,
                      "Show only as many elements as can be read"))
    zoomed_ = !zoomed_;
  if (touched.size() > OtherArraysLayout::kMost + 1 && button_at_right(canvas, row, "Next array", Look::Quiet)) {
    const auto next = std::ranges::find(touched, *large_) - touched.begin() + 1;
    large_ = touched[static_cast<std::size_t>(next) % touched.size()];
  }
  row.cut_left(canvas.text(row, array.name, Font{Face::Mono, font::kLarge.size}, frame.theme.of(array.space)) +
               size::kPad);
  std::string note = fmt::format("{} {}", space_name(array.space), type_text(array));
  if (array.space == Space::Local) note += " in each thread";
  if (parts > 1 && !shows_map(array)) note += fmt::format(", {} cells to an element", parts);
  if (setting.shape != ArrayShape::Vector && setting.is_own && array.rank < 2) note += ", as it is indexed";
  if (frame.navigator.cursor().block_clock() > frame.navigator.block()->order().complete_until())
    note += " · capped: as last seen";
  if (is_cropped_) note += " · scroll for more";
  fitted_text(canvas, row, note, font::kBody, frame.theme.muted);
}

void ArraysView::draw_controls(const Frame& frame, Rect& area) {
  Rect row = area.cut_top(size::kHeading);
  Canvas& canvas = frame.canvas;
  Setting& setting = setting_of(frame.navigator, *large_);
  const ArrayHistory& history = frame.navigator.block()->history(*large_);
  const std::pair before{setting.shape, setting.width};
  constexpr std::array kColorings{"Value", "Accesses", "Block", "Warp", "Thread"};
  choose(canvas, row.cut_right(choices_width(canvas, kColorings)), kColorings, coloring_);
  if (history.cells_per_thread() != 0) return;
  if (area.w < kControlsWidth) {
    area.cut_top(size::kTight);
    row = area.cut_top(size::kHeading);
  }
  constexpr std::array kShapes{"Vector", "Matrix", "Image"};
  choose(canvas, row.cut_left(choices_width(canvas, kShapes)), kShapes, setting.shape);
  if (setting.shape != ArrayShape::Vector) {
    // Like the edges, these count elements, so that rows hold whole ones.
    const std::int64_t parts = history.cells_per_element();
    const std::int64_t elements = divide_up(setting.width, parts);
    const auto change = [&](std::string_view label, std::int64_t wanted, std::string_view tip) {
      if (button(canvas, row.cut_left(size::kControl), label, Look::Quiet, tip))
        setting.width = cells_in_row(history, wanted);
    };
    row.cut_left(size::kTight);
    change("÷2", elements / 2, "Rows half as long");
    change("−1", elements - 1, "Rows one shorter");
    canvas.text(row.cut_left(kWidthLabel), std::to_string(divide_up(setting.width, parts)), font::kSmallBold,
                frame.theme.text, Align::Center);
    change("+1", elements + 1, "Rows one longer");
    change("×2", elements * 2, "Rows twice as long");
  }
  if (before == std::pair{setting.shape, setting.width}) return;
  setting.is_own = setting.is_own && before.second == setting.width;
  setting.grid.reset();
  setting.map.reset();
}

void ArraysView::draw_others(const Frame& frame, Rect area) {
  const OtherArraysLayout layout = OtherArraysLayout::of(frame.navigator.block()->touched_arrays(), *large_, area);
  for (const OtherArraysLayout::Box& box : layout.boxes) {
    paint_name(frame, frame.launch().arrays[box.array], box.title);
    picture_of(frame, box.array).draw_small(box.cells);
  }
  // Which array is large is this view's own state, so it takes no action to change it.
  const Mouse mouse = frame.canvas.mouse();
  const std::optional<std::size_t> hovered = mouse.point() ? layout.array_at(*mouse.point()) : std::nullopt;
  if (!hovered) return;
  const Array& array = frame.navigator.block()->arrays()[*hovered];
  frame.canvas.set_tooltip(
      fmt::format("{}: {} {}. Click to enlarge.", array.name, space_name(array.space), type_text(array)));
  if (mouse.clicked) large_ = hovered;
}

void ArraysView::draw(const Frame& frame, Rect area) {
  const TracedBlock& block = *frame.navigator.block();
  if (block.touched_arrays().empty()) {
    frame.canvas.text(area, "This block touches no array.", font::kBody, frame.theme.muted, Align::Center);
    return;
  }
  follow_selection(frame.navigator);
  const std::optional<Element>& element = frame.selection().element;
  if (std::exchange(followed_, element) != element && element) large_ = element->array;
  if (!large_) large_ = most_telling_array(frame);
  const std::tuple looked_at{*large_, frame.selection().thread(), element};
  if (std::exchange(shifted_, looked_at) != looked_at) shift_ = {};

  draw_title(frame, area.cut_top(size::kControl));
  area.cut_top(size::kTight);
  draw_controls(frame, area);
  area.cut_top(size::kTight);
  Rect bottom = area.cut_bottom(kOthersHeight);
  area.cut_bottom(size::kGap);
  const Array& array = frame.launch().arrays[*large_];
  if (shows_map(array)) {
    const std::int64_t width = matrix_width(frame, *large_);
    std::optional<BlockMap>& map = setting_of(frame.navigator, *large_).map;
    if (!map) map = BlockMap::of(frame.navigator.kernel(), frame.launch(), array, block.history(*large_), width);
    draw_block_map(frame, *map, area);
    is_cropped_ = false;
  } else {
    is_cropped_ = picture_of(frame, *large_).draw(area, zoomed_, shift_);
  }
  draw_thread_map(frame, bottom.cut_right(kThreadsWidth));
  bottom.cut_right(size::kTextRow);
  draw_others(frame, bottom);
}

}  // namespace wg::viz
