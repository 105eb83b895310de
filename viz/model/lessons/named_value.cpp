#include "viz/model/lessons/named_value.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/explain/comparison.h"
#include "core/explain/wording.h"

namespace wg::viz {

NamedValue number_value(double number) {
  // Beyond it a double no longer holds every whole number.
  constexpr double kMostExact = 9e15;
  const double size = std::abs(number);
  if (!(size < kMostExact)) return {number, fmt::format("{:g}", number)};
  return {number, (number < 0 ? "-" : "") + (size < 100 ? short_number(size) : grouped(std::llround(size)))};
}

NamedValue count_value(std::uint64_t number) { return {static_cast<double>(number), grouped(number)}; }

NamedValue text_value(std::string text) { return {std::nan(""), std::move(text)}; }

}  // namespace wg::viz
