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

/// Whether the program's own launch has no such finding on one of its lines, between threads at least as far apart.
bool is_new(const Finding& warning, std::span<const Finding> own) {
  return std::ranges::none_of(own, [&](const Finding& known) {
    return known.kind == warning.kind && known.file == warning.file && !known.moments.empty() &&
           std::ranges::find_first_of(known.lines, warning.lines) != known.lines.end() &&
           distance_of(known) >= distance_of(warning);
  });
}

bool is_objection(const Kernel& kernel, const Finding& warning, std::span<const Finding> own) {
  switch (warning.kind.known()) {
    case FindingKind::Race:
      return !is_idiom(kernel, warning) && is_new(warning, own);
    case FindingKind::UninitializedRead:
      // What shared or local memory starts with changes from run to run, so an equal output is luck.
      return warning.moments.front().space() == Space::Shared || warning.moments.front().space() == Space::Local ||
             is_new(warning, own);
    // These errors are warnings in a launch that was guessed.
    case FindingKind::OutOfBounds:
    case FindingKind::Misaligned:
    case FindingKind::Assert:
    case FindingKind::BarrierDivergence:
    case FindingKind::InvalidLaunch:
    case FindingKind::Timeout:
    case FindingKind::Fault:
      return true;
    case FindingKind::UnwrittenOutput:
    case FindingKind::Cancelled:
    case FindingKind::ApiError:
    case FindingKind::HostAccess:
    case FindingKind::StreamRace:
    case FindingKind::ShortCopy:
    case FindingKind::Uncoalesced:
    case FindingKind::BankConflict:
    case FindingKind::Divergence:
    case FindingKind::LocalMemory:
    case FindingKind::LowOccupancy:
    case FindingKind::Tail:
    case FindingKind::PartialBarrier:
    case FindingKind::IdleLanes:
    case FindingKind::AtomicContention:
    case FindingKind::DoublePrecision:
    case FindingKind::Unknown:
      break;
  }
  return false;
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
