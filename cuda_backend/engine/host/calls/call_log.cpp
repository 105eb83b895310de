#include "cuda_backend/engine/host/calls/call_log.h"

#include <atomic>
#include <ranges>

#include "cuda_backend/engine/host/calls/api_call.h"
#include "cuda_backend/engine/memory/memory_map.h"

namespace wg::engine {
namespace {

/// Unlike the system's, these are never used again.
std::uint64_t id_of_this_thread() {
  static std::atomic<std::uint64_t> threads = 0;
  thread_local const std::uint64_t thread = ++threads;
  return thread;
}

}  // namespace

HostCall CallLog::begin(HostCallKind kind) {
  ApiCall* api = ApiCall::current();
  const SourceLine line = api != nullptr ? api->line() : source_->line_of_caller();
  HostCall call{
      .kind = kind,
      .host_ns = api != nullptr ? api->start_ns() : now_ns(),
      .host_thread = thread_numbers_.try_emplace(id_of_this_thread(), thread_numbers_.size() + 1).first->second,
      .number = ++calls_,
      .file = line.file,
      .line = line.line};
  if (api == nullptr) return call;
  api->numbers.push_back(call.number);
  const std::string_view written = source_->call_at(line, api->function()).function;
  call.function = written.empty() ? api->function() : written;
  return call;
}

void CallLog::send(HostCall call) {
  if (!only_times_) return client_->send(std::move(call));
  if (kept_.size() == kMaxTimedCalls) return;
  times_.emplace(call.number, CallTime(call.host_ns, call.host_ns, 0, 0, call.number));
  kept_.push_back(std::move(call));
}

void CallLog::carry(std::uint32_t call, std::uint64_t address, std::uint64_t bytes) {
  if (!wants_values()) return;
  CallValues values{.call = call, .bytes = std::vector<std::uint8_t>(std::min<std::uint64_t>(bytes, kValueBytes))};
  if (read_host_memory(address, values.bytes)) carry(std::move(values));
}

void CallLog::carry(CallValues values) {
  if (!wants_values()) return;
  ++valued_;
  client_->send(std::move(values));
}

void CallLog::carry_later(WorkId work, std::uint64_t address, std::uint64_t bytes) {
  // What a later copy puts in the same place is no value of the earlier one's.
  std::erase_if(arrivals_, [&](const Arrival& earlier) { return earlier.address - address < bytes; });
  if (wants_values() && arrivals_.size() < kCopiesWithValues) arrivals_.push_back({work, address, bytes});
}

void CallLog::carry_finished(const StreamOrder& order) {
  std::erase_if(arrivals_, [&](const Arrival& arrival) {
    if (order.is_over(arrival.work)) carry(arrival.work.call, arrival.address, arrival.bytes);
    return order.is_over(arrival.work);
  });
}

void CallLog::note_return(std::span<const std::uint32_t> calls) {
  for (const std::uint32_t call : calls) {
    const auto found = times_.find(call);
    if (found == times_.end()) continue;
    CallTime& time = found->second;
    time = {time.host_start_ns(), std::max(time.host_start_ns(), now_ns()), time.start_ns(), time.end_ns(), call};
  }
}

void CallLog::note_work(std::uint32_t call, std::uint64_t start_ns, std::uint64_t end_ns) {
  const auto found = times_.find(call);
  if (found == times_.end()) return;
  found->second = {found->second.host_start_ns(), found->second.host_end_ns(), start_ns, end_ns, call};
}

void CallLog::flush() {
  for (HostCall& call : std::exchange(kept_, {})) client_->send(std::move(call));
  const auto times = std::views::values(times_);
  if (!times.empty()) client_->send(CallTimes{.times = {times.begin(), times.end()}});
  times_.clear();
}

}  // namespace wg::engine
