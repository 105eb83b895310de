#include "cuda_backend/engine/findings/async_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/opcodes/opcode.h"
#include "core/trace/site_traits.h"

namespace wg::engine {
namespace {

std::string_view barrier_across(Distance distance) {
  return distance == Distance::Blocks  ? "cluster.sync()"
         : distance == Distance::Warps ? "__syncthreads()"
                                       : "__syncwarp()";
}

/// How a thread closes a group of what a site starts, and how it waits for groups.
struct GroupCalls {
  std::string_view close;
  std::string_view wait;
};

GroupCalls group_calls_of(const Site& site) {
  if (site.kind == SiteKind::Matrix) return {"wgmma.commit_group", "wgmma.wait_group"};
  if (site.kind == SiteKind::BulkCopy) return {"cp.async.bulk.commit_group", "cp.async.bulk.wait_group.read"};
  return {"__pipeline_commit() or cp.async.commit_group", "__pipeline_wait_prior() or cp.async.wait_group"};
}

std::string cause_text(Lapse lapse, const Site& site, Distance distance) {
  const GroupCalls calls = group_calls_of(site);
  switch (lapse) {
    case Lapse::NoWait:
      return fmt::format("no wait for it comes between the two. Put {} there{}.", calls.wait,
                         distance == Distance::Lanes ? "" : fmt::format(", and then {}", barrier_across(distance)));
    case Lapse::NoCommit:
      return fmt::format("a wait covers only what has been committed. Put {} before the wait.", calls.close);
    case Lapse::GroupsLeft:
      return "the wait between the two leaves too many groups unfinished, this one among them. Its number is how "
             "many of the latest groups it does not wait for.";
    case Lapse::NoBarrier:
      if (site.kind == SiteKind::Matrix) {
        return fmt::format(
            "nothing leads from the wait that covers it to the second. Release the buffer, by an arrival or {}, only "
            "after a wgmma.wait_group whose number includes this group.",
            barrier_across(distance));
      }
      return fmt::format(
          "a thread's wait covers only what it has started itself. Other threads need {} after that wait; one before "
          "it does not help.",
          barrier_across(distance));
    case Lapse::NotHandedOver:
      return "no barrier has been told to wait for it. Pass the barrier to cuda::memcpy_async, or put "
             "cp.async.mbarrier.arrive after the copy.";
    case Lapse::NoPhase:
      return "no wait for its barrier comes between the two. Wait for the phase in which the copy's bytes arrive.";
    case Lapse::OldPhase:
      return "the wait between the two was for a phase that was already over, and so ended at once. The parity must "
             "flip each time that the same barrier is used again, starting from 0.";
    case Lapse::SpareBytes:
      return "its barrier expects fewer bytes than are copied, so a phase can end without them. The count of expect_tx "
             "must be the bytes of all the phase's copies.";
  }
  return {};
}

}  // namespace

bool changes_memory(const Site& site, Space space) {
  if (site.kind != SiteKind::BulkCopy) return traits_of(site).writes;
  if (copy_source(site) == copy_destination(site)) return space == Space::Cluster;
  return (space == Space::Global) == (copy_destination(site) == Space::Global);
}

std::optional<std::string> async_verb(const Site& site, Space space) {
  if (site.kind == SiteKind::Matrix) return "starts a wgmma that reads";
  const std::string_view side = changes_memory(site, space) ? "into" : "from";
  if (site.kind == SiteKind::BulkCopy) return fmt::format("starts a bulk copy {}", side);
  const Opcode opcode = opcode_of(site);
  if (!is_access(site.kind) || !opcode.is_async()) return std::nullopt;
  return opcode.mnemonic == Mnemonic::Cp ? fmt::format("starts an asynchronous copy {}", side)
                                         : "starts an asynchronous write to";
}

bool has_barriers_in_memory(const Kernel& kernel) {
  return std::ranges::any_of(kernel.sites, [](const Site& site) {
    return site.kind == SiteKind::Wait && opcode_of(site).barrier() == BarrierKind::InMemory;
  });
}

std::string lapse_text(Lapse lapse, const Site& site, Space space, Distance distance) {
  const std::string_view danger = changes_memory(site, space)     ? "The data may not have arrived"
                                  : site.kind == SiteKind::Matrix ? "The product may still be reading it"
                                                                  : "The copy may still be reading it";
  return fmt::format("{}, since {}", danger, cause_text(lapse, site, distance));
}

std::string refill_text(Distance distance) {
  return fmt::format(
      "Nothing orders the two, so the copy may overwrite what has yet to be read. Before a buffer is filled again, its "
      "readers must be done with it: put {} before the copy, or wait for a barrier at which they arrive.",
      barrier_across(distance));
}

}  // namespace wg::engine
