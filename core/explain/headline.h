// Says in a few words what a launch, or one line of it, costs.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/costs/totals.h"
#include "core/trace/recording.h"

namespace wg {

/// The requests of one kind to one memory space.
struct CostRow {
  std::string_view label;  ///< "Global loads".
  Space space = Space::Global;
  SiteKind kind = SiteKind::Load;
  Tally tally;

  /// What amount() counts, such as "sector".
  [[nodiscard]] std::string_view unit() const;
  /// Products and textures have none, so their amount is their requests.
  [[nodiscard]] bool has_cost() const { return kind != SiteKind::Matrix && kind != SiteKind::Texel; }
  [[nodiscard]] std::uint64_t amount() const { return has_cost() ? tally.cost : tally.requests; }
};

/// Only the kinds that occurred.
[[nodiscard]] std::vector<CostRow> cost_rows(const Totals& totals);

/// The part of the local traffic that saves registers and fetches them back: of the whole launch, or of one line.
[[nodiscard]] Totals spills_of(const Kernel& kernel, const Counts& counts, std::optional<SourceLine> line = {});

/// The cost as a multiple of the ideal.
[[nodiscard]] double cost_ratio(const Tally& tally);
/// Whether the ratio would read as more than "1×".
[[nodiscard]] bool is_wasteful(const Tally& tally);

enum class Tone { Neutral, Good, Waste, Error };

struct Headline {
  std::string text;
  Tone tone = Tone::Neutral;
};

/// The worst thing about a launch, such as "8× store sectors" or "32-way conflict".
[[nodiscard]] Headline headline_of(const Kernel& kernel, const Launch& launch);
/// The same, but never good while the run has a finding of its own.
[[nodiscard]] Headline headline_of(const Recording& recording, const Launch& launch);

/// Whether an error or warning belongs to the run as a whole.
[[nodiscard]] inline bool has_host_finding(const Recording& recording) { return !recording.findings().empty(); }

/// "out of bounds" for "out_of_bounds".
[[nodiscard]] std::string finding_title(const Finding& finding);

}  // namespace wg
