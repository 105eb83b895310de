// Decodes a kernel's PTX into a Program.
#pragma once

#include <set>
#include <string>

#include "cuda_backend/cpu/decode/program.h"
#include "cuda_backend/cpu/decode/symbols.h"

namespace wg::engine::cpu {

/// Something that the CPU engine lacks, and where the kernel needs it.
struct Refusal {
  ptx::SourcePosition position;
  std::string what;

  auto operator<=>(const Refusal&) const = default;
};

struct Decoded {
  /// Must not be run if anything was refused.
  Program program;
  std::set<Refusal> refusals;
};

[[nodiscard]] Decoded decode(const ptx::KernelCode& code, const Symbols& symbols);

}  // namespace wg::engine::cpu
