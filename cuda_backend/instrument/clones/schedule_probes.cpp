#include "cuda_backend/instrument/clones/schedule_probes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/trace/site_traits.h"
#include "cuda_backend/instrument/clones/ptx_text.h"

namespace wg::instrument {
namespace {

/// Three for the start by the timer and by the SM's clock, and one for the block's x.
constexpr std::uint32_t kHeldRegisters = 4;

bool exits_in_a_function(const ptx::KernelCode& code) {
  return std::ranges::any_of(std::span(code.instances).subspan(1), [&](const ptx::Instance& instance) {
    return std::ranges::any_of(instance.steps, [&](const auto& entry) {
      return entry.second.site && traits_of(code.sites[*entry.second.site]).ends_thread;
    });
  });
}

}  // namespace

ScheduleProbes::ScheduleProbes(const ProbeLibrary& library, const ptx::KernelCode& code, bool is_flat,
                               std::uint32_t spare_registers)
    : library_(&library),
      defers_start_(spare_registers >= kHeldRegisters && !exits_in_a_function(code)),
      names_{{"%wg_flat", is_flat ? "1" : "0"}, {"%wg_block", defers_start_ ? "%wg_block" : "%ctaid.x"}} {}

std::string ScheduleProbes::at_entry() const {
  return ".reg .b64 %wg_started; mov.u64 %wg_started, %globaltimer;\n"
         ".reg .b32 %wg_started_cycles; mov.u32 %wg_started_cycles, %clock;\n" +
         (defers_start_ ? ".reg .b32 %wg_block; mov.b32 %wg_block, %ctaid.x;\n"
                        : fmt::format("{{\n.reg .b32 %wg_guard; mov.b32 %wg_guard, 1;\n{}}}\n",
                                      library_->inlined("block_start", names_)));
}

std::string ScheduleProbes::before_exit(const ptx::Instruction& exit) const {
  return fmt::format("{{\n.reg .b32 %wg_guard;\n{}{}{}}}\n", guard_value(exit),
                     library_->inlined("threads_end", names_),
                     defers_start_ ? library_->inlined("block_start", names_) : "");
}

}  // namespace wg::instrument
