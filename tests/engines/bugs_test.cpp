// Each faulty kernel gets its finding, and its correct twin gets none.
#include <set>
#include <sstream>

#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using testing::ContainsRegex;
using testing::IsEmpty;

struct KnownBug {
  const char* name;
  const char* kind;
  /// A regular expression.
  const char* words;
  std::size_t moments = 1;
  Severity severity = Severity::Error;
  /// The kind of another finding, which is this one's symptom.
  std::string_view symptom = {};
};

constexpr const char* kBounds = "out_of_bounds";
constexpr const char* kUnset = "uninitialized_read";
constexpr const char* kLaunch = "invalid_launch";
constexpr const char* kUnwritten = "unwritten_output";
constexpr const char* kCall = "api_error";
constexpr const char* kHostAccess = "host_access";
constexpr const char* kOrder = "stream_race";
constexpr Severity kWarning = Severity::Warning;

const std::vector<KnownBug> kMemoryBugs{
    {"into_padding", kBounds, R"(Thread 4 of block 3 writes out\[100\], but out has 100 elements)"},
    {"through_a_member", kBounds, R"(writes m\.\w+\[100\], but m\.\w+ has 100 elements)"},
    {"into_next_allocation", kBounds, R"(Thread 255 of block 3 reads in\[1024\], but in has 1024)"},
    {"before_the_start", kBounds, R"(Thread 0 of block 0 reads in\[-1\])"},
    {"last_of_many_blocks", kBounds, R"(Thread 63 of block 999 writes out\[63999\])"},
    {"variable_overrun", kBounds, R"(writes counts\[128\], but counts has 128)"},
    {"into_next_shared", kBounds, R"(reads left\[32\], but left has 32)"},
    {"dynamic_too_small", kBounds, R"(writes staged\[[0-9]+\], but staged has 16)"},
    {"dynamic_without_size", kBounds, "the third argument in <<<>>>"},
    {"local_overrun", kBounds, R"(writes window\[8\], but window has 8)"},
    {"constant_overrun", kBounds, R"(reads weights\[4\], but weights has 4)"},
    {"null_pointer", kBounds, "null pointer"},
    {"freed_pointer", kBounds, "has been freed on line [0-9]+"},
    {"host_pointer", kBounds, "the host's own memory"},
    {"misaligned_vector", "misaligned", R"(16 bytes at in\[1\].* 4 past a multiple of 16)"},
    {"misaligned_shared", "misaligned", R"(8 bytes at bytes\[5\].* 5 past a multiple of 8)"},
    {"failed_assert", "assert", "Thread 31 of block 3 fails an assert"},
    {"sum_never_cleared", kUnset, R"(reads sums\[[0-9]+\], which nothing has written)", 1, kWarning},
    {"total_never_cleared", kUnset, R"(updates total\[0\], which nothing has written)", 1, kWarning},
    {"copy_too_short", kUnset, R"(reads in\[(1[6-9]|[23][0-9])\], which nothing)", 1, kWarning},
    {"shared_partly_filled", kUnset, R"(Thread 31 of block 0 reads part\[63\], which nothing)", 1, kWarning},
    {"bins_never_cleared", kUnset, R"(updates bins\[[0-7]\], which nothing)", 1, kWarning},
    {"grid_rounded_down", kUnwritten, "of out. The last 232 of its 1000 elements", 1, kWarning},
    {"rows_rounded_down", kUnwritten, "of image. The last 2 of its 50 rows", 1, kWarning},
    {"no_block_index", kUnwritten, "The 4 blocks write the same elements of out.*lacks blockIdx.x", 1, kWarning},
    {"block_index_added", kUnwritten, R"(first 67 of its 256.*blockIdx.x \* blockDim.x \+ threadIdx.x)", 1, kWarning},
    {"axes_swapped", kUnwritten, "swap", 1, kWarning},
    {"local_never_cleared", kUnset, R"(reads seen\[[0-9]+\], which nothing has written. A local array)", 1, kWarning},
    {"allocated_in_elements", kBounds, R"(out has 125 elements.*asks for 1000 bytes.*sizeof\(double\))"},
    {"index_overflows", kBounds, "writes out.-1794967296.*int that has overflowed"},
};

