// The "speeds" of a GPU profile.
#pragma once

#include <fmt/format.h>

#include <vector>

#include "core/file/json_text.h"
#include "core/trace/rates.h"

namespace wg {

/// As Device::rates. Throws JsonError, whose message says what they must be.
[[nodiscard]] inline std::vector<double> rates_in(const nlohmann::json& speeds) {
  std::vector<double> all;
  for (const char* name : kRateNames) {
    const bool is_given = speeds.is_object() && speeds.contains(name) && speeds.at(name).is_number();
    all.push_back(is_given ? speeds.at(name).get<double>() : 0);
    if (all.back() < kLeastRate || all.back() > kMostRate)
      throw JsonError(fmt::format("an object in which \"{}\" is a number from {} to {}", name, kLeastRate, kMostRate));
  }
  return all;
}

}  // namespace wg
