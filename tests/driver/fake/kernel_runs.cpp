#include "tests/driver/fake/kernel_runs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>

#include "cuda_backend/probes/control.h"
#include "cuda_backend/probes/edges.h"
#include "tests/driver/fake/operations.h"
#include "tests/driver/fake/scripts.h"
#include "tests/driver/fake/settings.h"

namespace wg::test::fake {
namespace {

using Role = Function::Role;

/// An SM's clock has one cycle a nanosecond, and the GPU's timer is coarser.
constexpr std::uint64_t kTickNs = 32;

probes::MarkedValues on_host(const Memory& memory, probes::MarkedValues values, std::uint64_t bytes) {
  const std::uint64_t marks = (values.skew + bytes - 1) / probes::kBytesPerMark + 1;
  return {&memory.at(values.values, bytes - 1) - (bytes - 1), &memory.at(values.marks, marks - 1) - (marks - 1),
          values.skew};
}

void compare(const Memory& memory, const probes::Comparison& job, std::uint64_t blocks) {
  const probes::ElementLayout& layout = job.layout;
  const probes::MarkedValues expected = on_host(memory, job.expected, layout.count * layout.bytes);
  const probes::MarkedValues actual = on_host(memory, job.actual, layout.count * layout.bytes);
  for (std::uint64_t index = 0; index < std::min(layout.count, blocks * layout.per_part); ++index)
    memory.at(job.parts, index / layout.per_part)
        .add(layout, index, expected.at(index, layout.bytes), actual.at(index, layout.bytes));
}

void find_edges(const Memory& memory, probes::EdgeSearch job) {
  job.marks = &memory.at(job.marks, job.end - 1) - (job.end - 1);
  // A GPU's threads find them in any order.
  for (std::uint64_t word = job.end + 1; word-- > job.first;) {
    for (std::uint32_t bits = job.edges_in(word); bits != 0; bits &= bits - 1) {
      if (const std::uint64_t place = memory.at(job.edges)++; place < job.room)
        memory.at(job.edges, 1 + place) = word * probes::kBytesPerMark + std::countr_zero(bits);
    }
  }
}

void read_cells(const Memory& memory, const probes::CellReading& reading, const KernelCall& call) {
  for (std::uint32_t row = 0; row < call.grid.y; ++row) {
    const probes::CellJob job = fake::on_host(memory, memory.at(reading.jobs, row));
    for (std::uint32_t cell = 0; cell < std::min(job.count, call.grid.x * call.block.x); ++cell)
      probes::read_cell(job, cell, reading.is_after);
  }
}

/// Returns false if the function is none of the instrumenter's own.
bool run_helper(Gpu& gpu, const Function& function, const KernelCall& call) {
  if (function.name == probes::kHoldSymbol) {
    gpu.clock_ns += argument<std::uint64_t>(call, 0);
  } else if (function.name == probes::kPaceSymbol) {
    gpu.memory.at(argument<probes::ClockPace*>(call, 0)) = {500 * kTickNs, 500 * kTickNs, kTickNs};
  } else if (function.name == probes::kCompareSymbol) {
    compare(gpu.memory, argument<probes::Comparison>(call, 0), call.grid.x);
  } else if (function.name == probes::kEdgesSymbol) {
    find_edges(gpu.memory, argument<probes::EdgeSearch>(call, 0));
  } else if (function.name == probes::kReadCellsSymbol) {
    read_cells(gpu.memory, argument<probes::CellReading>(call, 0), call);
  }
  for (std::size_t i = 0; i < function.located.size(); ++i)
    gpu.memory.at(argument<std::uint64_t*>(call, 0), i) =
        gpu.modules[function.module].variables.at(function.located[i]).address;
  return function.name.starts_with("warpglass_");
}

probes::Control control_of(Gpu& gpu, const Function& clone) {
  const Variable& control = gpu.modules[clone.module].variables.at(probes::kControlSymbol);
  require(control.bytes == sizeof(probes::Control), "a control block that has another size on the device");
  return gpu.memory.at(std::bit_cast<probes::Control*>(control.address));
}

void time_blocks(const Memory& memory, const probes::Control& control, Role role, const KernelCall& call) {
  // The timer has more bits than a block's end keeps.
  constexpr std::uint64_t kEpochNs = std::uint64_t{1} << 60;
  constexpr std::uint64_t kEndMask = (std::uint64_t{1} << probes::BlockTimes::kEndBits) - 1;
  const bool is_flat = role == Role::FlatScheduled;
  require(!is_flat || (call.grid.volume() == call.grid.x && call.block.volume() == call.block.x),
          "a flat clone in a launch that is not flat");
  for (std::uint64_t block = 0; block < call.grid.volume(); ++block) {
    if (!is_flat && (block / call.grid.x >= control.timed_rows || block >= control.timed_blocks)) return;
    const std::uint64_t start = kEpochNs + block / kSmCount * kWaveNs;
    const std::uint64_t end = start + kBlockNs;
    memory.at(control.times, block) = {start - start % kTickNs, static_cast<std::uint32_t>(start), sm_of(block),
                                       (end - end % kTickNs) & kEndMask, end & 0xffff};
  }
}

/// Returns the sum of the ints that the threads have loaded.
std::int64_t run_threads(Gpu& gpu, const Function& function, const KernelCall& call, const Script& script,
                         ProbeModel* probes) {
  const Module& module = gpu.modules[function.module];
  std::int64_t loaded_sum = 0;
  for (std::uint64_t block = 0; block < call.grid.volume(); ++block) {
    if (probes != nullptr && !probes->start_block(block, call.block.volume())) continue;
    std::vector<std::vector<LaneStep>> lanes;
    for (std::uint32_t index = 0; index < call.block.volume(); ++index) {
      Thread thread{gpu.memory, module, call, probes, block, index};
      script.run(thread);
      loaded_sum += thread.loaded_sum;
      if (probes != nullptr && module.is_twin) probes->end_thread_unseen(index);
      if (probes == nullptr || module.is_twin) continue;
      lanes.push_back(std::move(thread.steps));
      if (lanes.size() < kWarpSize && index + 1 < call.block.volume()) continue;
      probes->end_warp(index / kWarpSize, lanes);
      lanes.clear();
    }
  }
  return loaded_sum;
}

bool is_chosen(const char* variable, const std::string& label) {
  return !setting(variable).empty() && label.find(setting(variable)) != std::string::npos;
}

/// Returns what tells whether the run has ended.
std::function<bool()> run_kernel(Gpu& gpu, const KernelCall& call) {
  const auto has_ended = [] { return true; };
  const Function& function = gpu.functions[call.function];
  if (run_helper(gpu, function, call)) return has_ended;

  const auto script = std::make_shared<const Script>(script_of(function.name));
  std::optional<ProbeModel> probes;
  std::string pass = "plain";
  if (function.role == Role::Probed) {
    probes.emplace(gpu.memory, control_of(gpu, function), std::span<const std::uint32_t>());
    constexpr std::array kNames{"count", "trace", "cells"};
    pass = gpu.modules[function.module].is_twin ? "twin" : kNames.at(static_cast<std::size_t>(probes->pass()));
  } else if (function.role == Role::Tallied) {
    probes.emplace(gpu.memory, control_of(gpu, function), script->tally_rows);
    pass = "tally";
  } else if (function.role != Role::Plain) {
    time_blocks(gpu.memory, control_of(gpu, function), function.role, call);
    pass = "schedule";
  }
  const std::int64_t loaded_sum = run_threads(gpu, function, call, *script, probes ? &*probes : nullptr);
  gpu.clock_ns += probes ? kProbedRunNs : kPlainRunNs;

  const std::string label =
      function.name + " " + pass + " " + std::to_string(call.grid.volume()) + "x" + std::to_string(call.block.volume());
  log_line("run " + label + " " + std::to_string(resident_blocks(function, call.block.volume(), call.shared_bytes)) +
           " " + std::to_string(call.attributes.size()) + " " + std::to_string(loaded_sum));
  answer_unless(!is_chosen(kFaultVariable, label), CUDA_ERROR_ILLEGAL_ADDRESS);
  if (!is_chosen(kHangVariable, label)) return has_ended;
  return [script, probes] { return probes && probes->leaves_loop(kEndlessLine); };
}

}  // namespace

std::function<bool()> kernel_step(Gpu& gpu, const KernelCall& call) {
  return [&gpu, call, has_ended = std::function<bool()>()]() mutable {
    if (!has_ended) has_ended = run_kernel(gpu, call);
    return has_ended();
  };
}

}  // namespace wg::test::fake