const std::vector<KnownBug> kHostBugs{
    {"wrong_direction", kCall, "The target, on_host, is host memory, and values is on the GPU", 0},
    {"swapped_ends", kCall, "cudaMemcpy fails .* swap the two", 0},
    {"copy_too_large", kCall, "values, was given 1,000 bytes on line [0-9]+, but this needs 4,000.*sizeof", 0},
    {"fill_too_large", kCall, "cudaMemset fails .* needs 4,000 from byte 4 on", 0},
    {"address_of_pointer", kCall, "&values is the address of the pointer", 0},
    {"never_allocated", kCall, "values, is a null pointer", 0},
    {"copy_after_free", kCall, "The source, values, was freed on line", 0},
    {"second_free", kCall, "values was already freed on line", 0},
    {"free_of_host_memory", kCall, "values is ordinary host memory", 0},
    {"free_in_the_middle", kCall, "256 bytes past the start of values", 0},
    {"symbol_too_small", kCall, "weights has no room for 32 bytes", 0},
    {"no_such_device", kCall, "cudaSetDevice fails .* no GPU with that number", 0},
    {"out_of_memory", kCall, "out of memory.*no room for 4", 0, kWarning},
    {"size_overflows", kCall, "The size is -694967296, as when an int overflows", 0, kWarning},
    {"event_never_recorded", kCall, "Both events must have been .* recorded", 0},
    {"host_reads_device", kHostAccess, R"(Host code reads byte 28 of values, but that is device memory)", 0},
    {"host_writes_device", kHostAccess, R"(Host code writes byte 0 of values, but that is device memory)", 0},
    {"host_follows_null", "fault", "null pointer", 0},
    {"input_in_elements", "short_copy", R"(only 250 of the 1,000 elements of in. Use kCount \* sizeof\(float\))", 0,
     kWarning, kUnset},
    {"output_in_elements", "short_copy", "only 250 of the 1,000 elements of out", 0, kWarning},
    {"wrong_array_fetched", kUnwritten, "nothing has written there. No kernel has been given that array", 0, kWarning},
    {"pitch_ignored", kUnwritten, "Its rows are 512 bytes apart, not 200", 0, kWarning},
    {"nothing_to_round_up", kLaunch, "Rounding up cannot cure a size of 0", 0},
    {"no_blocks", kLaunch, "The grid's x size is 0.*rounds up", 0},
    {"too_many_threads", kLaunch, "64 × 32 = 2048 threads; the GPU allows 1024. That is 1024 too many", 0},
    {"too_many_registers", kLaunch, "1024 threads of 1[0-9][0-9] registers each, which is 1[0-9]{5} .* 65536", 0},
    {"past_launch_bounds", kLaunch, "256 threads; this kernel's __launch_bounds__ allow 128", 0},
    {"too_much_shared", kLaunch, "49152 bytes .* allowed 48128, which is 49152 less its 1024 .*cudaFuncSetAttribute",
     0},
};

const std::vector<KnownBug> kOrderBugs{
    {"two_streams", kOrder, R"(fill on line .* stream 1, and .* twice .* stream 2. The first writes values\[0\])", 0},
    {"overwritten_while_read", kOrder, R"(The first reads values\[0\] and the second writes it)", 0},
    {"chunks_overlap", kOrder, R"(The first writes values\[1023\] and the second writes it)", 0},
    {"same_halves", kOrder, R"(The first writes values\[0\] and the second writes it)", 0},
    {"event_recorded_too_early", kOrder, "record an event after the first", 0},
    {"non_blocking_stream", kOrder, "cudaStreamNonBlocking keeps no order with the default stream", 0},
    {"kernel_before_its_input", kOrder, "Nothing orders the copy .* and the launch of twice", 0},
    {"copy_before_its_kernel", kOrder, "Nothing orders the launch of fill .* and the copy", 0},
    {"result_read_too_early", kOrder, R"(Host code reads byte 6000 of host, but has not waited for the copy)", 0},
    {"wrong_stream_awaited", kOrder, R"(Host code reads byte 0 of host.*cudaStreamSynchronize on its stream)", 0},
    {"source_reused_too_early", kOrder, R"(Host code writes byte 4108 of host.*which reads it)", 0},
    {"two_host_threads", kOrder, "Nothing orders the launch of fill .* and the launch of twice", 0},
};

