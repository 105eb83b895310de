// Where a value lies on an array's colour scale, which is the same through a whole series of launches.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <tuple>

#include "viz/model/map/map_subject.h"

namespace wg::viz {

struct ValueScale {
  double low = 0;
  double high = 0;
  /// Most values lie near the low end, so colours follow the square root.
  bool is_curved = false;

  bool operator==(const ValueScale&) const = default;

  /// From 0 to 1.
  [[nodiscard]] float share(double value) const {
    const double even = high > low ? std::clamp((value - low) / (high - low), 0.0, 1.0) : 0.5;
    return static_cast<float>(is_curved ? std::sqrt(even) : even);
  }
};

/// Keeps what it has learned of each layer, so that going on to the next launch costs only that launch.
class ValueScales {
 public:
  /// By the array's first field. In a series it covers every launch, and every buffer that takes the array's place.
  [[nodiscard]] ValueScale of(const Recording& recording, const MapSubject& subject, const MapArray& array);

 private:
  struct Spread {
    double low = INFINITY;
    double high = -INFINITY;
    double sum = 0;
    double count = 0;

    void add(const Spread& other);
  };

  [[nodiscard]] Spread spread_of(const KeptCells& cells, const Field& field, bool is_after);

  /// By the hashes of the values and their states, the field's type, and the side.
  std::map<std::tuple<std::uint64_t, std::uint64_t, ValueType, bool>, Spread> spreads_;
};

}  // namespace wg::viz
