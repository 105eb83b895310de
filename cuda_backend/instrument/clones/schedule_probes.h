// The PTX that a scheduled clone has at its entry and its exits.
#pragma once

#include <string>

#include "cuda_backend/instrument/clones/probe_library.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

class ScheduleProbes {
 public:
  /// `library` must outlive this. `spare_registers` is how many more the clone may have than the kernel has.
  ScheduleProbes(const ProbeLibrary& library, const ptx::KernelCode& code, bool is_flat, std::uint32_t spare_registers);

  [[nodiscard]] std::string at_entry() const;
  [[nodiscard]] std::string before_exit(const ptx::Instruction& exit) const;

 private:
  const ProbeLibrary* library_;
  /// Whether the start waits in registers until the exit. At the entry, storing it holds up the whole block.
  bool defers_start_;
  Renames names_;
};

}  // namespace wg::instrument