const std::vector<KnownBug> kManagedBugs{
    {"read_without_waiting", kOrder, R"(Host code reads out\[9\].*cudaDeviceSynchronize)", 0},
    {"input_changed_too_early", kOrder, R"(Host code writes in\[255\].*which reads it)", 0},
    {"saved_without_waiting", kOrder, R"(Host code reads out\[0\])", 0},
};

const std::vector<KnownBug> kSyncBugs{
    {"missing_barrier", "race", R"(writes staged\[[0-9]+\] on line .* reads it on line .*No __syncthreads)", 2},
    {"missing_second_barrier", "race", R"(\) of block 0 writes tile\[[0-9]+\]\[[0-9]+\] .*No __syncthreads)", 2},
    {"one_block_skips", "race", R"(of block 613 writes staged\[[0-9]+\])", 2},
    {"within_a_warp", "race", R"(writes staged\[[0-9]+\].*in one warp.*__syncwarp)", 2},
    {"half_a_warp_meets", "race", R"(writes staged\[(1[6-9]|[23][0-9])\].*in one warp)", 2},
    {"minimum_comes_first", "race", R"(writes least\[[0-9]+\])", 2},
    {"scan_in_place", "race", R"(writes sums\[[0-9]+\])", 2},
    {"shared_counter", "race", "writes count on line.*atomicAdd", 2},
    {"cleared_too_late", "race", R"(bins\[[0-9]+\].*No __syncthreads)", 2},
    {"different_values", "race", R"(writes found\[0\] .* writes it )", 2},
    {"global_counter", "race", R"(writes count\[0\].*Blocks run in any order.*atomicAdd)", 2},
    {"shift_in_place", "race", R"(Thread 0 of block 1 writes in / out\[64\] .* thread 63 of block 0 reads)", 2},
    {"pointers_in_a_struct", "race", "of block 499 writes .*grids.* of block 0 reads it", 2},
    {"global_within_a_block", "race", R"(writes scratch\[[0-9]+\].*No __syncthreads)", 2},
    {"pivot_changes", "race", R"(writes lengths\[[0-8]\])", 2},
    {"missing_fence", "race", R"(writes parts\[[0-9]+\].*__threadfence)", 2},
    {"lock_without_fence", "race", R"(writes count\[0\].*__threadfence)", 2},
    {"flag_before_data", "race", "Thread 32 of block 0 writes data .* thread 0 reads it", 2},
    {"relaxed_flag", "race", R"(of block 1 writes data\[0\] .* of block 0 reads it)", 2},
    {"missing_grid_sync", "race", R"(writes scratch\[[0-9]+\].*Blocks run in any order)", 2},
    {"arrives_too_early", "race", R"(writes passed\[[0-9]+\])", 2},
    {"one_phase_a_turn", "race", R"(writes passed\[[0-9]+\])", 2},
    {"wrong_flag", "race", R"(of block 0 writes data\[0\] .* of block 2 reads it .*both use the same one)", 2},
    {"wrong_lock", "race", R"(writes count\[0\].*both take the same one)", 2},
    {"wrong_lock_in_block", "race", "writes count on line.*both take the same one", 2},
    {"atomic_for_block", "race", R"(atomically updates counts\[0\].*atomicAdd_block, is not atomic against)", 2},
    {"volatile_warp", "race", R"(writes sums\[[0-9]+\].*Volta)", 2, kWarning},
    {"barrier_in_each_branch", "barrier_divergence", "waits at the barrier on line .* at another on line", 2},
    {"barrier_in_uneven_loop", "barrier_divergence", "waits at the barrier on line .* at another on line", 2},
    {"outside_its_mask", "barrier_divergence", "mask 0xfffffffe to vote.*, which leaves out its own lane, 0"},
    {"shuffle_from_nobody", kUnset, "Thread 4 of block 0 shuffles a value from lane 20", 1, kWarning},
};

