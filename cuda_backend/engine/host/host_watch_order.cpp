// What the HostWatch does about launches, streams, events and waits.
#include <algorithm>

#include "core/analysis/opcodes/opcode.h"
#include "core/explain/kernel_name.h"
#include "cuda_backend/engine/host/host_watch.h"

namespace wg::engine {
namespace {

/// Whether host code could learn from the kernel's own accesses how far it has come.
bool can_signal_host(const Kernel& kernel) {
  return std::ranges::any_of(kernel.sites, [](const Site& site) {
    if (site.space == Space::Shared || (!is_access(site.kind) && site.kind != SiteKind::Fence)) return false;
    const Opcode opcode = opcode_of(site);
    return opcode.is_volatile() || opcode.scope() == MemoryScope::System;
  });
}

}  // namespace

OrderedWork HostWatch::submit(HostCall& call, StreamKey stream, const void* awaited) {
  OrderedWork work = order_.submit(stream, call.number, awaited);
  if (work.id.lane != 0) uses_.note_stream();
  call.stream = work.stream;
  call.branch = work.branch;
  call.after = work.after;
  return work;
}

CallOrigin HostWatch::open_work(HostCall call, StreamKey stream) {
  const CallOrigin origin{call.number, call.host_ns, call.host_thread, {call.file, call.line}};
  open_launches_[origin.call] = submit(call, stream);
  log_.send(std::move(call));
  return origin;
}

CallOrigin HostWatch::submit_launch(StreamKey stream) {
  const Lock lock(mutex_);
  return open_work(log_.begin(HostCallKind::Launch), stream);
}

bool HostWatch::wants_touches(std::span<const Array> arrays) const {
  const Lock lock(mutex_);
  return std::ranges::any_of(arrays, [&](const Array& array) {
    return array.space == Space::Global && uses_.wants(arrays_.find(array.base));
  });
}

void HostWatch::launched(const CallOrigin& origin, LaunchUse use) {
  const Lock lock(mutex_);
  auto open = open_launches_.extract(origin.call);
  if (use.has_error) findings_.note_error();
  if (!open || use.plan == nullptr || !is_checked_) return;
  const Kernel& kernel = *use.plan->kernel;
  // A kernel that polls can wait for any other work.
  if (!use.plan->waits.empty()) uses_.give_up();
  const bool is_hidden = can_signal_host(kernel);
  const auto facts = std::make_shared<const PendingWorkFacts>(
      PendingWorkFacts{std::move(open.mapped()), origin.line, "the launch of " + short_kernel_name(kernel.name), true});
  for (const ArrayUse& each : use.arrays) {
    HostArray variable{.base = each.array.base, .bytes = each.array.bytes};
    HostArray* known = arrays_.find(each.array.base);
    HostArray& array = known != nullptr ? *known : variable;
    array.offer_label(each.array.name);
    if (each.array.element_bytes != 0) {
      array.type = each.array.type;
      array.element_bytes = each.array.element_bytes;
    }
    if (known != nullptr) copies_.note_use(array, each, use, {origin.call, origin.line});
    if (is_hidden && each.write_end > 0 && each.array.is_host_visible) uses_.give_up();
    uses_.add(facts, array, each.has_atomics ? UseKind::Updates : UseKind::Writes,
              std::move(use.touches.writes[array.base]), is_hidden);
    uses_.add(facts, array, UseKind::Reads, std::move(use.touches.reads[array.base]), is_hidden);
  }
  // The host may have waited for it while it ran beside the program.
  uses_.pending().forget_finished(order_);
}

std::uint32_t HostWatch::submit_graph(StreamKey stream, const void* graph) {
  const Lock lock(mutex_);
  HostCall call = log_.begin(HostCallKind::Graph);
  const std::uint32_t number = submit(call, stream, graph).id.call;
  uses_.note_stream();
  log_.send(std::move(call));
  return number;
}

void HostWatch::enter_node(GraphNode node) {
  const Lock lock(mutex_);
  order_.enter_node(std::move(node));
}

void HostWatch::end_graph(StreamKey stream, const void* graph) {
  const Lock lock(mutex_);
  order_.end_graph(stream, graph);
}

void HostWatch::submit_host_function(StreamKey stream) {
  const Lock lock(mutex_);
  HostCall call = log_.begin(HostCallKind::HostFunction);
  const OrderedWork work = submit(call, stream);
  log_.send(std::move(call));
  // It can wait for any thread or tell any, and runs on one of the driver's, which may take no signals.
  uses_.give_up_on_host();
  uses_.pending().forget_before(work);
}

void HostWatch::stream_created() {
  const Lock lock(mutex_);
  uses_.note_stream();
}

void HostWatch::stream_destroyed(StreamKey stream) {
  const Lock lock(mutex_);
  order_.forget_stream(stream);
}

void HostWatch::event_recorded(const void* event, StreamKey stream) {
  const Lock lock(mutex_);
  HostCall call = log_.begin(HostCallKind::RecordEvent);
  call.label = written_call(call).result(0);
  order_.record(event, submit(call, stream));
  log_.send(std::move(call));
}

void HostWatch::event_destroyed(const void* event) {
  const Lock lock(mutex_);
  order_.forget_event(event);
}

void HostWatch::stream_waits(StreamKey stream, const void* event) {
  const Lock lock(mutex_);
  HostCall call = log_.begin(HostCallKind::StreamWaits);
  call.label = written_call(call).result(1);
  submit(call, stream, event);
  log_.send(std::move(call));
}

void HostWatch::send_wait(StreamOrder::Calls after, std::uint32_t stream) {
  const ApiCall* api = ApiCall::current();
  // Only a call whose purpose is to wait is listed when there is nothing to wait for.
  if (after.empty() && (api == nullptr || !api->function().ends_with("Synchronize"))) return;
  HostCall call = log_.begin(HostCallKind::HostWaits);
  call.stream = stream;
  call.after = std::move(after);
  call.blocks_host = true;
  log_.send(std::move(call));
  note_wait();
}

void HostWatch::note_wait() { uses_.pending().forget_finished(order_); }

void HostWatch::waited_for(StreamKey stream) {
  const Lock lock(mutex_);
  send_wait(order_.wait_for(stream), order_.number_of(stream));
}

void HostWatch::waited_for_event(const void* event) {
  const Lock lock(mutex_);
  send_wait(order_.wait_for_event(event), 0);
}

void HostWatch::waited_for_all() {
  const Lock lock(mutex_);
  send_wait(order_.wait_for_all(), 0);
}

void HostWatch::forget_order() {
  const Lock lock(mutex_);
  uses_.pending().clear();
}

void HostWatch::give_up_on_order() {
  const Lock lock(mutex_);
  uses_.give_up();
}

void HostWatch::leave_managed_memory_alone() {
  const Lock lock(mutex_);
  uses_.leave_managed_memory_alone();
}

}  // namespace wg::engine
