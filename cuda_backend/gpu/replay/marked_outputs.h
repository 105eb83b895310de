// What the program's own launch and the latest trial have written, kept and compared on the GPU.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "cuda_backend/engine/verdicts/verdict.h"
#include "cuda_backend/gpu/passes/access_guard.h"

namespace wg::engine::gpu {

class MarkedOutputs final : public Outputs {
 public:
  /// The arguments must outlive this, and `memory` must not change. So far the program's own launch has written
  /// nothing. `use` is what the marks stand for.
  MarkedOutputs(KernelRunner& runner, const MemoryMap& memory, probes::MarkUse use);

  /// Clears the marks, and returns them as Control::marks for the next replay.
  [[nodiscard]] unsigned char* fresh_marks() const;
  /// These take the replay that has just ended, and has written to `written`, for the one or the other.
  void keep_as_own(std::span<const Allocation> written);
  void take_as_trial(std::vector<Allocation> written) { trial_written_ = std::move(written); }

  [[nodiscard]] std::vector<Allocation> written() const override;
  void visit(const Allocation& array, const probes::ElementLayout& layout, std::uint64_t first, std::uint64_t end,
             const Visit& visit) const override;
  [[nodiscard]] std::vector<probes::DifferenceSums> sums(const Allocation& array,
                                                         const probes::ElementLayout& layout) const override;

 private:
  /// From `offset` of the array on, with its values at `values`.
  [[nodiscard]] probes::MarkedValues marked(const Allocation& array, std::uint64_t values, const DeviceBuffer& marks,
                                            std::uint64_t offset = 0) const;

  KernelRunner* runner_;
  const MemoryMap* memory_;
  MarkLayout layout_;
  DeviceBuffer own_marks_;
  DeviceBuffer trial_marks_;
  bool keeps_values_;
  /// By the base of each array that the program's own launch wrote to.
  std::map<std::uint64_t, std::optional<DeviceBuffer>> own_values_;
  std::vector<Allocation> trial_written_;
};

}  // namespace wg::engine::gpu