const std::vector<KnownBug> kCopyBugs{
    {"copy_never_awaited", "race", R"(copy into tile\[[0-9]+\] .*no wait for it .*wait_group there, and then __sync)",
     2},
    {"own_copy_read_early", "race", R"(copy into tile\[0\] on line [0-9]+, and then reads it .*no wait for it)", 2},
    {"wait_after_barrier", "race", R"(need __syncthreads\(\) after that wait; one before it does not help)", 2},
    {"lanes_do_not_meet", "race", R"(need __syncwarp\(\) after that wait)", 2},
    {"never_committed", "race", "covers only what has been committed", 2},
    {"last_tile_in_flight", "race", R"(copy into tile\[1\]\[[0-9]+\] .*leaves too many groups unfinished)", 2},
    {"refilled_while_read", "race", R"(may overwrite what has yet to be read.*__syncthreads\(\) before the copy)", 2},
    {"rows_loaded_early", "race", R"(copy into rows\[[0-7]\].*no wait for it)", 2},
    {"barrier_not_told", "race", "no barrier has been told to wait for it", 2},
    {"written_after_arriving", "race", R"(writes tile\[1\]\[[0-9]+\] .*nor an arrival at a barrier)", 2},
    {"stage_released_early", "race", "may overwrite what has yet to be read", 2},
    {"barrier_used_early", "race", R"(Thread 0 of block 0 initialises a barrier .* uses it .*__syncthreads)", 2},
};

const std::vector<KnownBug> kBulkBugs{
    {"bulk_read_early", "race", R"(Thread 0 of block 0 starts a bulk copy into tile\[[0-9]+\] .*no wait for its barr)",
     2},
    {"wrong_parity", "race", "a phase that was already over.*parity must flip", 2},
    {"wrong_barrier", "race", R"(Thread 1 of block 0 starts a bulk copy into tile\[1\].*no wait for its barrier)", 2},
    {"too_few_bytes", "race", R"(copy into b\[[0-9]+\] .*expects fewer bytes than are copied)", 2},
    {"stage_not_empty", "race", "may overwrite what has yet to be read", 2},
    {"source_not_ready", "race", R"(writes tile\[[0-9]+\] .* thread 0 starts a bulk copy from it .*No __syncthreads)",
     2},
    {"source_changed_early", "race", R"(copy from tile.* writes it .*still be reading it.*bulk.wait_group.read)", 2},
    {"tiles_changed_early", "race", R"(starts a wgmma that reads tile.* writes it .*leaves too many groups)", 2},
    {"tiles_released_early", "race", "starts a wgmma that reads tile.* writes it .*product may still be reading it", 2},
};

const std::vector<KnownBug> kClusterBugs{
    {"neighbour_read_early", "race", R"(writes tile\[[0-9]+\] .* reads it .*Put cluster.sync\(\) between)", 2},
    {"sent_after_arriving", "race", R"(writes inbox\[[0-9]+\] in the block of rank [01] .*cluster.sync)", 2},
    {"neighbour_has_ended", "race", "block 1 reads value in the block of rank 0 .* may have ended"},
    {"other_cluster", "race", R"(writes scratch\[[0-9]+\].*Blocks run in any order)", 2},
    {"fence_for_cluster", "race", R"(block 2 writes data\[0\].*does nothing for threads outside it)", 2},
    {"fence_for_block", "race", "block 1 writes data in the block of rank 0", 2},
    {"atomic_for_cluster", "race", "is not atomic against threads outside it", 2},
    {"message_read_early", "race", R"(asynchronous write to inbox\[[0-9]+\] in the block .*no wait for its barrier)",
     2},
    {"multicast_while_read", "race", R"(copy into tile\[[0-9]+\] in the block of rank 1 .*cluster.sync\(\) before)", 2},
};

/// The lines that are marked in the function of that name.
std::vector<std::uint32_t> marked_lines(const std::string& source, const std::string& kernel) {
  std::vector<std::uint32_t> marked;
  std::istringstream lines(source);
  bool is_inside = false;
  std::uint32_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.starts_with("__global__") || line.starts_with("void"))
      is_inside = line.find(" " + kernel + "(") != std::string::npos;
    if (is_inside && line.ends_with("// bug")) marked.push_back(number);
  }
  return marked;
}

class Findings : public OnEngine {
 protected:
  [[nodiscard]] std::string messages() const {
    std::string text;
    for (const Finding& finding : errors_and_warnings()) text += finding.message + "\n";
    return text;
  }

