#include "cuda_backend/engine/host/checks/call_errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/explain/wording.h"

namespace wg::engine {
namespace {

/// Below this, an address is a null pointer with an index.
constexpr std::uint64_t kNullBytes = 65536;

class FailureCause {
 public:
  FailureCause(const FailedCall& failed, const HostArrays& arrays, const HostSource& source)
      : failed_(failed), arrays_(arrays), source_(source) {}

  /// Whole sentences; empty if no more is known than the runtime's words say.
  [[nodiscard]] std::string text() const {
    if (is_kernel_fault(failed_.error))
      return "The fault is not this call's, but that of a kernel that was launched before it.";
    if (!failed_.subject.cause.empty()) return failed_.subject.cause;
    if (failed_.subject.transfer) return of_transfer(*failed_.subject.transfer);
    if (failed_.subject.freed) return of_free(*failed_.subject.freed);
    if (failed_.error == cudaErrorMemoryAllocation) return of_allocation();
    return of_error();
  }

 private:
  struct End {
    const char* role;
    std::string name;
    Rows rows;
    bool must_be_on_device = false;
    const HostArray* array = nullptr;

    [[nodiscard]] std::string text() const { return name.empty() ? role : fmt::format("{}, {},", role, name); }
    [[nodiscard]] bool is_on_device() const { return array != nullptr && array->home == ArrayHome::Device; }
    [[nodiscard]] bool is_misplaced() const {
      return must_be_on_device && array == nullptr && is_host_memory(rows.address);
    }
  };

  [[nodiscard]] std::string on_line(SourceLine line) const { return source_.on_line(line, failed_.call.file); }

  [[nodiscard]] std::string of_transfer(const Transfer& transfer) const {
    if (!transfer.variable.empty() || failed_.error != cudaErrorInvalidValue) return of_error();
    const TransferArguments places = arguments_of_transfer(failed_.call.function);
    const bool is_within = transfer.kind == cudaMemcpyDeviceToDevice;
    const End to{"The target", failed_.written.array(places.to), transfer.to,
                 is_within || transfer.fill || transfer.kind == cudaMemcpyHostToDevice,
                 arrays_.find(transfer.to.address)};
    const End from{"The source", failed_.written.array(places.from), transfer.from,
                   is_within || transfer.kind == cudaMemcpyDeviceToHost, arrays_.find(transfer.from.address)};
    if (places.to == SIZE_MAX) return {};
    if (std::string cause = of_end(to, transfer); !cause.empty()) return cause;
    if (std::string cause = transfer.fill ? "" : of_end(from, transfer); !cause.empty()) return cause;
    const End& host = to.is_misplaced() ? to : from;
    const End& other = to.is_misplaced() ? from : to;
    if (!host.is_misplaced()) return {};
    const std::string_view written = failed_.written.text(to.is_misplaced() ? places.to : places.from);
    if (!host.name.empty() && written.ends_with("&" + host.name))
      return fmt::format("&{0} is the address of the pointer, which lies in host memory. Pass {0} itself.", host.name);
    if (transfer.fill) return fmt::format("{} is host memory, which memset fills.", to.text());
    if (!other.is_on_device()) return fmt::format("{} is host memory: it does not come from cudaMalloc.", host.text());
    const char* right = to.is_misplaced() ? "cudaMemcpyDeviceToHost" : "cudaMemcpyHostToDevice";
    return fmt::format("{} is host memory, and {} is on the GPU, so the direction is wrong. {} {}.", host.text(),
                       other.name.empty() ? "the other" : other.name,
                       is_within ? "Use" : "The target comes first: swap the two, or use", right);
  }

  [[nodiscard]] std::string of_end(const End& end, const Transfer& transfer) const {
    if (end.rows.address < kNullBytes)
      return fmt::format("{} is a null pointer. Its allocation is missing, or has failed.", end.text());
    if (end.array == nullptr) {
      const HostArray* freed = arrays_.find_freed(end.rows.address);
      if (freed == nullptr || is_host_memory(end.rows.address)) return {};
      return fmt::format("{} was freed{}.", end.text(), on_line(freed->freed_at));
    }
    const std::uint64_t span = end.rows.span(transfer.extent);
    const std::uint64_t offset = end.rows.address - end.array->base;
    if (span <= end.array->bytes - offset) return {};
    const std::uint64_t factor = span / end.array->bytes;
    const bool lacks_size = offset == 0 && span % end.array->bytes == 0 && (factor == 4 || factor == 8);
    return fmt::format("{} was given {}{}, but this needs {}{}.{}", end.text(), counted(end.array->bytes, "byte"),
                       on_line(end.array->made_at), grouped(span),
                       offset == 0 ? "" : fmt::format(" from byte {} on", grouped(offset)),
                       lacks_size ? " Both sizes count bytes: one of them lacks its sizeof, or has it twice." : "");
  }

