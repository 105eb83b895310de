#include "cuda_backend/engine/host/checks/order_checks.h"

#include <fmt/format.h>

#include <array>

namespace wg::engine {
namespace {

const char* verb_for(UseKind kind) {
  constexpr std::array kVerbs{"reads", "writes", "updates", "frees"};
  return kVerbs.at(static_cast<std::size_t>(kind));
}

std::string stream_text(const OrderedWork& work) {
  if (work.branch != 0) return fmt::format("branch {} of a graph", work.branch);
  return work.stream == 0 ? "the default stream" : fmt::format("stream {}", work.stream);
}

const char* cure_for(const OrderedWork& first, const OrderedWork& second) {
  if (first.branch != 0 && second.branch != 0 && first.stream == second.stream)
    return "Add an edge from the one node to the other.";
  if ((first.stream == 0 && second.is_non_blocking) || (second.stream == 0 && first.is_non_blocking)) {
    return "A stream that was made with cudaStreamNonBlocking keeps no order with the default stream. Put both in one "
           "stream, or wait for the first.";
  }
  return "Put both in one stream, or record an event after the first and call cudaStreamWaitEvent before the second.";
}

CallPlace place_of(const PendingWorkFacts& work) { return {work.order.id.call, work.line}; }

}  // namespace

void OrderChecks::give_up() {
  is_on_ = false;
  pending_.clear();
}

bool OrderChecks::can_guard(const HostArray* array) const {
  return watches_host_ && array != nullptr &&
         (array->is_on_host() || (array->home == ArrayHome::Managed && guards_managed_));
}

std::string OrderChecks::work_text(const PendingWorkFacts& work, std::int32_t file) const {
  return work.name + source_->on_line(work.line, file);
}

void OrderChecks::add(const std::shared_ptr<const PendingWorkFacts>& work, const HostArray& array, UseKind kind,
                      ByteRanges bytes, bool is_hidden) {
  if (!is_on_ || bytes.list.empty()) return;
  PendingUse use{.work = work, .base = array.base, .kind = kind, .ranges = std::move(bytes.list)};
  if (can_guard(&array) && !is_hidden) {
    const ByteRange whole{array.base, array.base + array.bytes};
    const ByteRange own =
        array.home == ArrayHome::Registered ? PageGuards::pages_within(whole) : PageGuards::pages_around(whole);
    const ByteRange used = PageGuards::pages_around({use.ranges.front().begin, use.ranges.back().end});
    for (const ByteRange pages : common_bytes({&own, 1}, {&used, 1})) use.guarded = pages;
  }
  if (const std::optional<Conflict> conflict = pending_.conflict_with(use)) report(use, *conflict, array);
  pending_.add(std::move(use));
}

void OrderChecks::report(const PendingUse& use, const Conflict& conflict, const HostArray& array) {
  const bool is_later = use.work->order.id.call > conflict.other.work->order.id.call;
  const PendingUse& first = is_later ? conflict.other : use;
  const PendingUse& second = is_later ? use : conflict.other;
  const std::int32_t file = second.work->line.file;
  findings_->add(
      FindingKind::StreamRace, Severity::Error, {place_of(*second.work), place_of(*first.work)},
      fmt::format("Nothing orders {}, in {}, and {}, in {}. The first {} {} and the second {} it, but either can run "
                  "first. {}",
                  work_text(*first.work, file), stream_text(first.work->order), work_text(*second.work, file),
                  stream_text(second.work->order), verb_for(first.kind), array.element_text(conflict.address),
                  verb_for(second.kind), cure_for(first.work->order, second.work->order)));
}

void OrderChecks::report_host_code(CallPlace place, const Conflict& conflict, bool writes) {
  const PendingWorkFacts& work = *conflict.other.work;
  const HostArray* array = arrays_->find(conflict.address);
  findings_->add(
      FindingKind::StreamRace, Severity::Error, {place, place_of(work)},
      fmt::format(
          "Host code {} {}, but has not waited for {}, which {} it. {} Call {} first.", writes ? "writes" : "reads",
          array != nullptr ? array->element_text(conflict.address) : "memory", work_text(work, place.line.file),
          verb_for(conflict.other.kind),
          work.is_launch ? "A launch returns before its kernel has run." : "That call returns before its work is done.",
          work.order.stream == 0 ? "cudaDeviceSynchronize()" : "cudaStreamSynchronize on its stream"));
  pending_.forget_allocation(conflict.other.base);
}

}  // namespace wg::engine
