// Which memory a launch may reach, which counts as unwritten, and which grids count as rounded down.
#include <gmock/gmock.h>

#include "cuda_backend/engine/findings/unwritten_output.h"
#include "cuda_backend/engine/memory/site_bounds.h"

namespace wg::test {
namespace {

using namespace engine;

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::uint64_t kBase = 0x10000;

/// A kernel `(float* out, int n)` with one store to `out`.
KernelPlan one_store() {
  KernelPlan plan;
  plan.kernel = std::make_unique<Kernel>();
  plan.kernel->sites = {{.kind = SiteKind::Store, .space = Space::Global, .bytes = 4}};
  plan.origins = {{.space = Space::Global, .parameter = 0}};
  plan.parameters.resize(2);
  plan.parameters[0].bytes = 8;
  plan.parameters[0].is_scalar = plan.parameters[1].is_scalar = true;
  plan.parameters[0].pointee =
      std::make_unique<Array>(Array{.name = "out", .element_bytes = 4, .space = Space::Global});
  plan.parameters[1].bytes = 4;
  plan.parameters[1].value_type = ValueType::Signed;
  return plan;
}

std::string warning(std::uint64_t length, std::uint64_t reached, int n, Dim3 grid, Dim3 block) {
  const KernelPlan plan = one_store();
  MemoryMap memory;
  memory.add({.base = kBase, .bytes = 4 * length});
  std::uint64_t pointer = kBase;
  const std::array<void*, 2> arguments{&pointer, &n};
  const std::array ends{kBase + 4 * reached};
  const Counts counts;
  const std::vector<Finding> findings = unwritten_output_findings({plan, arguments.data(), grid, block, counts, ends},
                                                                  LaunchArrays(plan, arguments.data(), memory));
  return findings.empty() ? "" : findings[0].message;
}

TEST(UnwrittenOutput, ShowsTheDivisionThatWasRoundedDown) {
  EXPECT_EQ(warning(1000, 768, 1000, {3, 1, 1}, {256, 1, 1}),
            "The grid does not reach the end of out. The last 232 of its 1000 elements are not written. 3 blocks of "
            "256 cover "
            "768, since 1000 / 256 was rounded down; (1000 + 255) / 256 gives 4.");
  EXPECT_THAT(warning(1025, 1024, 1025, {4, 1, 1}, {256, 1, 1}), HasSubstr("of its 1025 elements"));
  EXPECT_THAT(warning(160, 128, 0, {2, 1, 1}, {64, 1, 1}), HasSubstr("as if 160 / 64 was rounded down"));
  EXPECT_THAT(warning(5000, 4096, 5000, {4, 1, 1}, {256, 1, 1}), HasSubstr("4 blocks of 1024"));
  EXPECT_THAT(warning(10000, 9596, 100, {6, 6, 1}, {16, 16, 1}), HasSubstr("last 4 of its 100 columns"));
  EXPECT_THAT(warning(2048, 1024, 64, {4, 2, 1}, {32, 8, 1}), HasSubstr("should be 2 × 4, not 4 × 2"));
}

TEST(UnwrittenOutput, LeavesRoomThatWasMeantAlone) {
  EXPECT_EQ(warning(1000, 1000, 1000, {3, 1, 1}, {256, 1, 1}), "") << "a loop over the grid";
  EXPECT_EQ(warning(1100, 1024, 1024, {4, 1, 1}, {256, 1, 1}), "") << "a larger buffer than n";
  EXPECT_EQ(warning(129, 128, 0, {2, 1, 1}, {64, 1, 1}), "") << "a sentinel";
  EXPECT_EQ(warning(1026, 1025, 1026, {4, 1, 1}, {256, 1, 1}), "") << "a halo";
  EXPECT_EQ(warning(4096, 1024, 4096, {4, 1, 1}, {256, 1, 1}), "") << "the first of several parts";
  EXPECT_EQ(warning(1 << 24, 1 << 22, 2048, {64, 256, 1}, {32, 8, 1}), "") << "a matrix in a buffer for four";
}

TEST(Parameters, ConfineTheirAccessesUnlessTheyAreEndsOrPointIntoTheMiddle) {
  MemoryMap memory;
  memory.add({.base = kBase, .bytes = 100, .number = 1});
  const auto confines = [&](const char* name, std::uint64_t pointer) {
    KernelPlan plan = one_store();
    plan.parameters[0].pointee->name = name;
    void* const argument = &pointer;
    return target_of(plan, &argument, 0, memory).confines;
  };
  for (const char* name : {"out", "blend", "send", "blast"}) EXPECT_TRUE(confines(name, kBase)) << name;
  for (const char* name : {"end", "row_end", "rowEnd", "last"}) EXPECT_FALSE(confines(name, kBase)) << name;
  EXPECT_FALSE(confines("out", kBase + 4));
}

TEST(UnwrittenMemory, ShrinksWithEachWrite) {
  UnwrittenMemory memory;
  memory.note_allocated(kBase, 100);
  memory.note_allocated(kBase + 100, 100);
  memory.note_written(kBase + 20, 10);
  memory.note_written(kBase + 90, 20);
  EXPECT_THAT(memory.within(kBase + 10, 105),
              ElementsAre(ByteRange{kBase + 10, kBase + 20}, ByteRange{kBase + 30, kBase + 90},
                          ByteRange{kBase + 110, kBase + 115}));
  const std::array written{Allocation{.base = kBase, .bytes = 100}};
  memory.note_launch(one_store(), written, std::array{kBase + 60}, {});
  EXPECT_THAT(memory.within(kBase, 100), ElementsAre(ByteRange{kBase + 60, kBase + 90}));
}

TEST(UnwrittenMemory, KeepsTheHolesOfALaunchWhoseBytesAreKnown) {
  UnwrittenMemory memory;
  memory.note_allocated(kBase, 100);
  Touches touches;
  touches.writes[kBase].list = {{kBase, kBase + 10}, {kBase + 50, kBase + 60}};
  memory.note_launch(one_store(), std::array{Allocation{.base = kBase, .bytes = 100}}, std::array{kBase + 60}, touches);
  EXPECT_THAT(memory.within(kBase, 100),
              ElementsAre(ByteRange{kBase + 10, kBase + 50}, ByteRange{kBase + 60, kBase + 100}));
}

TEST(UnwrittenMemory, IsWrittenWhereAStoreMayReachSeveralArrays) {
  UnwrittenMemory memory;
  memory.note_allocated(kBase, 100);
  KernelPlan plan = one_store();
  plan.kernel->sites.resize(2);
  plan.origins.resize(2);
  memory.note_launch(plan, std::array{Allocation{.base = kBase, .bytes = 100}}, std::array{kBase + 4, kBase + 5000},
                     {});
  EXPECT_THAT(memory.within(kBase, 100), IsEmpty());
}

}  // namespace
}  // namespace wg::test
