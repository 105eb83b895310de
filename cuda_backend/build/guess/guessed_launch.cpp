#include "cuda_backend/build/guess/guessed_launch.h"

#include <algorithm>

namespace wg::build::guess {

GuessedLaunch::GuessedLaunch(Guesses guesses, const KernelPlan& plan, const ptx::Function& kernel)
    : guesses_(std::move(guesses)) {
  const std::map<std::uint32_t, AddressInputs> by_line = find_address_inputs(kernel);
  for (std::size_t i = 0; i < plan.kernel->sites.size(); ++i) {
    // Nothing is known of an access in a function that was not inlined.
    const auto found = by_line.find(plan.kernel->sites[i].ptx_line);
    AddressInputs inputs = found != by_line.end() ? found->second : AddressInputs{.has_data = true};
    std::erase_if(inputs.parameters, [&](std::size_t parameter) { return !guesses_.values.contains(parameter); });
    sites_.push_back({std::move(inputs), i < plan.origins.size() ? plan.origins[i] : OriginPlan()});
  }
}

void GuessedLaunch::amend(Event& event) {
  if (auto* begin = std::get_if<LaunchBegin>(&event); begin != nullptr && !begin->trial)
    begin->guess = guesses_.sentence;
  if (const auto* arrays = std::get_if<Arrays>(&event); arrays != nullptr && arrays->launch < kFirstTrial)
    arrays_ = arrays->arrays;
  auto* finding = std::get_if<Finding>(&event);
  if (finding == nullptr || finding->launch >= kFirstTrial) return;
  const bool is_error = finding->severity == Severity::Error;
  // Even with every field set, the arrays hold no data of the user's.
  if (finding->kind == FindingKind::Timeout) {
    has_timed_out_ = true;
    finding->severity = Severity::Warning;
    finding->message +=
        " The launch is a guess, and a right kernel may never end on data that it was not written for. The window's "
        "Launch tab changes the data, and --timeout the limit.";
    return;
  }
  if (guesses_.sentence.empty() || !may_come_from_guess(*finding)) {
    has_error_ = has_error_ || is_error;
    return;
  }
  has_excused_error_ = has_excused_error_ || is_error;
  finding->severity = std::min(finding->severity, Severity::Warning);
  finding->message += " The launch is a guess, so the kernel may be right with the one that it was written for.";
}

void GuessedLaunch::amend(RunEnd& end) const {
  if (end.outcome == Outcome::Crashed && has_timed_out_ && !has_error_) end = {.message = std::move(end.message)};
  if (end.outcome == Outcome::Exited && has_excused_error_ && !has_error_) end.exit_code = 0;
}

bool GuessedLaunch::may_come_from_guess(const Finding& finding) const {
  const std::vector<Moment>& moments = finding.moments;
  const bool is_unplaced =
      moments.empty() || std::ranges::any_of(moments, [&](const Moment& it) { return it.site() >= sites_.size(); });
  switch (finding.kind.known()) {
    case FindingKind::InvalidLaunch:
      return guesses_.has_block || guesses_.has_grid || guesses_.has_shared_bytes;
    case FindingKind::Race:
      return is_unplaced || may_cause_race(moments.front(), moments.back());
    case FindingKind::OutOfBounds:
      return is_unplaced || may_cause_overrun(moments.front());
    case FindingKind::Misaligned: {
      if (is_unplaced) return true;
      const AddressInputs& inputs = sites_[moments.front().site()].inputs;
      return inputs.has_data || !inputs.parameters.empty();
    }
    case FindingKind::Assert:
    case FindingKind::Fault:
    case FindingKind::UninitializedRead:
    case FindingKind::UnwrittenOutput:
      return true;
    case FindingKind::BarrierDivergence:
    case FindingKind::Timeout:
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

bool GuessedLaunch::may_cause_overrun(const Moment& moment) const {
  const auto& [inputs, origin] = sites_[moment.site()];
  if (inputs.has_data || origin.space == Space::None) return true;
  // Even an index below 0 is right for a caller that passes a pointer past a border.
  if (origin.parameter >= 0) return guesses_.lengths.contains(origin.parameter);
  if (!inputs.parameters.empty()) return true;
  // No size puts right an index below 0 of a variable.
  const bool is_below = std::ranges::any_of(arrays_, [&](const Array& array) {
    const std::uint64_t distance = array.base - moment.address();
    return array.space == moment.space() && array.bytes > 0 && distance > 0 && distance < kWarpSize;
  });
  if (origin.bytes == 0) return guesses_.has_shared_bytes && !is_below;
  // Each block has its own shared memory, so that is never too small for the grid.
  if (inputs.has_grid && origin.space != Space::Shared && guesses_.has_grid) return true;
  return guesses_.has_block && !inputs.has_grid &&
         (inputs.has_block_size || (inputs.has_thread_index && moment.thread() != 0));
}

bool GuessedLaunch::may_cause_race(const Moment& one, const Moment& other) const {
  const AddressInputs& first = sites_[one.site()].inputs;
  const AddressInputs& second = sites_[other.site()].inputs;
  // Threads that count into an element of the data's choosing will meet. Those that scatter may have been promised not
  // to.
  if (first.has_data || second.has_data)
    return !(first.has_data && second.has_data && first.is_updated && second.is_updated);
  if (one.space() == Space::Shared) return false;
  // A kernel whose blocks all put their result in one place may be meant for one block.
  const bool is_one_site = one.site() == other.site();
  if (is_one_site && one.block() != other.block() && !first.has_grid && !first.is_updated && guesses_.has_grid)
    return true;
  if (first.parameters.empty() && second.parameters.empty()) return false;
  // Threads that get the same element from one index have been given rows that are too short.
  if (is_one_site || (first.is_updated && second.is_updated)) return true;
  // Neighbours that follow one size alone meet whatever it is.
  return first.parameters != second.parameters || first.parameters.size() > 1 ||
         !std::ranges::includes(guesses_.sizes, first.parameters);
}

}  // namespace wg::build::guess
