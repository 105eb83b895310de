#include "core/trace/finding_kind.h"

namespace wg {
namespace {

std::string_view stored_name(FindingKind::Known kind) {
  switch (kind) {
    case FindingKind::OutOfBounds:
      return "out_of_bounds";
    case FindingKind::Misaligned:
      return "misaligned";
    case FindingKind::Assert:
      return "assert";
    case FindingKind::Race:
      return "race";
    case FindingKind::BarrierDivergence:
      return "barrier_divergence";
    case FindingKind::UninitializedRead:
      return "uninitialized_read";
    case FindingKind::UnwrittenOutput:
      return "unwritten_output";
    case FindingKind::InvalidLaunch:
      return "invalid_launch";
    case FindingKind::Timeout:
      return "timeout";
    case FindingKind::Cancelled:
      return "cancelled";
    case FindingKind::Fault:
      return "fault";
    case FindingKind::ApiError:
      return "api_error";
    case FindingKind::HostAccess:
      return "host_access";
    case FindingKind::StreamRace:
      return "stream_race";
    case FindingKind::ShortCopy:
      return "short_copy";
    case FindingKind::Uncoalesced:
      return "uncoalesced";
    case FindingKind::BankConflict:
      return "bank_conflict";
    case FindingKind::Divergence:
      return "divergence";
    case FindingKind::LocalMemory:
      return "local_memory";
    case FindingKind::LowOccupancy:
      return "low_occupancy";
    case FindingKind::Tail:
      return "tail";
    case FindingKind::PartialBarrier:
      return "partial_barrier";
    case FindingKind::IdleLanes:
      return "idle_lanes";
    case FindingKind::AtomicContention:
      return "atomic_contention";
    case FindingKind::DoublePrecision:
      return "double_precision";
    case FindingKind::Unknown:
      break;
  }
  return {};
}

}  // namespace

FindingKind::FindingKind(Known kind) : name_(stored_name(kind)) {}

FindingKind::Known FindingKind::known() const {
  int kind = 0;
  while (kind < Unknown && name_ != stored_name(static_cast<Known>(kind))) ++kind;
  return static_cast<Known>(kind);
}

bool FindingKind::operator==(Known kind) const { return known() == kind; }

}  // namespace wg
