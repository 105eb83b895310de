// A value from a run, as a lesson computes with it and as it shows it.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/source/number.h"

namespace wg::viz {

struct NamedValue {
  double number = 0;  ///< NaN for what is only text.
  std::string text;
};

using NamedValues = std::map<std::string, NamedValue, std::less<>>;

[[nodiscard]] NamedValue number_value(double number);
[[nodiscard]] NamedValue count_value(std::uint64_t number);
[[nodiscard]] NamedValue text_value(std::string text);

}  // namespace wg::viz