  void expect_found(const char* source, const KnownBug& bug) {
    options.program_arguments = {bug.name};
    run(program(source));
    std::vector<Finding> found = errors_and_warnings();
    const auto is_symptom = [&](const Finding& each) { return each.kind.name() == bug.symptom; };
    EXPECT_EQ(std::erase_if(found, is_symptom), bug.symptom.empty() ? 0 : 1);
    ASSERT_EQ(found.size(), 1) << messages() << recording.end()->message;
    const Finding& finding = found[0];
    EXPECT_EQ(finding.kind, bug.kind);
    EXPECT_EQ(finding.severity, bug.severity);
    EXPECT_THAT(finding.message, ContainsRegex(bug.words));
    std::vector<std::uint32_t> marked = marked_lines(recording.files().at(finding.file).text, bug.name);
    // A missing order is blamed on the later call.
    if (finding.kind == FindingKind::StreamRace) std::ranges::reverse(marked);
    EXPECT_EQ(finding.lines, marked);
    ASSERT_EQ(finding.moments.size(), bug.moments);
    std::set<std::uint32_t> lines;
    for (const Moment& moment : finding.moments) lines.insert(recording.kernel_of(launch(1)).sites[moment.site()].line);
    if (bug.moments == 0) return;
    EXPECT_THAT(lines, testing::ElementsAreArray(finding.lines));
    if (bug.moments == 1) return;
    const auto [first, second] = std::pair(finding.moments[0], finding.moments[1]);
    // Only what goes on after its instruction can race with its own thread.
    const bool is_one_thread = std::pair(first.block(), first.thread()) == std::pair(second.block(), second.thread());
    EXPECT_EQ(is_one_thread, testing::Value(finding.message, ContainsRegex(", and then (reads|writes) it")));
    EXPECT_EQ(first.address(), second.address());
  }

  void expect_each(const char* source, const std::vector<KnownBug>& bugs) {
    std::set<std::string> names;
    for (const KnownBug& bug : bugs) {
      SCOPED_TRACE(bug.name);
      names.insert(bug.name);
      expect_found(source, bug);
      options.program_arguments = {bug.name, "twin"};
      run_cleanly(program(source));
      EXPECT_GE(recording.launches().size(), std::min<std::size_t>(bug.moments, 1));
      for (const Launch& each : recording.launches()) EXPECT_TRUE(each.counts.value().complete);
      EXPECT_THAT(messages(), IsEmpty()) << "the twin";
    }
    options.program_arguments = {"list"};
    run_cleanly(program(source));
    std::istringstream listed(printed());
    EXPECT_EQ(std::set(std::istream_iterator<std::string>(listed), std::istream_iterator<std::string>()), names);
  }
};

TEST_F(Findings, OfMemory) { expect_each("memory_bugs.cu", kMemoryBugs); }

TEST_F(Findings, OfCallsLaunchesAndHostCode) { expect_each("host_bugs.cu", kHostBugs); }

TEST_F(Findings, OfMissingOrder) { expect_each("order_bugs.cu", kOrderBugs); }

TEST_F(Findings, OfManagedMemory) {
  if (options.engine == EngineChoice::Gpu) GTEST_SKIP() << "only the CPU engine watches the host use managed memory";
  expect_each("managed_bugs.cu", kManagedBugs);
}

TEST_F(Findings, OfRacesBarriersAndMasks) { expect_each("sync_bugs.cu", kSyncBugs); }

TEST_F(Findings, OfAsynchronousCopies) { expect_each("copy_bugs.cu", kCopyBugs); }

TEST_F(Findings, OfBulkCopiesAndProducts) { expect_each("bulk_bugs.cu", kBulkBugs); }

TEST_F(Findings, OfClusters) { expect_each("cluster_bugs.cu", kClusterBugs); }

TEST_F(Findings, AreNoneForTheCopyOfAStructWithPaddingOrOfAVariable) {
  options.build.debug = true;
  run_cleanly(program("copies.cu"));
  ASSERT_EQ(recording.launches().size(), 3);
  EXPECT_THAT(messages(), IsEmpty());
}

TEST_F(Findings, AreNoneInTheExamples) {
  for (const char* name : {"coalescing", "convolve", "histogram", "matmul", "private_array", "reduce", "saxpy",
                           "surprises", "transpose"}) {
    run_cleanly(example(std::string(name) + ".cu"));
    EXPECT_THAT(messages(), IsEmpty()) << name;
  }
}

}  // namespace
}  // namespace wg::test
