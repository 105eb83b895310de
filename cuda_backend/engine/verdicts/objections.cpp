#include "cuda_backend/engine/verdicts/objections.h"

#include <algorithm>

#include "core/analysis/races/hazards.h"

namespace wg::engine {
namespace {

Distance distance_of(const Finding& finding) {
  return distance_between(finding.moments.front(), finding.moments.back());
}

/// A watched flag, or volatile lanes of one warp, work as well or as badly in any shape.
bool is_idiom(const Kernel& kernel, const Finding& race) {
  return distance_of(race) == Distance::Lanes || std::ranges::any_of(race.moments, [&](const Moment& moment) {
           return kernel.sites[moment.site()].only_decides;
         });
}

bool is_objection(const Kernel& kernel, const Finding& warning, std::span<const Finding> own) {
  if (warning.kind == FindingKind::UnwrittenOutput || warning.kind == FindingKind::Cancelled) return false;
  // Of a launch that was guessed, errors are warnings.
  if (warning.kind != FindingKind::Race && warning.kind != FindingKind::UninitializedRead) return true;
  if (warning.kind == FindingKind::Race && is_idiom(kernel, warning)) return false;
  // What shared memory starts with changes from run to run, so an equal output is luck.
  if (warning.kind == FindingKind::UninitializedRead && warning.moments.front().space() == Space::Shared) return true;
  return std::ranges::none_of(own, [&](const Finding& known) {
    return known.kind == warning.kind && known.file == warning.file && !known.moments.empty() &&
           std::ranges::find_first_of(known.lines, warning.lines) != known.lines.end() &&
           distance_of(known) >= distance_of(warning);
  });
}

}  // namespace

std::optional<std::string> objection_to(const Kernel& kernel, std::span<const Finding> trial,
                                        std::span<const Finding> own) {
  auto found = std::ranges::find(trial, Severity::Error, &Finding::severity);
  if (found == trial.end()) {
    found = std::ranges::find_if(trial, [&](const Finding& finding) {
      return finding.severity == Severity::Warning && is_objection(kernel, finding, own);
    });
  }
  return found != trial.end() ? std::optional(found->message) : std::nullopt;
}

}  // namespace wg::engine
