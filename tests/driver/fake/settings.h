// What a test tells the fake driver, through the environment, and what the driver tells it back.
#pragma once

namespace wg::test::fake {

/// The file to which the driver appends these lines:
///   call FUNCTION
///   run KERNEL PASS BLOCKSxTHREADS RESIDENT_BLOCKS LAUNCH_ATTRIBUTES SUM_OF_LOADED_INTS
///   violation FUNCTION: TEXT
///   left WHAT NUMBER   (as the process exits)
/// A pass is plain, tally, count, trace, cells, twin or schedule.
inline constexpr const char* kLogVariable = "FAKE_CUDA_LOG";
/// "FUNCTION N": its Nth call runs out of memory.
inline constexpr const char* kFailVariable = "FAKE_CUDA_FAIL";
/// Runs whose "KERNEL PASS BLOCKSxTHREADS" has this text spoil the context, once they have made their stores.
inline constexpr const char* kFaultVariable = "FAKE_CUDA_FAULT";
/// Such runs go on for ever instead. One with probes leaves when it is told to, from a loop on kEndlessLine.
inline constexpr const char* kHangVariable = "FAKE_CUDA_HANG";
inline constexpr const char* kMemoryVariable = "FAKE_CUDA_MEMORY_MIB";
inline constexpr const char* kVersionVariable = "FAKE_CUDA_VERSION";
/// If it is set, the GPU is in exclusive mode.
inline constexpr const char* kExclusiveVariable = "FAKE_CUDA_EXCLUSIVE";

/// No kernel starts there, so a finding that has it has it from the probes.
inline constexpr unsigned kEndlessLine = 2;

/// They are numbered 0, 2, 4 and 6, and take the blocks in turn.
inline constexpr int kSmCount = 4;
inline constexpr unsigned kBlockNs = 810;
/// From the start of an SM's block to that of its next.
inline constexpr unsigned kWaveNs = 1000;

/// The GPU's clock moves only by the runs that it makes.
inline constexpr unsigned kPlainRunNs = 250'000;
inline constexpr unsigned kProbedRunNs = 8'000'000;

}  // namespace wg::test::fake
