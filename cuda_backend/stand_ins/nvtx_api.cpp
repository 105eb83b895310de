// Takes the program's NVTX ranges. Those in a domain of their own, as Thrust's are, are left out.
#define NVTX_NO_IMPL
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

#include <array>
#include <cstdlib>
#include <string>
#include <string_view>

#include "cuda_backend/stand_ins/host_code.h"

namespace wg::engine {
namespace {

/// The ranges that a thread has pushed. It has no destructor, since static destructors may pop them.
struct RangeStack {
  std::array<std::uint32_t, 64> begins{};
  std::size_t depth = 0;
};

thread_local RangeStack pushed_ranges;

const char* text_in(const nvtxEventAttributes_t* attributes) {
  return attributes != nullptr && attributes->messageType == NVTX_MESSAGE_TYPE_ASCII ? attributes->message.ascii
                                                                                     : nullptr;
}

nvtxRangeId_t start_range(const char* text) {
  constexpr std::size_t kMaxTextBytes = 200;
  HostWatch* watch = watch_of_process();
  const std::string_view name = text != nullptr ? text : "range";
  return watch != nullptr ? watch->begin_range(std::string(name.substr(0, kMaxTextBytes))) : 0;
}

void end_range(nvtxRangeId_t range) {
  if (HostWatch* watch = watch_of_process(); watch != nullptr && range != 0)
    watch->end_range(static_cast<std::uint32_t>(range));
}

int push_range(const char* text) {
  auto& [begins, depth] = pushed_ranges;
  if (depth < begins.size()) begins[depth] = static_cast<std::uint32_t>(start_range(text));
  return static_cast<int>(depth++);
}

int pop_range() {
  auto& [begins, depth] = pushed_ranges;
  if (depth == 0) return -1;
  if (--depth < begins.size()) end_range(begins[depth]);
  return static_cast<int>(depth);
}

class NvtxTable {
 public:
  NvtxTable(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    callbacks.GetModuleFunctionTable(module, &table_, &size_);
  }

  template <class Function>
  void set(unsigned index, Function* function) const {
    if (table_ != nullptr && index < size_ && table_[index] != nullptr)
      *table_[index] = reinterpret_cast<NvtxFunctionPointer>(function);
  }

 private:
  NvtxFunctionTable table_ = nullptr;
  unsigned size_ = 0;
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name.
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of) {
  using Attributes = const nvtxEventAttributes_t*;
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(table_of(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;
  const NvtxTable core(*callbacks, NVTX_CB_MODULE_CORE);
  core.set(NVTX_CBID_CORE_RangePushA, push_range);
  core.set(NVTX_CBID_CORE_RangePushEx, +[](Attributes attributes) { return push_range(text_in(attributes)); });
  core.set(NVTX_CBID_CORE_RangePushW, +[](const wchar_t*) { return push_range(nullptr); });
  core.set(NVTX_CBID_CORE_RangePop, pop_range);
  core.set(NVTX_CBID_CORE_RangeStartA, start_range);
  core.set(NVTX_CBID_CORE_RangeStartEx, +[](Attributes attributes) { return start_range(text_in(attributes)); });
  core.set(NVTX_CBID_CORE_RangeEnd, end_range);

  const NvtxTable domains(*callbacks, NVTX_CB_MODULE_CORE2);
  // Any handle will do that is not null, which stands for no domain.
  domains.set(NVTX_CBID_CORE2_DomainCreateA, +[](const char* name) { return static_cast<const void*>(name); });
  domains.set(
      NVTX_CBID_CORE2_DomainRangePushEx, +[](nvtxDomainHandle_t domain, Attributes attributes) {
        return domain == nullptr ? push_range(text_in(attributes)) : 0;
      });
  domains.set(
      NVTX_CBID_CORE2_DomainRangePop, +[](nvtxDomainHandle_t domain) { return domain == nullptr ? pop_range() : 0; });
  domains.set(
      NVTX_CBID_CORE2_DomainRangeStartEx, +[](nvtxDomainHandle_t domain, Attributes attributes) {
        return domain == nullptr ? start_range(text_in(attributes)) : nvtxRangeId_t{0};
      });
  domains.set(NVTX_CBID_CORE2_DomainRangeEnd, +[](nvtxDomainHandle_t, nvtxRangeId_t range) { end_range(range); });
  return 1;
}

void offer_to_nvtx() {
  if (Dl_info library{}; dladdr(reinterpret_cast<void*>(&pop_range), &library) != 0)
    setenv("NVTX_INJECTION64_PATH", library.dli_fname, 0);
}

}  // namespace wg::engine
