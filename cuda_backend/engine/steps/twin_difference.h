// Finds where a twin leaves other values in global memory than its kernel does.
#pragma once

#include <span>
#include <string>

#include "cuda_backend/engine/cells/launch_cells.h"

namespace wg::engine {

/// What is known of the kernel's own run.
struct KernelResults {
  const KernelPlan* plan = nullptr;
  Dim3 block;
  std::span<const Array> arrays;
  std::span<const SentWindow> windows;
  std::span<const BlockTrace> traces;
};

/// Whether it is an atomic whose result a thread may use, so that the order of threads can show anywhere.
[[nodiscard]] bool hears_of_order(const Site& site);

/// Sentences that name one such element and both its values. Empty if there is none among the elements that `kernel`
/// knows of, or if the order of atomics could be the cause. `sites` and `traces` are the twin's.
[[nodiscard]] std::string twin_difference(const KernelResults& kernel, std::span<const Site> sites,
                                          std::span<const BlockTrace> traces);

}  // namespace wg::engine
