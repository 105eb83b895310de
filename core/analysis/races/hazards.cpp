#include "core/analysis/races/hazards.h"

namespace wg {

bool Hazards::has(Hazard::Kind kind, std::uint32_t site, std::uint32_t other_site, Distance distance) const {
  const auto found = places_.find(key_of(kind, site, other_site));
  return found != places_.end() && list_[found->second].distance() >= distance;
}

void Hazards::add(const Hazard& hazard) {
  const auto [place, is_new] =
      places_.try_emplace(key_of(hazard.kind, hazard.first.site(), hazard.second.site()), list_.size());
  if (is_new) list_.push_back(hazard);
  if (Hazard& kept = list_[place->second]; kept.distance() < hazard.distance()) kept = hazard;
}

void Hazards::add(const Hazards& more, const std::function<std::optional<Hazard::Kind>(const Hazard&)>& sieve) {
  for (const Hazard& hazard : more.list_) {
    if (const std::optional<Hazard::Kind> kind = sieve ? sieve(hazard) : hazard.kind)
      add({*kind, hazard.first, hazard.second, hazard.detail});
  }
  for (const auto& [update, in_one_request] : more.updates_) note_update(update, in_one_request);
  for (const auto& [site, value] : more.stored_) note_stored(site, value);
}

void Hazards::note_stored(std::uint32_t site, std::optional<std::uint64_t> value) {
  if (std::optional<std::uint64_t>& kept = stored_.try_emplace(site, value).first->second; kept != value) kept.reset();
}

bool Hazards::stores_several_values(std::uint32_t site) const {
  const auto found = stored_.find(site);
  return found != stored_.end() && !found->second;
}

std::optional<std::uint64_t> Hazards::only_value_of(std::uint32_t site) const {
  const auto found = stored_.find(site);
  return found != stored_.end() ? found->second : std::nullopt;
}

}  // namespace wg
