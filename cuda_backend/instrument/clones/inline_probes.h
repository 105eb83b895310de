// The PTX of a tallied clone's tally: its registers, the probes that count in them, and the flush that empties them.
#pragma once

#include <cstdint>
#include <string>

#include "cuda_backend/instrument/clones/probe_library.h"
#include "cuda_backend/instrument/clones/tally_plan.h"

namespace wg::instrument {

class InlineProbes {
 public:
  InlineProbes(const ProbeLibrary& library, const TallyPlan& plan) : library_(&library), plan_(&plan) {}

  [[nodiscard]] std::string prologue() const;

  /// A site's inline probe, if it has one, with the call of its quick probe for when that misses. The call leaves its
  /// result in %wg_guard.
  [[nodiscard]] std::string around(std::string_view quick_call, std::uint32_t index, const Site& site,
                                   std::uint32_t shape, std::int32_t parameter) const;

  /// For where every thread passes, and then ends.
  [[nodiscard]] std::string last_flush() const;

  /// For places that are seldom reached.
  [[nodiscard]] std::string flush() const;

 private:
  [[nodiscard]] std::string attempt(std::uint32_t index, const Site& site, std::uint32_t shape,
                                    std::int32_t parameter) const;
  [[nodiscard]] std::string remember(std::uint32_t index, std::uint32_t shape) const;

  const ProbeLibrary* library_;
  const TallyPlan* plan_;
};

}  // namespace wg::instrument
