#include "viz/model/compare/reference.h"

#include <set>

#include "core/explain/comparison.h"

namespace wg::viz {
namespace {

/// Two kernels share no clock and no line numbers, so the third global store of a warp goes with the other's third.
std::optional<EventId> counterpart(const TracedBlock& block, EventId id, const TracedBlock& other) {
  const auto is_alike = [&](const TracedBlock& in, EventId each) {
    return in.site(each).kind == block.site(id).kind && in.event(each).space() == block.event(id).space();
  };
  std::size_t earlier = 0;
  for (std::size_t index = 0; index < id.index; ++index) earlier += is_alike(block, {id.warp, index}) ? 1 : 0;
  const auto warp = std::min(id.warp, static_cast<std::uint32_t>(other.trace().warps.size() - 1));
  for (std::size_t index = 0; index < other.trace().warps[warp].events.size(); ++index) {
    if (is_alike(other, {warp, index}) && earlier-- == 0) return EventId{warp, index};
  }
  return std::nullopt;
}

}  // namespace

void Reference::set_earlier(const Recording* earlier) {
  if (kept_ && kept_->recording == earlier_) kept_.reset();
  shown_.reset();
  navigator_.reset();
  earlier_ = earlier;
}

std::optional<LaunchPlace> Reference::choose(const Navigator& lead) const {
  if (kept_) return kept_;
  const LaunchPlace selected = place_of(lead);
  if (selected.trial != 0) return LaunchPlace{selected.recording, selected.launch};
  if (earlier_ != nullptr && selected.launch <= earlier_->launches().size())
    return LaunchPlace{earlier_, selected.launch};
  if (selected.launch > 1) return LaunchPlace{selected.recording, selected.launch - 1};
  if (selected.recording->launches().size() > 1) return LaunchPlace{selected.recording, 2};
  return std::nullopt;
}

void Reference::follow(Navigator& lead) {
  if (const std::optional<LaunchPlace> place = choose(lead); std::exchange(shown_, place) != place) {
    navigator_.reset();
    if (place) {
      navigator_.emplace(*place->recording, false, lead.views());
      navigator_->apply(action::SelectLaunch{place->launch});
      navigator_->apply(action::SelectTrial{place->trial});
    }
  }
  if (navigator_) {
    navigator_->sync();
    std::optional<EventId> id;
    if (lead.inside_block() && lead.event() != nullptr && navigator_->block() != nullptr)
      id = counterpart(*lead.block(), lead.event()->id, *navigator_->block());
    has_counterpart_ = id.has_value();
    id ? navigator_->keep_pace_with(lead, *id) : navigator_->keep_pace_with(lead);
  }
  const bool sets_length =
      navigator_ && (share_a_clock(navigator_->recording(), lead.recording()) || lead.schedule() == nullptr);
  lead.set_compared_duration(sets_length ? navigator_->duration() : 0);
}

std::vector<LaunchPlace> Reference::candidates(const Navigator& lead, std::uint32_t near) const {
  std::vector<LaunchPlace> places;
  for (const Recording* recording : {earlier_, &lead.recording()}) {
    if (recording == nullptr) continue;
    const auto last = static_cast<std::uint32_t>(recording->launches().size());
    for (const std::uint32_t launch : std::set{1U, near - 1, near, near + 1, last}) {
      if (launch < 1 || launch > last) continue;
      places.push_back({recording, launch});
      if (recording == earlier_ || launch != lead.selection().launch) continue;
      for (const auto& [number, trial] : recording->trials()) {
        const bool is_constant = trial.ended && own_number(trial) == launch && is_constant_trial(trial);
        const ShapeChoice shape = choice_of(trial.begin);
        if (is_constant ||
            (shape != choice_of(lead.sizing().own().begin) && find_trial(*recording, launch, shape) == &trial))
          places.push_back({recording, launch, number});
      }
    }
  }
  return places;
}

}  // namespace wg::viz
