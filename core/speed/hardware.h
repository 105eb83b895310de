// What the model of speed knows of a GPU. docs/reference/estimates.md describes the model.
#pragma once

#include <array>

#include "core/trace/events.h"
#include "core/trace/rates.h"

namespace wg {

class Hardware {
 public:
  /// What was not measured follows from the GPU's figures, as if each SM did in a cycle what an H100's does.
  explicit Hardware(const Device& device);

  [[nodiscard]] double operator[](Rate rate) const { return rates_[static_cast<std::size_t>(rate)]; }
  [[nodiscard]] double cycles_of(Rate latency) const { return (*this)[latency] * cycles_per_ns; }

  bool is_calibrated = false;
  double sms = 0;
  double cycles_per_ns = 0;
  double l2_bytes = 0;
  /// Of one SM, for L1 and shared memory together.
  double on_chip_bytes = 0;
  /// Of one SM, for halves. It is the maker's figure for the architecture, and is never calibrated.
  double tensor_flops_per_cycle = 0;

 private:
  std::array<double, kRateNames.size()> rates_{};
};

}  // namespace wg
