// What the HostWatch does about the work of a library such as cuBLAS.
#include "cuda_backend/engine/host/host_watch.h"

namespace wg::engine {

CallOrigin HostWatch::submit_library(StreamKey stream, std::string_view function, const LibraryUse& result) {
  const Lock lock(mutex_);
  HostCall call = log_.begin(HostCallKind::Library);
  call.function = function;
  call.bytes = result.extent.width * result.extent.height * result.extent.depth;
  if (const HostArray* array = arrays_.find(result.rows.address)) {
    call.base = array->base;
    call.label = array->label;
    call.offset = result.rows.address - array->base;
    call.span = result.rows.span(result.extent);
  }
  return open_work(std::move(call), stream);
}

void HostWatch::library_worked(const CallOrigin& origin, std::string_view function, std::span<const LibraryUse> uses,
                               UnwrittenMemory& unwritten) {
  const Lock lock(mutex_);
  auto open = open_launches_.extract(origin.call);
  const auto facts = std::make_shared<const PendingWorkFacts>(
      PendingWorkFacts{std::move(open.mapped()), origin.line, "the " + std::string(function)});
  for (const auto& [rows, extent, writes] : uses) {
    if (writes) note_rows_written(rows, extent, unwritten);
    const HostArray* array = arrays_.find(rows.address);
    if (array == nullptr || !is_checked_) continue;
    copies_.note_library_use(*array, writes);
    if (uses_.wants(array)) uses_.add(facts, *array, writes ? UseKind::Writes : UseKind::Reads, rows.ranges(extent));
  }
  uses_.pending().forget_finished(order_);
}

void HostWatch::work_failed(const CallOrigin& origin, std::string text) {
  const Lock lock(mutex_);
  findings_.add(FindingKind::Fault, Severity::Error, {{origin.call, origin.line}}, std::move(text));
}

std::string HostWatch::name_of_array(std::uint64_t address) const {
  const Lock lock(mutex_);
  const HostArray* array = arrays_.find(address);
  if (array == nullptr) array = arrays_.find_freed(address);
  return array != nullptr ? array->name() : "an array";
}

}  // namespace wg::engine
