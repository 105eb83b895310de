#include "core/analysis/races/sync_rules.h"

#include <algorithm>
#include <string_view>

namespace wg {
namespace {

SyncRule rule_of(const Site& site) {
  const std::string parts = "." + site.opcode + ".";
  const auto has = [&](std::initializer_list<std::string_view> modifiers) {
    return std::ranges::any_of(modifiers, [&](std::string_view part) { return parts.find(part) != parts.npos; });
  };
  SyncRule rule{.kind = site.kind,
                .bytes = static_cast<std::uint8_t>(site.bytes),
                .used_bytes = used_bytes_of(site),
                .line = site.line,
                .copies = site.copies >= 0,
                .needs_value = site.kind != SiteKind::Store && !has({".exch."}) && used_bytes_of(site) != 0,
                .only_decides = site.only_decides,
                .is_compare_and_swap = has({".cas."}),
                .is_idempotent = has({".min.", ".max.", ".and.", ".or.", ".exch."}),
                .waits = !has({".arrive."}),
                .is_aligned = has({".bar.", ".aligned."})};
  if (has({".volatile.", ".cv."})) rule.strength = Strength::Volatile;
  if (site.kind == SiteKind::Atomic || has({".relaxed.", ".acquire.", ".release."})) rule.strength = Strength::Atomic;
  if (site.kind == SiteKind::Fence || has({".release.", ".acq_rel."}))
    rule.fence = has({".cta."}) ? FenceScope::Block : FenceScope::Grid;
  return rule;
}

}  // namespace

SyncRules::SyncRules(std::span<const Site> sites) {
  for (const Site& site : sites) {
    rules_.push_back(rule_of(site));
    has_fences_ = has_fences_ || rules_.back().fence != FenceScope::None;
    has_deciding_loads_ = has_deciding_loads_ || site.only_decides;
  }
}

}  // namespace wg
