#include "cuda_backend/cpu/kernel_failures.h"

#include <fmt/format.h>
#include "core/analysis/opcodes/opcode.h"

namespace wg::engine::cpu {
namespace {

std::string deed_of(const BlockFailure& failure) {
  using enum BlockFailure::Cause;
  switch (failure.cause) {
    case StackOverflow:
      return "overflows its stack";
    case BadJump:
    case ForeignCall:
      return "calls or jumps to something that is no code";
    case BadFree:
      return "frees memory that it did not get from malloc";
    case BadParameter:
      return "reads or writes outside an argument";
    case BadTexture:
      return "uses a texture or surface object that does not exist, or whose memory has been freed";
    case OutsideSurface:
      return "reads or writes outside a surface, with cudaBoundaryModeTrap";
    case MisalignedSurface:
      return "reads or writes a surface at an x that is no multiple of the value's size; x counts bytes";
    case MisplacedBarrier:
      return "uses an mbarrier that is not 8 aligned bytes in the right block's shared memory";
    case NoBarrier:
      return "uses an mbarrier that is not initialised";
    case NoRemoteBarrier:
      return "uses an mbarrier that another block of its cluster has not initialised. Put cluster.sync() after "
             "mbarrier.init";
    case BadTensorMap:
    case InterleavedTensor:
      return "starts a tensor copy with something that is no tensor map for it. A map must have the copy's number of "
             "axes, and be a __grid_constant__ argument or lie in constant or global memory";
    case NoSuchBlock:
      return "reaches the shared memory of a block that its cluster does not have";
    case EndedBlock:
      return "reaches the shared memory of a block that has exited. End the kernel with cluster.sync(), so that each "
             "block stays until the others are done with it";
    case EndlessWait:
      return "waits for ever " + failure.detail;
    case Deadlock:
      break;
  }
  return "waits at a barrier that the others never reach, since they wait at another";
}

}  // namespace

LaunchResult result_of(const SiteFault& fault, std::span<const Site> sites) {
  if (fault.problem == Problem::Trap)
    return is_failed_assert(sites[fault.site]) ? LaunchResult::Assert : LaunchResult::LaunchFailure;
  return fault.problem == Problem::Misaligned ? LaunchResult::MisalignedAddress : LaunchResult::IllegalAddress;
}

LaunchResult result_of(const BlockFailure& failure) {
  using enum BlockFailure::Cause;
  if (failure.cause == MisalignedSurface) return LaunchResult::MisalignedAddress;
  return failure.cause >= MisplacedBarrier ? LaunchResult::LaunchFailure : LaunchResult::IllegalAddress;
}

Finding finding_of(const BlockFailure& failure, const LaunchState& launch, const Kernel& kernel) {
  using enum BlockFailure::Cause;
  const ptx::SourcePosition position = launch.program->positions[failure.pc];
  if (failure.cause == ForeignCall) {
    throw Unsupported(
        fmt::format("On line {}, {} calls a function of another file or type through a pointer. The CPU engine cannot "
                    "run that; the GPU engine can.",
                    position.line, kernel.name));
  }
  if (failure.cause == InterleavedTensor) {
    throw Unsupported(
        fmt::format("On line {}, {} copies a tensor whose map is interleaved. The CPU engine cannot run that.",
                    position.line, kernel.name));
  }
  Finding finding = error_finding(
      failure.is_stuck() ? FindingKind::BarrierDivergence : FindingKind::Fault, position.file, position.line,
      fmt::format("Thread {} of block {} {}.", position_text(launch.shape.block, failure.thread),
                  position_text(launch.shape.grid, failure.block), deed_of(failure)));
  finding.moments = failure.moments;
  return finding;
}

Problem refined_problem(const SiteFault& fault, const DeviceMemory& memory) {
  if (fault.problem != Problem::OutOfBounds || fault.space != Space::Global || fault.origin) return fault.problem;
  if (memory.map().was_freed(fault.address)) return Problem::Freed;
  return !memory.is_in_mapped_page(fault.address) && is_host_memory(fault.address) ? Problem::HostMemory
                                                                                   : fault.problem;
}

}  // namespace wg::engine::cpu
