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
};

constexpr const char* kBounds = "out_of_bounds";
constexpr const char* kUnset = "uninitialized_read";
constexpr const char* kLaunch = "invalid_launch";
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
    {"freed_pointer", kBounds, "has been freed"},
    {"host_pointer", kBounds, "the host's own memory"},
    {"misaligned_vector", "misaligned", R"(16 bytes at in\[1\].* 4 past a multiple of 16)"},
    {"misaligned_shared", "misaligned", R"(8 bytes at bytes\[5\].* 5 past a multiple of 8)"},
    {"failed_assert", "assert", "Thread 31 of block 3 fails an assert"},
    {"sum_never_cleared", kUnset, R"(reads sums\[[0-9]+\], which nothing has written)", 1, kWarning},
    {"total_never_cleared", kUnset, R"(updates total\[0\], which nothing has written)", 1, kWarning},
    {"copy_too_short", kUnset, R"(reads in\[([89]|[123][0-9])\], which nothing)", 1, kWarning},
    {"shared_partly_filled", kUnset, R"(Thread 31 of block 0 reads part\[63\], which nothing)", 1, kWarning},
    {"bins_never_cleared", kUnset, R"(updates bins\[[0-7]\], which nothing)", 1, kWarning},
    {"grid_rounded_down", "unwritten_output", "of out. The last 232 of its 1000 elements", 1, kWarning},
    {"rows_rounded_down", "unwritten_output", "of image. The last 2 of its 50 rows", 1, kWarning},
    {"no_blocks", kLaunch, "The grid's x size is 0.*rounds up", 0},
    {"too_many_threads", kLaunch, "64 × 32 = 2048 threads; the GPU allows 1024. That is 1024 too many", 0},
    {"too_many_registers", kLaunch, "1024 threads of 1[0-9][0-9] registers each, which is 1[0-9]{5} .* 65536", 0},
    {"past_launch_bounds", kLaunch, "256 threads; this kernel's __launch_bounds__ allow 128", 0},
    {"too_much_shared", kLaunch, "49152 bytes .* allowed 48128, which is 49152 less its 1024 .*cudaFuncSetAttribute",
     0},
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
    {"volatile_warp", "race", R"(writes sums\[[0-9]+\].*Volta)", 2, kWarning},
    {"barrier_in_each_branch", "barrier_divergence", "waits at the barrier on line .* at another on line", 2},
    {"barrier_in_uneven_loop", "barrier_divergence", "waits at the barrier on line .* at another on line", 2},
    {"outside_its_mask", "barrier_divergence", "mask 0xfffffffe to vote.*, which leaves out its own lane, 0"},
    {"shuffle_from_nobody", kUnset, "Thread 4 of block 0 shuffles a value from lane 20", 1, kWarning},
};

/// The lines that are marked in the kernel of that name.
std::vector<std::uint32_t> marked_lines(const std::string& source, const std::string& kernel) {
  std::vector<std::uint32_t> marked;
  std::istringstream lines(source);
  bool is_inside = false;
  std::uint32_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.starts_with("__global__")) is_inside = line.find(" " + kernel + "(") != std::string::npos;
    if (is_inside && line.ends_with("// bug")) marked.push_back(number);
  }
  return marked;
}

class Findings : public OnEngine {
 protected:
  [[nodiscard]] std::vector<Finding> errors_and_warnings() const {
    std::vector<Finding> found;
    for (const Launch& each : recording.launches()) {
      std::ranges::copy_if(each.findings, std::back_inserter(found),
                           [](const Finding& finding) { return finding.severity != Severity::Advice; });
    }
    return found;
  }

  [[nodiscard]] std::string messages() const {
    std::string text;
    for (const Finding& finding : errors_and_warnings()) text += finding.message + "\n";
    return text;
  }

  void expect_found(const char* source, const KnownBug& bug) {
    options.program_arguments = {bug.name};
    run(program(source));
    const std::vector<Finding> found = errors_and_warnings();
    ASSERT_EQ(found.size(), 1) << messages() << recording.end()->message;
    const Finding& finding = found[0];
    EXPECT_EQ(finding.kind, bug.kind);
    EXPECT_EQ(finding.severity, bug.severity);
    EXPECT_THAT(finding.message, ContainsRegex(bug.words));
    EXPECT_EQ(finding.lines, marked_lines(recording.files().at(finding.file).text, bug.name));
    ASSERT_EQ(finding.moments.size(), bug.moments);
    std::set<std::uint32_t> lines;
    for (const Moment& moment : finding.moments) lines.insert(recording.kernel_of(launch(1)).sites[moment.site()].line);
    if (bug.moments == 0) return;
    EXPECT_THAT(lines, testing::ElementsAreArray(finding.lines));
    if (bug.moments == 1) return;
    const auto [first, second] = std::pair(finding.moments[0], finding.moments[1]);
    EXPECT_NE(std::pair(first.block(), first.thread()), std::pair(second.block(), second.thread()));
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
      ASSERT_EQ(recording.launches().size(), 1);
      EXPECT_TRUE(launch(1).counts.value().complete);
      EXPECT_THAT(messages(), IsEmpty()) << "the twin";
    }
    options.program_arguments = {"list"};
    run_cleanly(program(source));
    std::istringstream listed(printed());
    EXPECT_EQ(std::set(std::istream_iterator<std::string>(listed), std::istream_iterator<std::string>()), names);
  }
};

TEST_F(Findings, OfMemoryAndLaunches) { expect_each("memory_bugs.cu", kMemoryBugs); }

TEST_F(Findings, OfRacesBarriersAndMasks) { expect_each("sync_bugs.cu", kSyncBugs); }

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
