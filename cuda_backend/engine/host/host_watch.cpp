// What the HostWatch does about calls as such, and about host code.
#include "cuda_backend/engine/host/host_watch.h"

#include <fmt/format.h>

#include <csignal>
#include <cstring>

#include "cuda_backend/engine/host/checks/call_errors.h"

namespace wg::engine {

HostWatch::HostWatch(Client& client, const Configure& settings, std::optional<HostLines> lines)
    : client_(&client),
      is_checked_(lines && !settings.only_times),
      source_(std::move(lines).value_or(HostLines{})),
      log_(client, settings, source_),
      findings_(is_checked_ ? &client : nullptr) {
  if (!is_checked_) uses_.give_up();
}

void HostWatch::warn(std::string message) {
  const SourceLine line = ApiCall::current() != nullptr ? ApiCall::current()->line() : SourceLine{};
  client_->send(Diagnostic{.severity = Severity::Warning,
                           .file_name = source_.file_name(line.file),
                           .line = line.line,
                           .message = std::move(message)});
}

std::uint64_t HostWatch::enter_call() {
  const Lock lock(mutex_);
  // A driver or a simulated kernel uses those pages too.
  ++threads_in_calls_;
  guards_.lower();
  return now_ns();
}

void HostWatch::leave_call(const ApiCall& call) {
  const Lock lock(mutex_);
  log_.note_return(call.numbers);
  // Only now has a blocking copy surely arrived.
  log_.carry_finished(order_);
  if (--threads_in_calls_ > 0 || uses_.pending().all().empty() || !uses_.watches_host() || !open_launches_.empty())
    return;
  if (is_handled_ != nullptr && is_handled_()) guards_.raise(uses_.pending());
}

const WrittenCall& HostWatch::written_call(const HostCall& call) {
  return source_.call_at({call.file, call.line}, ApiCall::current() != nullptr ? ApiCall::current()->function() : "");
}

void HostWatch::call_failed(const CallSubject& subject, cudaError_t error, std::string_view words) {
  const Lock lock(mutex_);
  if (is_kernel_fault(error)) {
    uses_.give_up();
    if (findings_.has_error()) return;
  }
  if (is_an_answer(ApiCall::current()->function(), error)) return;
  HostCall call = log_.begin(HostCallKind::Failed);
  call.label = words;
  const CallPlace place = place_of(call);
  std::string text = failure_text({call, written_call(call), subject, error, words}, arrays_, source_);
  log_.send(std::move(call));
  findings_.add(FindingKind::ApiError, error == cudaErrorMemoryAllocation ? Severity::Warning : Severity::Error,
                {place}, std::move(text));
}

std::uint32_t HostWatch::begin_range(std::string text) {
  const Lock lock(mutex_);
  HostCall call = log_.begin(HostCallKind::BeginRange);
  call.label = std::move(text);
  const std::uint32_t number = call.number;
  log_.send(std::move(call));
  return number;
}

void HostWatch::end_range(std::uint32_t begin) {
  const Lock lock(mutex_);
  HostCall call = log_.begin(HostCallKind::EndRange);
  call.after = {begin};
  log_.send(std::move(call));
}

void HostWatch::guard_pages_while(bool (*is_handled)()) {
  const Lock lock(mutex_);
  is_handled_ = is_handled;
}

bool HostWatch::host_touches(ByteRange bytes, bool writes) {
  const Lock lock(mutex_);
  const bool is_guarded = guards_.has_taken(bytes.begin);
  if (!guards_.are_up()) return is_guarded && arrays_.find(bytes.begin) != nullptr;
  const std::optional<Conflict> conflict = uses_.pending().conflict_with(bytes, writes);
  if (!conflict) {
    guards_.open(bytes);
    return is_guarded;
  }
  guards_.lower();
  HostCall call = log_.begin(HostCallKind::HostCode);
  call.base = conflict->other.base;
  const HostArray* array = arrays_.find(call.base);
  call.label = fmt::format("{} {}", writes ? "writes" : "reads", array != nullptr ? array->name() : "memory");
  const CallPlace place = place_of(call);
  log_.send(std::move(call));
  uses_.report_host_code(place, *conflict, writes);
  guards_.raise(uses_.pending());
  // The bytes may lie in several arrays.
  return host_touches(bytes, writes) || is_guarded;
}

std::string HostWatch::crash_text(const Crash& crash, const HostCall& call) const {
  constexpr std::uint64_t kNullPage = 65536;
  const std::string who = call.function.empty() ? "Host code" : call.function;
  if (crash.signal == SIGABRT)
    return "The program aborts here, as after a failed assert, an exception that nothing catches, or a damaged heap.";
  if (crash.signal == SIGFPE) return "Host code divides an integer by 0, and crashes.";
  if (!crash.address) return fmt::format("{} crashes with signal {} ({}).", who, crash.signal, strsignal(crash.signal));
  if (crash.is_near_stack) {
    return "The host's stack overflows. A local array of more than a few MiB does not fit there: use malloc, "
           "std::vector or static. A recursion with no end does this too.";
  }
  const char* verb = crash.writes ? "writes" : "reads";
  if (*crash.address < kNullPage) return fmt::format("{} {} through a null pointer, and crashes.", who, verb);
  if (const HostArray* freed = arrays_.find_freed(*crash.address)) {
    return fmt::format("{} {} {}, which was freed{}, and crashes.", who, verb, freed->element_text(*crash.address),
                       source_.on_line(freed->freed_at, call.file));
  }
  return fmt::format("{} {} memory that the program does not have, and crashes. {}", who, verb,
                     call.function.empty() ? "An index is too large, or a pointer was never set."
                                           : "The host's array is smaller than the size, or was never allocated.");
}

void HostWatch::crashed(const Crash& crash) {
  const Lock lock(mutex_);
  guards_.lower();
  HostCall call = log_.begin(HostCallKind::HostCode);
  const CallPlace place = place_of(call);
  const HostArray* array = crash.address ? arrays_.find(*crash.address) : nullptr;
  const bool is_device_pointer = array != nullptr && array->home == ArrayHome::Device;
  std::string text = crash_text(crash, call);
  call.label = "crashes";
  if (is_device_pointer) {
    call.base = array->base;
    call.label = fmt::format("{} {}", crash.writes ? "writes" : "reads", array->name());
    text = fmt::format(
        "Host code {} {}, but that is device memory, from the allocation{}, and only kernels can use it. {} "
        "cudaMemcpy, "
        "or allocate it with cudaMallocManaged.",
        crash.writes ? "writes" : "reads", array->element_text(*crash.address),
        source_.on_line(array->made_at, call.file),
        crash.writes ? "Fill a host array and send it with" : "Fetch it into a host array with");
  }
  log_.send(std::move(call));
  findings_.add(is_device_pointer ? FindingKind::HostAccess : FindingKind::Fault, Severity::Error, {place},
                std::move(text));
}

void HostWatch::note_work_time(std::uint32_t call, std::uint64_t start_ns, std::uint64_t end_ns) {
  const Lock lock(mutex_);
  log_.note_work(call, start_ns, end_ns);
}

void HostWatch::finish() {
  const Lock lock(mutex_);
  guards_.lower();
  uses_.give_up();
  copies_.close_all();
  log_.flush();
}

}  // namespace wg::engine
