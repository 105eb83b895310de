// What the HostWatch does about allocations, copies and fills.
#include "cuda_backend/engine/host/checks/call_errors.h"
#include "cuda_backend/engine/host/host_watch.h"

namespace wg::engine {
namespace {

HostMemory memory_of(const HostArray* array) {
  if (array == nullptr || array->home == ArrayHome::Device) return HostMemory::Pageable;
  return array->is_on_host() ? HostMemory::Pinned : HostMemory::Managed;
}

void describe_array(HostCall& call, const HostArray& array) {
  call.bytes = array.bytes;
  call.host_memory = memory_of(&array);
  (array.is_on_host() ? call.host_base : call.base) = array.base;
  (array.is_on_host() ? call.host_label : call.label) = array.label;
}

std::shared_ptr<const PendingWorkFacts> facts_of(const HostCall& call, const OrderedWork& work, const char* name) {
  return std::make_shared<const PendingWorkFacts>(PendingWorkFacts{work, {call.file, call.line}, name});
}

}  // namespace

void HostWatch::allocated(std::uint64_t base, std::uint64_t bytes, ArrayHome home, Pitch pitch) {
  const Lock lock(mutex_);
  if (bytes == 0) return;
  HostCall call = log_.begin(home >= ArrayHome::Pinned ? HostCallKind::AllocateOnHost : HostCallKind::Allocate);
  const WrittenCall& written = written_call(call);
  copies_.close(base);
  describe_array(call, arrays_.add({.base = base,
                                    .bytes = bytes,
                                    .home = home,
                                    .pitch = pitch,
                                    .label = home == ArrayHome::Registered ? written.array(0) : written.result(0),
                                    .maker = call.number,
                                    .made_at = {call.file, call.line}}));
  log_.send(std::move(call));
}

void HostWatch::add_variable(std::string name, std::uint64_t base, std::uint64_t bytes) {
  const Lock lock(mutex_);
  arrays_.add({.base = base, .bytes = bytes, .home = ArrayHome::Managed, .label = std::move(name)});
}

std::uint32_t HostWatch::maker_of(std::uint64_t address) const {
  const Lock lock(mutex_);
  const HostArray* array = arrays_.find(address);
  return array != nullptr ? array->maker : 0;
}

std::string HostWatch::made_on_line(std::uint64_t address, std::int32_t file) const {
  const Lock lock(mutex_);
  const HostArray* array = arrays_.find(address);
  return array != nullptr ? source_.on_line(array->made_at, file) : "";
}

std::string HostWatch::freed_on_line(std::uint64_t address, std::int32_t file) const {
  const Lock lock(mutex_);
  const HostArray* array = arrays_.find_freed(address);
  return array != nullptr ? source_.on_line(array->freed_at, file) : "";
}

void HostWatch::freed(std::uint64_t base, std::optional<StreamKey> stream) {
  const Lock lock(mutex_);
  const HostArray* array = arrays_.find(base);
  if (array == nullptr || array->base != base) return stream ? void() : waited_for_all();
  HostCall call = log_.begin(array->is_on_host() ? HostCallKind::FreeOnHost : HostCallKind::Free);
  describe_array(call, *array);
  const SourceLine line{call.file, call.line};
  if (stream) {
    const auto facts = facts_of(call, submit(call, *stream), "the cudaFreeAsync");
    log_.send(std::move(call));
    uses_.add(facts, *array, UseKind::Frees, {.list = {{base, base + array->bytes}}});
  } else {
    call.after = order_.wait_for_all();
    call.blocks_host = true;
    log_.send(std::move(call));
    note_wait();
  }
  dropped(base, line);
}

void HostWatch::dropped(std::uint64_t base, SourceLine line) {
  const Lock lock(mutex_);
  uses_.pending().forget_allocation(base);
  copies_.close(base);
  arrays_.remove(base, line);
}

void HostWatch::device_reset() {
  const Lock lock(mutex_);
  waited_for_all();
  copies_.close_all();
  arrays_.clear(ApiCall::current() != nullptr ? ApiCall::current()->line() : SourceLine{});
}

void HostWatch::describe_ends(HostCall& call, const Transfer& transfer, bool to_device, bool from_device) {
  const Rows& device = to_device ? transfer.to : transfer.from;
  call.bytes = transfer.bytes();
  call.name = transfer.variable;
  call.label = transfer.variable;
  const TransferArguments places = arguments_of_transfer(call.function);
  if (HostArray* array = arrays_.find(device.address)) {
    array->offer_label(written_call(call).array(to_device ? places.to : places.from));
    call.base = array->base;
    call.offset = device.address - array->base;
    call.span = device.span(transfer.extent);
    call.label = array->label;
  }
  if (transfer.fill) return;
  const std::uint64_t address = (to_device ? transfer.from : transfer.to).address;
  const std::string other_name = written_call(call).array(to_device ? places.from : places.to);
  HostArray* other = arrays_.find(address);
  if (other != nullptr) other->offer_label(other_name);
  if (to_device && from_device) {
    call.source_base = other != nullptr ? other->base : 0;
    call.host_offset = other != nullptr ? address - other->base : 0;
    return;
  }
  call.host_memory = memory_of(other);
  call.host_base = other != nullptr ? other->base : address;
  call.host_offset = address - call.host_base;
  call.host_label = other != nullptr ? other->label : other_name;
}

void HostWatch::note_rows_written(const Rows& rows, const cudaExtent& extent, UnwrittenMemory& unwritten) {
  const ByteRanges written = rows.ranges(extent);
  for (const ByteRange row : written.list) unwritten.note_written(row.begin, row.bytes());
  if (!written.is_whole) unwritten.note_written(rows.address, rows.span(extent));
}

std::uint32_t HostWatch::transferred(const Transfer& transfer, UnwrittenMemory& unwritten) {
  const Lock lock(mutex_);
  if (transfer.bytes() == 0) return 0;
  // A driver goes by the addresses, where it knows them.
  const auto is_on_device = [&](const Rows& end, cudaMemcpyKind with_host) {
    const HostArray* array = arrays_.find(end.address);
    if (array != nullptr && (array->home != ArrayHome::Managed || transfer.kind == cudaMemcpyDefault))
      return !array->is_on_host();
    // A CUDA array, or memory that was allocated unseen.
    if (transfer.kind == cudaMemcpyDefault) return !is_host_memory(end.address);
    return transfer.kind == with_host || transfer.kind == cudaMemcpyDeviceToDevice;
  };
  const bool to_device = transfer.fill || is_on_device(transfer.to, cudaMemcpyHostToDevice);
  const bool from_device = !transfer.fill && is_on_device(transfer.from, cudaMemcpyDeviceToHost);
  if (!to_device && !from_device) {
    unwritten.note_written(transfer.to.address, transfer.to.span(transfer.extent));
    if (!transfer.is_async) waited_for(transfer.stream);
    if (transfer.is_async) forget_order();
    return 0;
  }
  HostCall call = log_.begin(transfer.fill  ? HostCallKind::Fill
                             : !to_device   ? HostCallKind::CopyToHost
                             : !from_device ? HostCallKind::CopyToDevice
                                            : HostCallKind::CopyOnDevice);
  describe_ends(call, transfer, to_device, from_device);
  const OrderedWork work = submit(call, transfer.stream);
  const bool is_with_host = !transfer.fill && to_device != from_device;
  // A driver fetches into ordinary memory before it returns, whichever function is called.
  const bool is_staged = call.host_memory == HostMemory::Pageable && from_device && call.branch == 0;
  call.blocks_host = is_with_host && (!transfer.is_async || is_staged);
  log_.send(call);
  check_transfer(call, transfer, work, unwritten);

  note_rows_written(transfer.to, transfer.extent, unwritten);
  if (transfer.fill && transfer.fill != Transfer::kUntoldFill) {
    log_.carry({.call = call.number,
                .bytes = std::vector(std::min(transfer.extent.width, CallLog::kValueBytes),
                                     static_cast<std::uint8_t>(*transfer.fill))});
  }
  if (is_with_host && to_device) log_.carry(call.number, transfer.from.address, transfer.extent.width);
  if (is_with_host && from_device) log_.carry_later(work.id, transfer.to.address, transfer.extent.width);
  if (call.blocks_host) {
    order_.wait_for(work);
    note_wait();
  }
  return call.number;
}

void HostWatch::check_transfer(const HostCall& call, const Transfer& transfer, const OrderedWork& work,
                               const UnwrittenMemory& unwritten) {
  if (!is_checked_) return;
  const auto facts = facts_of(call, work, transfer.fill ? "the cudaMemset" : "the copy");
  for (const auto& [end, kind] : {std::pair(transfer.from, UseKind::Reads), std::pair(transfer.to, UseKind::Writes)}) {
    const HostArray* array = arrays_.find(end.address);
    if (array != nullptr && uses_.wants(array)) uses_.add(facts, *array, kind, end.ranges(transfer.extent));
  }
  HostArray* array = arrays_.find(call.base);
  if (array == nullptr) return;
  if (HostArray* other = arrays_.find(call.host_base); other != nullptr && other->element_bytes == 0)
    other->element_bytes = array->element_bytes;
  copies_.note_transfer(call, *array, written_call(call).text(arguments_of_transfer(call.function).size));
  if (call.kind == HostCallKind::CopyToHost && open_launches_.empty())
    copies_.check_output(call, *array, transfer.from.ranges(transfer.extent), unwritten);
}

}  // namespace wg::engine
