#include "viz/model/panels/time_page.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wg::viz {
namespace {

constexpr double kBarsPerPage = 64;

}  // namespace

TimePage::TimePage(Rect area, std::vector<double> knots, std::size_t bars, double cursor)
    : area_(area),
      knots_(std::move(knots)),
      count_(static_cast<std::uint64_t>(std::max(1.0, std::round(static_cast<double>(bars) / kBarsPerPage)))),
      number_(std::min(count_ - 1, static_cast<std::uint64_t>(position_of(cursor)))) {}

double TimePage::position_of(double time) const {
  const auto next = std::upper_bound(knots_.begin() + 1, knots_.end() - 1, time);
  const double knot = static_cast<double>(next - 1 - knots_.begin()) + (time - *(next - 1)) / (*next - *(next - 1));
  return knot / static_cast<double>(knots_.size() - 1) * static_cast<double>(count_);
}

double TimePage::time_of(double position) const {
  const double knot = position / static_cast<double>(count_) * static_cast<double>(knots_.size() - 1);
  const std::size_t before = std::min(static_cast<std::size_t>(knot), knots_.size() - 2);
  return std::lerp(knots_[before], knots_[before + 1], knot - static_cast<double>(before));
}

Rect TimePage::place(Rect row, Span span) const {
  const auto on_page = [&](double time) { return fraction(position_of(time) - static_cast<double>(number_), 1); };
  return row.span(on_page(span.start), on_page(span.end));
}

double TimePage::time_at(float x) const {
  return time_of(static_cast<double>(number_) + std::min(0.9999F, fraction(x - area_.x, area_.w)));
}

std::vector<double> event_knots(const EventOrder& order, std::uint32_t warp) {
  std::vector<double> knots{0};
  for (const Span& span : order.spans(warp)) {
    if (span.start > 0) knots.push_back(span.start);
  }
  if (!order.spans(warp).empty() && order.spans(warp).back().end < order.duration())
    knots.push_back(order.spans(warp).back().end);
  knots.push_back(order.duration());
  return knots;
}

}  // namespace wg::viz
