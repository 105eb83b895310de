// Stand-ins for all the runtime's other functions, which only tell of a failure. They are weak symbols, so the hook's
// own take their place.
#define CUDA_ENABLE_DEPRECATED
#include <cuda_runtime_api.h>

#include "cuda_backend/hook/hook.h"

namespace {

template <class Signature>
struct Checked;

template <class... Arguments>
struct Checked<cudaError_t(Arguments...)> {
  /// Without default arguments, which may not be declared twice.
  using Function = cudaError_t(Arguments...);

  template <const char* kName>
  static cudaError_t call(Arguments... arguments) {
    static const auto real = reinterpret_cast<cudaError_t (*)(Arguments...)>(dlsym(RTLD_NEXT, kName));
    return wg::engine::hook::api_call(kName, [&] { return real(arguments...); });
  }
};

}  // namespace

// An indirect function lets a template define a symbol whose parameters are not spelled out.
// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses, modernize-avoid-c-arrays)
#define WG_CHECKED(name)                                                                            \
  constexpr char k_##name[] = #name;                                                                \
  extern "C" decltype(&name) wg_choose_##name() { return Checked<decltype(name)>::call<k_##name>; } \
  extern "C" [[gnu::ifunc("wg_choose_" #name)]] Checked<decltype(name)>::Function name;             \
  asm(".weak " #name);

#include "runtime_functions.inc"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses, modernize-avoid-c-arrays)
