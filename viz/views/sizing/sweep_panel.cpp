#include "viz/views/sizing/sweep_panel.h"

#include <fmt/format.h>

#include "viz/model/sizing/sweep_points.h"
#include "viz/views/sizing/limiter_band.h"
#include "viz/widgets/plot.h"

namespace wg::viz {
namespace {

constexpr float kSweepBandHeight = 20;
constexpr float kRing = 18;
constexpr float kHeatMapLabelWidth = 34;
constexpr std::size_t kMaxTicks = 6;
constexpr std::int64_t kTickThreads = 256;

enum class Metric { Time, Occupancy, Sectors, Wavefronts };

bool is_bad(const SweepPoint& point) { return !point.can_run || (point.trial != nullptr && is_wrong(*point.trial)); }

/// A wrong trial has none but its occupancy, so that it can never look fast or cheap.
std::optional<double> amount_of(const SweepPoint& point, Metric metric) {
  if (metric == Metric::Occupancy) return point.can_run ? std::optional(point.warp_share) : std::nullopt;
  if (point.trial == nullptr || is_bad(point)) return std::nullopt;
  if (metric == Metric::Time) return point.trial->timing ? std::optional(point.trial->timing->median_us) : std::nullopt;
  return metric == Metric::Sectors ? point.sectors : point.wavefronts;
}

std::string amount_text(Metric metric, double amount) {
  if (metric == Metric::Time) return duration_text(amount * 1000);
  return metric == Metric::Occupancy ? percent_text(amount) : abbreviated(static_cast<std::uint64_t>(amount));
}

Color metric_color(const Theme& theme, Metric metric) {
  return std::array{theme.text, theme.control, theme.global, theme.shared}[static_cast<std::size_t>(metric)];
}

std::string describe(const SweepPoints& sweep, const SweepPoint& point) {
  std::string text = sweep.constant.empty() ? shape_text(point.block) + " threads" : variant_name(point.trial->begin);
  if (!point.can_run && point.trial == nullptr) return text + ": cannot run";
  text += ": " + (point.trial != nullptr ? verdict_headline(*point.trial).text : "not tried");
  if (amount_of(point, Metric::Time)) {
    const Timing& time = *point.trial->timing;
    text += fmt::format("\n{}, from {} to {}", duration_text(time.median_us * 1000), duration_text(time.min_us * 1000),
                        duration_text(time.max_us * 1000));
  }
  if (point.can_run)
    text += fmt::format("\nTheoretical occupancy {}, limited by {}", percent_text(point.warp_share),
                        limiter_text(point.occupancy));
  if (amount_of(point, Metric::Sectors))
    text += fmt::format("\n{}, {}", counted(*point.sectors, "sector"), counted(*point.wavefronts, "wavefront"));
  return text;
}

bool is_selected(const Frame& frame, const SweepPoints& sweep, const SweepPoint& point) {
  const Sizing& sizing = frame.navigator.sizing();
  const Launch* result = sizing.result();
  if (!sweep.constant.empty()) return point.trial == result;
  const bool is_constant = result != nullptr && is_constant_trial(*result);
  return !is_constant && sizing.shape() == sizing.swept_shape(point.block);
}

void offer(const Frame& frame, const SweepPoints& sweep, const SweepPoint& point, const Pointer& pointer) {
  frame.canvas.set_tooltip(describe(sweep, point));
  if (!pointer.dragging || is_selected(frame, sweep, point)) return;
  if (point.trial != nullptr) {
    frame.ask(action::SelectTrial{point.trial->begin.launch});
  } else {
    frame.ask(action::Resize{.block = point.block, .grid_follows = !frame.navigator.live()});
  }
}

bool has_winner(const SweepPoints& sweep) { return std::ranges::count_if(sweep.points, &SweepPoint::is_fastest) == 1; }

double largest(const SweepPoints& sweep, Metric metric) {
  double most = metric == Metric::Occupancy ? 1 : 0;
  for (const SweepPoint& point : sweep.points) most = std::max(most, amount_of(point, metric).value_or(0));
  return most;
}

/// Points are evenly spaced, which suits both multiples of a warp and powers of two.
void draw_curve(const Frame& frame, Rect area, const SweepPoints& sweep, Metric metric) {
  Canvas& canvas = frame.canvas;
  const std::size_t count = sweep.points.size();
  Curve curve{.count = count,
              .color = metric_color(frame.theme, metric),
              .has_markers = true,
              .band_height = metric == Metric::Occupancy ? kSweepBandHeight : 0};
  double top = largest(sweep, metric);
  std::vector<std::optional<Resource>> limiters;
  const std::size_t tick_step = count <= kMaxTicks ? 1 : divide_up(count, kMaxTicks - 2);
  // The program's own size may lie among the multiples of a warp, so their ticks go by value.
  const bool in_warps = sweep.constant.empty() && count >= kWarpSize;
  for (std::size_t i = 0; i < count; ++i) {
    const SweepPoint& point = sweep.points[i];
    limiters.push_back(limiter_of(point.occupancy));
    const bool is_round = in_warps ? point.value % kTickThreads == 0 : (i + 1) % tick_step == 0;
    if (is_round || (i == 0 && tick_step > 3))
      curve.x_ticks.push_back({static_cast<double>(i), std::to_string(point.value)});
    const std::optional<double> amount = amount_of(point, metric);
    if (!amount) continue;
    curve.add(i, *amount);
    if (metric != Metric::Time) continue;
    curve.lows.push_back(point.trial->timing->min_us);
    curve.highs.push_back(point.trial->timing->max_us);
    top = std::max(top, std::min(point.trial->timing->max_us, 1.25 * *amount));
  }
  if (top > 0) curve.y_ticks = {{0, "0"}, {top / 2, amount_text(metric, top / 2)}, {top, amount_text(metric, top)}};
  const CurveArea plot = curve_plot(canvas, fmt::format("##sweep{}", static_cast<int>(metric)).c_str(), area, curve);
  if (metric == Metric::Occupancy) draw_limiter_band(canvas, plot.band, limiters);

  for (std::size_t i = 0; i < count; ++i) {
    const SweepPoint& point = sweep.points[i];
    const Rect column = plot.area.column(i, count);
    const std::optional<double> amount = amount_of(point, metric);
    if (is_selected(frame, sweep, point))
      canvas.fill(column.centered(std::min(column.w, size::kTextRow), column.h), frame.theme.highlight,
                  size::kCellRadius);
    if (point.is_suggested) canvas.fill(column.centered(size::kHair, column.h), frame.theme.warning);
    if (is_bad(point) && !amount)
      canvas.text(Rect{column}
                      .cut_top(size::kTextRow)
                      .centered(size::kPad, size::kTextRow)
                      .inset(std::max(0.0F, (size::kPad - column.w) / 2), 0),
                  "×", font::kTiny, frame.theme.error, Align::Center);
    if (!point.is_fastest || metric != Metric::Time) continue;
    canvas.fill(Rect{column}.cut_bottom(size::kRadius), frame.theme.good);
    if (has_winner(sweep)) {
      const Point at = plot.place(i, *amount);
      canvas.outline(Rect{at.x, at.y, 0, 0}.centered(kRing, kRing), frame.theme.good, kRing, size::kLine);
    }
  }
  if (const Pointer pointer = canvas.pointer(plot.area); pointer.hovered)
    offer(frame, sweep, sweep.points[plot.index_at(pointer.position.x)], pointer);
}

/// Occupancy has a stretch of the ramp for each limiter. The place before all others is for no amount.
std::vector<Color> ramp_of(const Theme& theme, Metric metric) {
  if (metric != Metric::Occupancy) return {theme.panel, theme.finished, theme.waste};
  std::vector<Color> ramp{theme.panel};
  for (const Resource resource : {Resource::Warps, Resource::Registers, Resource::SharedMemory, Resource::Blocks})
    ramp.insert(ramp.end(),
                {theme.panel.toward(resource_color(theme, resource), 0.25F), resource_color(theme, resource)});
  return ramp;
}

float place_of(const SweepPoint& point, Metric metric, double least, double most) {
  const std::optional<double> amount = amount_of(point, metric);
  if (!amount) return 0;
  if (metric == Metric::Occupancy)
    return 1 + 2 * static_cast<float>(limiter_of(point.occupancy).value_or(Resource::Warps)) +
           static_cast<float>(*amount);
  return 1 + (least > 0 ? fraction(std::log2(*amount / least), std::max(1.0, std::log2(most / least))) : 0);
}

void mark_cell(const Frame& frame, Rect cell, const SweepPoint& point, Metric metric, double most, Color color) {
  Canvas& canvas = frame.canvas;
  const std::optional<double> amount = amount_of(point, metric);
  if (!amount) {
    canvas.fill(cell, is_bad(point) ? frame.theme.dim(frame.theme.error) : frame.theme.raised.faded(0.5F));
    if (is_bad(point)) cell_label(canvas, cell, "×", frame.theme.error);
    return;
  }
  std::string label = amount_text(metric, *amount);
  if (metric == Metric::Time) label = short_number(most >= 1000 ? *amount / 1000 : *amount);
  if (const auto limiter = metric == Metric::Occupancy ? limiter_of(point.occupancy) : std::nullopt)
    label = *amount == 1 ? "100%" : fmt::format("{:.0f}% {}", 100 * *amount, resource_letter(*limiter));
  if (canvas.text_width(label, font::kTiny) > cell.w) std::erase(label, label.ends_with('%') ? '%' : ' ');
  if (canvas.text_width(label, font::kTiny) <= cell.w && cell.h >= font::kTiny.size)
    canvas.text(cell, label, font::kTiny, frame.theme.ink_on(color), Align::Center);
}

void draw_map(const Frame& frame, Rect area, const SweepPoints& sweep, Metric metric) {
  Canvas& canvas = frame.canvas;
  std::set<std::uint32_t> xs;
  std::set<std::uint32_t> ys;
  const double most = largest(sweep, metric);
  double least = most;
  for (const SweepPoint& point : sweep.points) {
    xs.insert(point.block.x);
    ys.insert(point.block.y);
    least = std::min(least, amount_of(point, metric).value_or(least));
  }
  Rect x_labels = area.cut_bottom(kSweepBandHeight);
  canvas.text(x_labels.cut_left(kHeatMapLabelWidth), "y\\x", font::kTiny, frame.theme.faint);
  const Rect y_labels = area.cut_left(kHeatMapLabelWidth);
  const auto rank = [](const std::set<std::uint32_t>& sizes, std::uint32_t size) {
    return static_cast<std::size_t>(std::distance(sizes.begin(), sizes.find(size)));
  };
  const auto label = [&](Rect rect, std::uint32_t size) {
    if (canvas.text_width(std::to_string(size), font::kTiny) <= rect.w && rect.h >= font::kTiny.size)
      canvas.text(rect, std::to_string(size), font::kTiny, frame.theme.muted, Align::Center);
  };
  for (const std::uint32_t x : xs) label(x_labels.column(rank(xs, x), xs.size()), x);
  for (const std::uint32_t y : ys) label(y_labels.row(rank(ys, y), ys.size()), y);
  const auto index_of = [&](const SweepPoint& point) {
    return rank(ys, point.block.y) * xs.size() + rank(xs, point.block.x);
  };
  HeatMap map{xs.size(), ramp_of(frame.theme, metric), std::vector<float>(xs.size() * ys.size())};
  for (const SweepPoint& point : sweep.points) map.places[index_of(point)] = place_of(point, metric, least, most);
  heat_map(canvas, fmt::format("##map{}", static_cast<int>(metric)).c_str(), area, map);
  canvas.begin_layer();
  std::optional<Rect> selected;
  for (const SweepPoint& point : sweep.points) {
    const Rect place = area.column(rank(xs, point.block.x), xs.size()).row(rank(ys, point.block.y), ys.size());
    const Rect cell = place.inset(canvas.pixel());
    canvas.outline(place.inset(-canvas.pixel()), frame.theme.panel, 0, 2 * canvas.pixel());
    mark_cell(frame, cell, point, metric, most, map.color_at(index_of(point)));
    if (point.is_suggested) canvas.fill(Rect{cell}.cut_bottom(size::kLine), frame.theme.warning);
    if (point.is_fastest && metric == Metric::Time)
      canvas.outline(cell, frame.theme.good, size::kCellRadius, size::kLine);
    if (is_selected(frame, sweep, point)) selected = cell;
    if (const Pointer pointer = canvas.pointer(area); pointer.hovered && cell.contains(pointer.position))
      offer(frame, sweep, point, pointer);
  }
  if (selected) selection_ring(canvas, selected->inset(size::kHair), frame.theme.selection);
}

std::pair<std::string_view, std::string> metric_title(const Frame& frame, const SweepPoints& sweep, Metric metric) {
  if (metric == Metric::Occupancy)
    return {"Theoretical occupancy", sweep.is_two_dimensional() ? "and its limiter" : "calculated"};
  if (metric == Metric::Sectors) return {"Global sectors", frame.provenance()};
  if (metric == Metric::Wavefronts) return {"Shared wavefronts", frame.provenance()};
  if (!sweep.is_two_dimensional()) return {"Time", "measured: median, least to most"};
  return {"Time", largest(sweep, metric) >= 1000 ? "measured, median in ms" : "measured, median in µs"};
}

void draw_buttons(const Frame& frame, Rect& row, const SweepPoints& sweep) {
  Canvas& canvas = frame.canvas;
  const Sizing& sizing = frame.navigator.sizing();
  if (sweep.constant.empty() && sweep.untried() > 0 && frame.navigator.control().can_try(sizing.own()) &&
      button_at_left(canvas, row, sizing.sweeping() ? "Stop" : "Sweep", Look::Primary, "Try each of these shapes (X)"))
    frame.ask(action::ToggleSweep{});
  std::vector<std::uint32_t> numbers;
  for (const Launch* trial : sweep.trials()) numbers.push_back(trial->begin.launch);
  if (numbers.empty()) return;
  if (frame.navigator.live() &&
      button_at_right(canvas, row, "Save", Look::Quiet,
                      "Save a recording of the run so far, with its trials, in the current folder"))
    frame.ask(action::Save{SaveFormat::Recording});
  if (button_at_right(canvas, row, "JSON", Look::Quiet, "Write this sweep to a file in the current folder"))
    frame.ask(action::Save{SaveFormat::Json, numbers});
  if (button_at_right(canvas, row, "CSV", Look::Quiet, "Write this sweep to a file in the current folder"))
    frame.ask(action::Save{SaveFormat::Csv, numbers});
}

std::string status_text(const Frame& frame, const SweepPoints& sweep) {
  const Sizing& sizing = frame.navigator.sizing();
  if (std::string summary = sweep.summary(frame.device()); !summary.empty())
    return fmt::format("{}Outputs: {}", sizing.sweeping() ? fmt::format("{} to go. ", sweep.untried()) : "", summary);
  if (sizing.sweeping()) return "Starting…";
  if (frame.navigator.control().can_try(sizing.own()))
    return fmt::format("Tries {}, each checked against the program's own output.", counted(sweep.untried(), "shape"));
  return frame.navigator.live() ? "This launch cannot be swept." : "This recording holds no sweep of this launch.";
}

void draw_keys(const Frame& frame, Rect row, const SweepPoints& sweep) {
  Canvas& canvas = frame.canvas;
  const auto any = [&](auto test) { return std::ranges::any_of(sweep.points, test); };
  if (const Headline& saved = frame.navigator.control().saved(); !saved.text.empty())
    row.cut_right(canvas.text(row.span(0.5F, 1), saved.text, font::kSmall, frame.theme.of(saved.tone), Align::Right) +
                  size::kGap);
  if (any(&SweepPoint::is_fastest))
    legend(canvas, row, frame.theme.good, has_winner(sweep) ? "fastest correct" : "within the noise", Swatch::Hollow);
  if (any(&SweepPoint::is_suggested)) {
    if (canvas.pointer(row).hovered)
      canvas.set_tooltip(
          "cudaOccupancyMaxPotentialBlockSize suggests the largest block with the highest theoretical occupancy. It "
          "knows nothing "
          "of time.");
    legend(canvas, row, frame.theme.warning,
           "CUDA suggests " + grouped(frame.navigator.sizing().own().begin.suggested_threads), Swatch::Underline);
  }
  if (any(is_bad)) row.cut_left(canvas.text(row, "× differs or fails", font::kSmall, frame.theme.error) + size::kPad);
  if (!sweep.is_two_dimensional() || !frame.navigator.control().saved().text.empty()) return;
  for (const Resource resource : {Resource::Warps, Resource::Registers, Resource::SharedMemory, Resource::Blocks}) {
    if (any([&](const SweepPoint& point) { return limiter_of(point.occupancy) == resource; }))
      legend(canvas, row, resource_color(frame.theme, resource),
             fmt::format("{} {}", resource_letter(resource), resource_name(resource)));
  }
}

}  // namespace

void SweepPanel::draw(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const Recording& recording = frame.navigator.recording();
  const Launch& own = frame.navigator.sizing().own();
  std::vector<SweepPoints> sweeps = constant_points(recording, own);
  sweeps.insert(sweeps.begin(), shape_points(recording, frame.navigator.sizing(), !frame.navigator.live()));
  if (std::exchange(known_constants_, sweeps.size() - 1) < sweeps.size() - 1 && frame.navigator.live())
    sweep_ = sweeps.size() - 1;
  if (std::exchange(followed_trial_, frame.selection().trial) != frame.selection().trial && followed_trial_ != 0)
    sweep_ = std::ranges::find(sweeps, frame.launch().begin.trial->constant, &SweepPoints::constant) - sweeps.begin();
  if (sweep_ >= sweeps.size() || frame.navigator.sizing().sweeping()) sweep_ = 0;

  Rect top = area.cut_top(size::kControl);
  if (sweeps.size() > 1) {
    std::vector<const char*> names{"Shapes"};
    for (const SweepPoints& sweep : std::span(sweeps).subspan(1)) names.push_back(sweep.constant.c_str());
    sweep_ = choices(canvas, top.cut_left(choices_width(canvas, names)), names, sweep_);
    top.cut_left(size::kGap);
  }
  const SweepPoints& sweep = sweeps[sweep_];
  draw_buttons(frame, top, sweep);
  const std::string status = status_text(frame, sweep);
  fitted_text(canvas, top, status, font::kBody, frame.theme.text);
  draw_keys(frame, area.cut_bottom(size::kTextRow), sweep);

  std::vector<Metric> metrics{Metric::Occupancy, Metric::Sectors};
  if (largest(sweep, Metric::Wavefronts) > 0) metrics.push_back(Metric::Wavefronts);
  if (!frame.device().simulated) metrics.insert(metrics.begin(), Metric::Time);
  const bool chooses_traffic = metrics.size() > 3;
  if (chooses_traffic) metrics.erase(metrics.end() - 1 - static_cast<std::ptrdiff_t>(traffic_));
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    Rect plot = area.column(i, metrics.size(), size::kTextRow);
    Rect title = plot.cut_top(size::kTextRow + size::kLine);
    if (chooses_traffic && i + 1 == metrics.size()) {
      constexpr std::array kTraffic{"Global sectors", "Shared wavefronts"};
      traffic_ =
          choices(canvas, title.cut_left(choices_width(canvas, kTraffic)).inset(0, size::kHair), kTraffic, traffic_);
    } else {
      const auto [name, note] = metric_title(frame, sweep, metrics[i]);
      caption(canvas, title, name, note);
    }
    sweep.is_two_dimensional() ? draw_map(frame, plot, sweep, metrics[i]) : draw_curve(frame, plot, sweep, metrics[i]);
  }
}

}  // namespace wg::viz
