#include "app/session/times_run.h"

#include <algorithm>
#include <deque>
#include <map>
#include <stdexcept>
#include <tuple>

#include "cuda_backend/private_files/private_files.h"

namespace wg::app {
namespace {

/// Threads may make their calls in another order, so calls are paired by what and where they are.
auto key_of(const HostCall& call) { return std::tuple(call.kind, call.file, call.line, call.bytes); }

std::vector<const HostCall*> in_order(const CallsOfRun& run) {
  std::vector<const HostCall*> calls;
  for (const HostCall& call : run.calls) {
    if (call.number != 0 && call.branch == 0) calls.push_back(&call);
  }
  std::ranges::sort(calls, {}, &HostCall::number);
  return calls;
}

}  // namespace

SessionOptions options_for_times(SessionOptions options) {
  options.record_to.clear();
  options.measures_times = false;
  options.environment[kPrivateFilesVariable] = "";
  options.engine = EngineChoice::Gpu;
  options.engine_settings = {.only_times = true};
  return options;
}

CallsOfRun::CallsOfRun(const Recording& recording)
    : calls(recording.other_calls().begin(), recording.other_calls().end()) {
  for (std::uint32_t launch = 0; launch <= recording.launches().size(); ++launch)
    std::ranges::copy(recording.host_calls_after(launch), std::back_inserter(calls));
}

void CallsOfRun::note(const Event& event) {
  if (const auto* call = std::get_if<HostCall>(&event)) calls.push_back(*call);
  if (const auto* more = std::get_if<CallTimes>(&event)) std::ranges::copy(more->times, std::back_inserter(times));
}

CallTimes carry_times(const CallsOfRun& first, const CallsOfRun& second, const RunEnd& second_end) {
  if (second_end.outcome != Outcome::Exited)
    throw std::runtime_error("Run again, the program did not come to its end. " + second_end.message);
  std::map<std::uint32_t, CallTime> times;
  for (const CallTime& time : second.times) times[time.call()] = time;
  std::map<decltype(key_of({})), std::deque<CallTime>> unpaired;
  for (const HostCall* call : in_order(second)) unpaired[key_of(*call)].push_back(times[call->number]);
  CallTimes carried;
  for (const HostCall* call : in_order(first)) {
    std::deque<CallTime>& same = unpaired[key_of(*call)];
    if (is_work(call->kind) && same.empty()) {
      throw std::runtime_error(
          "Run again, the program made other copies or launches, as it would with a random seed or the time.");
    }
    if (same.empty()) continue;
    const CallTime time = same.front();
    same.pop_front();
    if (is_work(call->kind) && time.end_ns() == 0)
      throw std::runtime_error("Some of the work could not be timed, as after a kernel's fault or on a second GPU.");
    carried.times.emplace_back(time.host_start_ns(), time.host_end_ns(), time.start_ns(), time.end_ns(), call->number);
  }
  if (carried.times.empty()) throw std::runtime_error("The program makes no call that could be timed.");
  return carried;
}

}  // namespace wg::app
