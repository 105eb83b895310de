// A value from a run, as a lesson computes with it and as it shows it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace wg::viz {

struct NamedValue {
  double number = 0;  ///< NaN for what is only text.
  std::string text;
};

using NamedValues = std::map<std::string, NamedValue, std::less<>>;

[[nodiscard]] NamedValue number_value(double number);
[[nodiscard]] NamedValue count_value(std::uint64_t number);
[[nodiscard]] NamedValue text_value(std::string text);

/// Empty unless all of the text is a finite number.
[[nodiscard]] std::optional<double> number_in(std::string_view text);

}  // namespace wg::viz