  [[nodiscard]] std::string of_free(std::uint64_t address) const {
    const std::string written = failed_.written.array(0);
    const std::string name = written.empty() ? "The pointer" : written;
    if (const HostArray* array = arrays_.find(address)) {
      if (array->base != address) {
        return fmt::format("The pointer is {} past the start of {}, which was allocated{}. Free the start.",
                           counted(address - array->base, "byte"), array->name(), on_line(array->made_at));
      }
      return fmt::format("{} was allocated{}, and is freed with {}.", name, on_line(array->made_at),
                         array->home == ArrayHome::Registered ? "cudaHostUnregister and free"
                         : array->is_on_host()                ? "cudaFreeHost"
                                                              : "cudaFree");
    }
    if (const HostArray* freed = arrays_.find_freed(address))
      return fmt::format("{} was already freed{}.", name, on_line(freed->freed_at));
    if (is_host_memory(address))
      return fmt::format("{} is ordinary host memory. What comes from malloc is freed with free.", name);
    return fmt::format("{} does not come from an allocation. It may never have been set.", name);
  }

  [[nodiscard]] std::string of_allocation() const {
    const std::uint64_t bytes = failed_.subject.wanted_bytes.value_or(0);
    if (bytes == 0) return {};
    if (static_cast<std::int64_t>(bytes) < 0) {
      return fmt::format("The size is {}, as when an int overflows. Work it out in size_t.",
                         static_cast<std::int64_t>(bytes));
    }
    return fmt::format("There is no room for {}, so the pointer must not be used.", bytes_text(bytes));
  }

  [[nodiscard]] std::string of_error() const {
    const std::optional<Transfer>& transfer = failed_.subject.transfer;
    switch (failed_.error) {
      case cudaErrorInvalidSymbol:
        return "It wants a __device__ or __constant__ variable itself: not its address, its name in quotes, or a "
               "pointer "
               "from cudaMalloc.";
      case cudaErrorInvalidPitchValue:
        return "A row is wider than the pitch. Both count bytes, and each pitch follows its own pointer.";
      case cudaErrorInvalidDevice:
        return "There is no GPU with that number. They count from 0.";
      case cudaErrorInvalidResourceHandle:
        return failed_.call.function == "cudaEventElapsedTime"
                   ? "Both events must have been created with timing, and recorded."
                   : "The stream or event has been destroyed, or was never created.";
      case cudaErrorInvalidValue:
        if (!transfer || transfer->variable.empty()) return {};
        return fmt::format("{} has no room for {} there.", transfer->variable, counted(transfer->bytes(), "byte"));
      default:
        return {};
    }
  }

  const FailedCall& failed_;
  const HostArrays& arrays_;
  const HostSource& source_;
};

}  // namespace

bool is_an_answer(std::string_view function, cudaError_t error) {
  constexpr std::array kQuestions{"cudaGetDevice",
                                  "cudaDeviceGet",
                                  "cudaDeviceCan",
                                  "cudaPointerGet",
                                  "cudaOccupancy",
                                  "cudaGetDriver",
                                  "cudaHostGetFlags",
                                  "cudaMemRangeGet",
                                  "cudaFuncGet",
                                  "cudaStreamIs",
                                  "cudaGetLastError",
                                  "cudaPeekAtLastError",
                                  "cuDeviceGet",
                                  "cudaStreamGetCaptureInfo",
                                  "cublasLtMatmulAlgoGetHeuristic"};
  constexpr std::array kAnswers{cudaErrorNotSupported,           cudaErrorUnsupportedLimit,
                                cudaErrorPeerAccessUnsupported,  cudaErrorPeerAccessAlreadyEnabled,
                                cudaErrorGraphExecUpdateFailure, cudaErrorCudartUnloading};
  return std::ranges::count(kAnswers, error) > 0 ||
         std::ranges::any_of(kQuestions, [&](const char* start) { return function.starts_with(start); });
}

bool is_kernel_fault(cudaError_t error) {
  return error == cudaErrorIllegalAddress || error == cudaErrorAssert || error == cudaErrorLaunchTimeout ||
         error == cudaErrorDevicesUnavailable ||
         (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
}

TransferArguments arguments_of_transfer(std::string_view function) {
  if (function.ends_with("Async")) function.remove_suffix(std::string_view("Async").size());
  if (function == "cudaMemcpy" || function.ends_with("Symbol")) return {.to = 0, .from = 1, .size = 2};
  if (function == "cudaMemset") return {.to = 0, .size = 2};
  if (function == "cudaMemset2D") return {.to = 0};
  return function == "cudaMemcpy2D" ? TransferArguments{.to = 0, .from = 2} : TransferArguments{};
}

std::string failure_text(const FailedCall& failed, const HostArrays& arrays, const HostSource& source) {
  const std::string cause = FailureCause(failed, arrays, source).text();
  return fmt::format("{} fails with \"{}\".{}{}",
                     failed.call.function == kBracketLaunch ? "The launch" : failed.call.function, failed.words,
                     cause.empty() ? "" : " ", cause);
}

}  // namespace wg::engine
