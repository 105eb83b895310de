// Handles the signals of guarded pages, and those that end the program.
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>

#include "cuda_backend/stand_ins/host_code.h"

namespace wg::engine {
namespace {

constexpr std::array kFatalSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
/// The handler runs here when the main thread's stack is full.
constexpr std::size_t kHandlerStackBytes = std::size_t{256} << 10;
constexpr std::uint64_t kNearStackBytes = 65536;

struct Process {
  std::atomic<HostWatch*> watch = nullptr;
  pid_t owner = 0;
  std::array<struct sigaction, NSIG> earlier{};
};

constinit Process process;

/// A crash inside malloc may hold a lock that the report needs. The signal then comes again, to whoever had it before.
void repeat_soon(int signal) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = signal;
  int timer = 0;
  const itimerspec delay{.it_value = {.tv_sec = 2}};
  if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0) syscall(SYS_timer_settime, timer, 0, &delay, 0);
}

Crash crash_of(int signal, const siginfo_t& info, const ucontext_t& context) {
  constexpr greg_t kWriteBit = 2;
  Crash crash{.signal = signal};
  if (signal != SIGSEGV && signal != SIGBUS) return crash;
  // An address that no process can have is not told.
  const std::uint64_t address = info.si_code == SI_KERNEL ? UINT64_MAX : reinterpret_cast<std::uint64_t>(info.si_addr);
  const auto stack = static_cast<std::uint64_t>(context.uc_mcontext.gregs[REG_RSP]);
  crash.address = address;
  crash.writes = (context.uc_mcontext.gregs[REG_ERR] & kWriteBit) != 0;
  crash.is_near_stack = !is_host_memory(stack) || address - (stack - kNearStackBytes) < kNearStackBytes;
  return crash;
}

void on_signal(int signal, siginfo_t* info, void* context) {
  const int error = errno;
  const Crash crash = crash_of(signal, *info, *static_cast<const ucontext_t*>(context));
  const bool is_sent = info->si_code <= 0;
  HostWatch* watch = process.watch;
  const bool is_own = watch_of_process() != nullptr;
  if (signal == SIGSEGV && !is_sent && crash.address && (is_own || watch->guards_pages()) &&
      watch->host_touches({*crash.address, *crash.address + 1}, crash.writes)) {
    errno = error;
    return;
  }
  sigaction(signal, &process.earlier.at(signal), nullptr);
  if (is_own && (!is_sent || info->si_pid == getpid())) {
    repeat_soon(signal);
    watch->crashed(crash);
  }
  // Any other comes again by itself, when its instruction is repeated.
  if (is_sent) raise(signal);
}

bool handles_bad_accesses() {
  struct sigaction now{};
  return sigaction(SIGSEGV, nullptr, &now) == 0 && now.sa_sigaction == on_signal;
}

}  // namespace

void watch_host_code(HostWatch& watch) {
  process.owner = getpid();
  process.watch = &watch;
  static std::array<std::byte, kHandlerStackBytes> handler_stack;
  if (stack_t stack{}; sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
    stack = {.ss_sp = handler_stack.data(), .ss_size = handler_stack.size()};
    sigaltstack(&stack, nullptr);
  }
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : kFatalSignals) sigaction(signal, &action, &process.earlier.at(signal));
  watch.guard_pages_while(handles_bad_accesses);
  offer_to_nvtx();
}

HostWatch* watch_of_process() { return process.owner == getpid() ? process.watch.load() : nullptr; }

void note_host_buffer(const void* buffer, std::size_t bytes, bool writes) {
  HostWatch* watch = process.watch;
  const auto address = reinterpret_cast<std::uint64_t>(buffer);
  if (watch != nullptr && watch->guards_pages() && bytes > 0) watch->host_touches({address, address + bytes}, writes);
}

}  // namespace wg::engine
