// The functions of the CUDA runtime that a kernel can call.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace wg::engine::cpu {

enum class RuntimeFunction {
  GetParameterBuffer,
  Launch,
  Copy,
  Fill,
  /// A kernel's work is done in the order of its calls, which all its streams and events allow. So those are only
  /// made, and nothing else need be done about them.
  MakeHandle,
  Order,
  GetLastError,
  PeekAtLastError,
  GetErrorName,
  GetErrorString,
  GetDevice,
  GetDeviceCount,
  Allocate,
  Free,
};

[[nodiscard]] constexpr bool gives_through_pointer(RuntimeFunction function) {
  using enum RuntimeFunction;
  return function == MakeHandle || function == GetDevice || function == GetDeviceCount || function == Allocate;
}

/// What nvcc puts in place of "cuda" in their names.
inline constexpr std::string_view kRuntimePrefix = "__cudaCDP2";

/// `name` is what follows the prefix.
[[nodiscard]] inline std::optional<RuntimeFunction> runtime_function(std::string_view name) {
  using enum RuntimeFunction;
  using Entry = std::pair<std::string_view, RuntimeFunction>;
  constexpr std::array kEntries{Entry{"GetParameterBufferV2", GetParameterBuffer},
                                Entry{"LaunchDeviceV2", Launch},
                                Entry{"MemcpyAsync", Copy},
                                Entry{"MemsetAsync", Fill},
                                Entry{"StreamCreateWithFlags", MakeHandle},
                                Entry{"EventCreateWithFlags", MakeHandle},
                                Entry{"StreamDestroy", Order},
                                Entry{"StreamWaitEvent", Order},
                                Entry{"EventRecord", Order},
                                Entry{"EventRecordWithFlags", Order},
                                Entry{"EventDestroy", Order},
                                Entry{"GetLastError", GetLastError},
                                Entry{"PeekAtLastError", PeekAtLastError},
                                Entry{"GetErrorName", GetErrorName},
                                Entry{"GetErrorString", GetErrorString},
                                Entry{"GetDevice", GetDevice},
                                Entry{"GetDeviceCount", GetDeviceCount},
                                Entry{"Malloc", Allocate},
                                Entry{"Free", Free}};
  const auto found = std::ranges::find(kEntries, name.substr(0, name.find("_ptsz")), &Entry::first);
  return found == kEntries.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace wg::engine::cpu
