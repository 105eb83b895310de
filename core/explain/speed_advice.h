// The advice that follows from an estimate, and what any advice would save.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/costs/waste.h"
#include "core/speed/estimate.h"

namespace wg {

struct Saving {
  double ns = 0;
  /// Of all parts together. That ranks advice for a launch too small to gain.
  double work_ns = 0;

  auto operator<=>(const Saving&) const = default;
};

[[nodiscard]] Saving saving_of(const Speed& speed, const Waste& waste);
/// After a space; empty if it is little.
[[nodiscard]] std::string saving_sentence(const Speed& speed, Saving saving);

/// Whether its extra sectors are only ones that neighbours fetch anyway, as in a stencil.
[[nodiscard]] bool is_served_by_l1(const Speed& speed, const Waste& waste);

struct SpeedAdvice {
  FindingKind kind;
  SourceLine line;
  std::string message;
  Saving saving;
};

/// On atomics that queue, doubles in a kernel of floats, and blocks that leave lanes idle.
[[nodiscard]] std::vector<SpeedAdvice> speed_advice(const Device& device, const Kernel& kernel, const Launch& launch,
                                                    const Speed& speed);

}  // namespace wg
