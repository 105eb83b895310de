#include "viz/views/sizing/sweep_panel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "viz/model/panels/edits.h"
#include "viz/model/sizing/sweep_layout.h"
#include "viz/views/answer.h"
#include "viz/views/sizing/limiter_band.h"
#include "viz/widgets/plot.h"

namespace wg::viz {
namespace {

constexpr float kRing = 18;

bool is_a_time(SweepMetric metric) { return metric == SweepMetric::Time || metric == SweepMetric::Estimate; }

/// In the plot of that metric.
bool is_marked_best(const SweepPoint& point, SweepMetric metric) {
  return metric == SweepMetric::Time ? point.is_fastest : metric == SweepMetric::Estimate && point.is_likely_best;
}

std::string amount_text(SweepMetric metric, double amount) {
  if (is_a_time(metric)) return duration_text(amount * 1000);
  if (metric == SweepMetric::Lanes) return short_number(amount);
  return metric == SweepMetric::Occupancy ? percent_text(amount) : abbreviated(static_cast<std::uint64_t>(amount));
}

Color metric_color(const Theme& theme, SweepMetric metric) {
  return std::array{
      theme.text, theme.control, theme.global, theme.shared, theme.working, theme.control}[static_cast<std::size_t>(
      metric)];
}

bool has_winner(const SweepPoints& sweep) { return std::ranges::count_if(sweep.points, &SweepPoint::is_fastest) == 1; }

Curve curve_of(const Theme& theme, const SweepCurveLayout& layout, const SweepPoints& sweep, SweepMetric metric) {
  Curve curve{.count = sweep.points.size(), .color = metric_color(theme, metric), .has_markers = true};
  for (const std::size_t i : layout.ticked)
    curve.x_ticks.push_back({static_cast<double>(i), std::to_string(sweep.points[i].value)});
  if (const double top = layout.last_tick; top > 0)
    curve.y_ticks = {{0, "0"}, {top / 2, amount_text(metric, top / 2)}, {top, amount_text(metric, top)}};
  for (std::size_t i = 0; i < curve.count; ++i) {
    const SweepPoint& point = sweep.points[i];
    const std::optional<double> amount = amount_of(point, metric);
    if (!amount) continue;
    curve.add(i, *amount);
    if (metric != SweepMetric::Time) continue;
    curve.lows.push_back(point.trial->timing->min_us);
    curve.highs.push_back(point.trial->timing->max_us);
  }
  return curve;
}

void paint(const Frame& frame, const SweepCurveLayout& layout, const SweepPoints& sweep, SweepMetric metric) {
  Canvas& canvas = frame.canvas;
  const CurveArea& plot = layout.plot;
  paint_curve(canvas, plot, curve_of(frame.theme, layout, sweep, metric));
  if (metric == SweepMetric::Occupancy) {
    std::vector<std::optional<Resource>> limiters(sweep.points.size());
    std::ranges::transform(sweep.points, limiters.begin(), limiter_of, &SweepPoint::occupancy);
    draw_limiter_band(canvas, plot.band, limiters);
  }
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    const SweepPoint& point = sweep.points[i];
    const Rect column = layout.column(i);
    const std::optional<double> amount = amount_of(point, metric);
    if (is_selected(frame.navigator.sizing(), sweep, point))
      canvas.fill(column.centered(std::min(column.w, size::kTextRow), column.h), frame.theme.highlight,
                  size::kCellRadius);
    if (point.is_suggested) canvas.fill(column.centered(size::kHair, column.h), frame.theme.warning);
    if (is_bad(point) && !amount)
      canvas.text(Rect{column}
                      .cut_top(size::kTextRow)
                      .centered(size::kPad, size::kTextRow)
                      .inset(std::max(0.0F, (size::kPad - column.w) / 2), 0),
                  "×", font::kTiny, frame.theme.error, Align::Center);
    if (!is_marked_best(point, metric)) continue;
    canvas.fill(Rect{column}.cut_bottom(size::kRadius), frame.theme.good);
    if (metric == SweepMetric::Time && has_winner(sweep)) {
      const Point at = plot.place(i, *amount);
      canvas.outline(Rect{at.x, at.y, 0, 0}.centered(kRing, kRing), frame.theme.good, kRing, size::kLine);
    }
  }
}

/// Occupancy has a stretch of the ramp for each limiter. The place before all others is for no amount.
std::vector<Color> ramp_of(const Theme& theme, SweepMetric metric) {
  if (metric != SweepMetric::Occupancy) return {theme.panel, theme.finished, theme.waste};
  std::vector<Color> ramp{theme.panel};
  for (const Resource resource : {Resource::Warps, Resource::Registers, Resource::SharedMemory, Resource::Blocks})
    ramp.insert(ramp.end(),
                {theme.panel.toward(resource_color(theme, resource), 0.25F), resource_color(theme, resource)});
  return ramp;
}

float place_of(const SweepPoint& point, SweepMetric metric, double least, double most) {
  const std::optional<double> amount = amount_of(point, metric);
  if (!amount) return 0;
  if (metric == SweepMetric::Occupancy)
    return 1 + 2 * static_cast<float>(limiter_of(point.occupancy).value_or(Resource::Warps)) +
           static_cast<float>(*amount);
  if (metric == SweepMetric::Lanes) return 2 - fraction(*amount, kWarpSize);
  return 1 + (least > 0 ? fraction(std::log2(*amount / least), std::max(1.0, std::log2(most / least))) : 0);
}

void mark_cell(const Frame& frame, Rect cell, const SweepPoint& point, SweepMetric metric, double most, Color color) {
  Canvas& canvas = frame.canvas;
  const std::optional<double> amount = amount_of(point, metric);
  if (!amount) {
    canvas.fill(cell, is_bad(point) ? frame.theme.dim(frame.theme.error) : frame.theme.raised.faded(0.5F));
    if (is_bad(point)) cell_label(canvas, cell, "×", frame.theme.error);
    return;
  }
  std::string label = amount_text(metric, *amount);
  if (is_a_time(metric)) label = short_number(most >= 1000 ? *amount / 1000 : *amount);
  if (const auto limiter = metric == SweepMetric::Occupancy ? limiter_of(point.occupancy) : std::nullopt)
    label = *amount == 1 ? "100%" : fmt::format("{:.0f}% {}", 100 * *amount, resource_letter(*limiter));
  if (canvas.text_width(label, font::kTiny) > cell.w) std::erase(label, label.ends_with('%') ? '%' : ' ');
  if (canvas.text_width(label, font::kTiny) <= cell.w && cell.h >= font::kTiny.size)
    canvas.text(cell, label, font::kTiny, frame.theme.ink_on(color), Align::Center);
}

void paint_table_labels(const Frame& frame, const SweepTableLayout& layout) {
  Canvas& canvas = frame.canvas;
  canvas.text(layout.corner, "y\\x", font::kTiny, frame.theme.faint);
  const auto label = [&](Rect rect, std::uint32_t size) {
    if (canvas.text_width(std::to_string(size), font::kTiny) <= rect.w && rect.h >= font::kTiny.size)
      canvas.text(rect, std::to_string(size), font::kTiny, frame.theme.muted, Align::Center);
  };
  for (std::size_t i = 0; i < layout.xs.size(); ++i) label(layout.x_labels.column(i, layout.xs.size()), layout.xs[i]);
  for (std::size_t i = 0; i < layout.ys.size(); ++i) label(layout.y_labels.row(i, layout.ys.size()), layout.ys[i]);
}

void paint(const Frame& frame, const SweepTableLayout& layout, const SweepPoints& sweep, SweepMetric metric) {
  Canvas& canvas = frame.canvas;
  const double most = largest_amount(sweep, metric);
  double least = most;
  for (const SweepPoint& point : sweep.points) least = std::min(least, amount_of(point, metric).value_or(least));
  paint_table_labels(frame, layout);
  HeatMap map{layout.xs.size(), ramp_of(frame.theme, metric), std::vector<float>(layout.xs.size() * layout.ys.size())};
  for (std::size_t i = 0; i < layout.cells.size(); ++i)
    map.places[layout.cells[i].index] = place_of(sweep.points[i], metric, least, most);
  heat_map(canvas, layout.table, map);
  std::optional<Rect> selected;
  for (std::size_t i = 0; i < layout.cells.size(); ++i) {
    const SweepPoint& point = sweep.points[i];
    const auto& [index, place, cell] = layout.cells[i];
    canvas.outline(place.inset(-canvas.pixel()), frame.theme.panel, 0, 2 * canvas.pixel());
    mark_cell(frame, cell, point, metric, most, map.color_at(index));
    if (point.is_suggested) canvas.fill(Rect{cell}.cut_bottom(size::kLine), frame.theme.warning);
    if (is_marked_best(point, metric)) canvas.outline(cell, frame.theme.good, size::kCellRadius, size::kLine);
    if (is_selected(frame.navigator.sizing(), sweep, point)) selected = cell;
  }
  if (selected) selection_ring(canvas, selected->inset(size::kHair), frame.theme.selection);
}

void draw_sweep_plot(const Frame& frame, Rect area, const SweepPoints& sweep, SweepMetric metric) {
  const auto show = [&](const auto& layout) {
    paint(frame, layout, sweep, metric);
    answer(frame, respond(layout, sweep, frame.navigator.sizing(), frame.navigator.live(), frame.canvas.mouse()));
  };
  if (sweep.is_two_dimensional()) {
    show(SweepTableLayout::of(sweep, area, frame.canvas.metrics()));
  } else {
    show(SweepCurveLayout::of(sweep, metric, area));
  }
}

std::pair<std::string_view, std::string> metric_title(const Frame& frame, const SweepPoints& sweep,
                                                      SweepMetric metric) {
  if (metric == SweepMetric::Occupancy)
    return {"Theoretical occupancy", sweep.is_two_dimensional() ? "and its limiter" : "calculated"};
  if (metric == SweepMetric::Estimate) {
    const char* unit = largest_amount(sweep, metric) >= 1000 ? "in ms" : "in µs";
    return {"Estimated time", frame.device().rates.empty() ? "not calibrated"
                              : sweep.is_two_dimensional() ? unit
                                                           : "calibrated"};
  }
  if (!sweep.is_two_dimensional()) return {"Time", "measured: median, least to most"};
  return {"Time", largest_amount(sweep, metric) >= 1000 ? "measured, median in ms" : "measured, median in µs"};
}

void draw_buttons(const Frame& frame, Rect& row, const SweepPoints& sweep) {
  Canvas& canvas = frame.canvas;
  const Sizing& sizing = frame.navigator.sizing();
  if (sweep.constant.empty() && !sizing.sweeps_constant() && sweep.untried() > 0 &&
      frame.navigator.control().can_try(sizing.own()) &&
      button_at_left(canvas, row, sizing.sweeping() ? "Stop" : "Sweep", Look::Primary, "Try each of these shapes (X)"))
    frame.ask(action::ToggleSweep{});
  std::vector<std::uint32_t> numbers;
  for (const Launch* trial : sweep.trials()) numbers.push_back(trial->begin.launch);
  if (numbers.empty()) return;
  if (button_at_right(canvas, row, "JSON", Look::Quiet, "Write this sweep to a file in the current folder"))
    frame.ask(action::Save{SaveFormat::Json, numbers});
  if (button_at_right(canvas, row, "CSV", Look::Quiet, "Write this sweep to a file in the current folder"))
    frame.ask(action::Save{SaveFormat::Csv, numbers});
}

std::string status_text(const Frame& frame, const SweepPoints& sweep) {
  const Sizing& sizing = frame.navigator.sizing();
  if (std::string summary = sweep.summary(); !summary.empty())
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
  if (frame.device().simulated && any(&SweepPoint::is_likely_best))
    legend(canvas, row, frame.theme.good, "likely best", Swatch::Hollow);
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

/// In place of the plots of shapes that are bound to fail.
void draw_constant_offer(const Frame& frame, Rect area, const Constant& constant) {
  Canvas& canvas = frame.canvas;
  Rect middle = area.centered(area.w, 2 * size::kHeading + size::kPad + size::kControl);
  canvas.text(middle.cut_top(size::kHeading), fmt::format("{} on line {} sets the block", constant.name, constant.line),
              font::kLarge, frame.theme.text, Align::Center);
  canvas.text(middle.cut_top(size::kHeading), "The kernel's code counts on it, so another shape needs another value.",
              font::kBody, frame.theme.muted, Align::Center);
  middle.cut_top(size::kPad);
  if (frame.edits != nullptr && frame.edits->is_busy) {
    canvas.text(middle, frame.edits->status.text, font::kBody, frame.theme.text, Align::Center);
    return;
  }
  const std::string label =
      fmt::format("Sweep {}: {}", constant.name,
                  fmt::join(values_to_try(constant, frame.navigator.sizing().own().begin.block), ", "));
  if (button(canvas, middle.centered(canvas.text_width(label, font::kBody) + 4 * size::kPad, middle.h), label,
             Look::Primary, "Build and run the program with each of these values, and plot them (X)")) {
    frame.ask(action::ToggleSweep{});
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
  SweepPoints& sweep = sweeps[sweep_];
  sweep.add_estimates(frame.navigator.speeds(), own);
  draw_buttons(frame, top, sweep);
  if (const Sizing& sizing = frame.navigator.sizing(); sweep_ == 0 && sizing.sweeps_constant())
    return draw_constant_offer(frame, area, *sizing.block_constant());
  const bool is_simulated = frame.device().simulated;
  const bool has_forecast = is_simulated && !sweep.forecast.choice.empty();
  fitted_text(canvas, top, status_text(frame, sweep) + (has_forecast ? " " + sweep.forecast.choice : ""), font::kBody,
              frame.theme.text);
  draw_keys(frame, area.cut_bottom(size::kTextRow), sweep);

  if (has_forecast)
    fitted_text(canvas, area.cut_top(size::kTextRow), sweep.forecast.reason, font::kBody, frame.theme.working);
  std::vector<SweepMetric> others{SweepMetric::Sectors, SweepMetric::Lanes};
  std::vector<const char*> names{"Sectors", "Lanes"};
  const auto offer = [&](SweepMetric metric, const char* name) {
    others.push_back(metric);
    names.push_back(name);
  };
  if (largest_amount(sweep, SweepMetric::Wavefronts) > 0) offer(SweepMetric::Wavefronts, "Shared");
  if (!is_simulated && largest_amount(sweep, SweepMetric::Estimate) > 0) offer(SweepMetric::Estimate, "Estimate");
  traffic_ = std::min(traffic_, others.size() - 1);
  const std::array metrics{is_simulated ? SweepMetric::Estimate : SweepMetric::Time, SweepMetric::Occupancy,
                           others[traffic_]};
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    Rect plot = area.column(i, metrics.size(), size::kTextRow);
    const Rect title = plot.cut_top(size::kTextRow + size::kLine);
    if (i + 1 == metrics.size()) {
      const Rect place = Rect{title}.cut_left(std::min(title.w, choices_width(canvas, names, font::kTiny)));
      traffic_ = choices(canvas, place.inset(0, size::kHair), names, traffic_, font::kTiny);
      if (canvas.pointer(place).hovered)
        canvas.set_tooltip(
            "Global sectors; the active lanes of an average instruction; shared wavefronts; estimated time");
    } else {
      const auto [name, note] = metric_title(frame, sweep, metrics[i]);
      caption(canvas, title, name, note);
    }
    draw_sweep_plot(frame, plot, sweep, metrics[i]);
  }
}

}  // namespace wg::viz
