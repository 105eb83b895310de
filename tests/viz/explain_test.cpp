#include <gmock/gmock.h>

#include "core/analysis/arrays/array_shapes.h"
#include "core/analysis/arrays/elements.h"
#include "core/analysis/arrays/writers.h"
#include "core/explain/headline.h"
#include "core/explain/kernel_name.h"
#include "core/explain/story.h"
#include "core/explain/wording.h"
#include "tests/viz/sample_transpose.h"

namespace wg {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// The story of one access by a whole warp to an array of 4,096 floats.
Story story_for(const Site& site, std::uint64_t row_elements,
                const std::function<std::uint64_t(std::uint64_t)>& index) {
  Kernel kernel;
  kernel.sites = {site, sample::site(SiteKind::Load, site.space, 9, 16)};
  std::vector arrays{sample::floats("a", site.space, 1024, 4096)};
  if (row_elements != 0) arrays[0].extents = {4096 / row_elements, row_elements};
  WarpTrace warp;
  sample::add_access(warp, 0, 0, site.space, [&](std::uint64_t lane) { return 1024 + 4 * index(lane); });
  return story_of(kernel, arrays, warp, warp.events[0]);
}

std::vector<std::uint64_t> rows_of(std::vector<Array> arrays, const Kernel& kernel, Dim3 grid, Dim3 block,
                                   const BlockTrace& trace) {
  LaunchBegin launch;
  launch.grid = grid;
  launch.block = block;
  shape_arrays(arrays, {&launch, kernel.sites, {&trace}});
  std::vector<std::uint64_t> rows(arrays.size());
  std::ranges::transform(arrays, rows.begin(), row_elements_of);
  return rows;
}

using ThreadIndex = std::function<std::uint64_t(std::uint64_t thread)>;

/// The width found for an array of floats that a block of 16 × 16 reads once with each index.
std::uint64_t width_of(std::uint64_t elements, const std::vector<ThreadIndex>& indexes) {
  Kernel kernel;
  kernel.sites.assign(indexes.size(), sample::site(SiteKind::Load, Space::Global, 1));
  BlockTrace trace;
  for (std::uint64_t first = 0; first < 256; first += kWarpSize) {
    WarpTrace& warp = trace.warps.emplace_back();
    for (std::uint32_t site = 0; site < indexes.size(); ++site) {
      sample::add_access(warp, 0, site, Space::Global,
                         [&](std::uint64_t lane) { return sample::kIn + 4 * indexes[site](first + lane); });
    }
  }
  const std::vector arrays{sample::floats("a", Space::Global, sample::kIn, elements)};
  return rows_of(arrays, kernel, {1, 1, 1}, {16, 16, 1}, trace)[0];
}

TEST(Wording, Numbers) {
  EXPECT_EQ(grouped(0), "0");
  EXPECT_EQ(grouped(999), "999");
  EXPECT_EQ(grouped(1234567), "1,234,567");
  EXPECT_EQ(abbreviated(262144), "262k");
  EXPECT_EQ(abbreviated(999999), "1M");
  EXPECT_EQ(counted(1, "address"), "1 address");
  EXPECT_EQ(counted(2000, "address"), "2,000 addresses");
  EXPECT_EQ(short_number(1.26), "1.3");
  EXPECT_EQ(short_number(7.98), "8");
  EXPECT_EQ(bytes_text(1536), "1.5 KiB");
  EXPECT_EQ(duration_text(640), "640 ns");
  EXPECT_EQ(duration_text(999.9), "1.0 µs");
  EXPECT_EQ(shape_text({4, 1, 2}), "4 × 1 × 2");
  EXPECT_EQ(position_text({4, 4, 1}, 7), "(3, 1)");
}

TEST(Wording, OnlyLongKernelNamesAreShortened) {
  EXPECT_EQ(short_kernel_name("ns::tiled<0>"), "ns::tiled<0>");
  EXPECT_EQ(short_kernel_name("cub::detail::scan::DeviceScanKernel<cub::Policy<int>, int*>"), "DeviceScanKernel<…>");
}

TEST(Wording, ElementsCountFromThePointerNotTheAllocation) {
  Array array = sample::floats("a", Space::Global, 1000, 100);
  array.origin = 1040;
  EXPECT_EQ(element_text(array, 1048), "a[2]");
  EXPECT_EQ(element_text(array, 1036), "a[-1]");
  array.extents = {10, 10};
  EXPECT_EQ(element_text(array, 1036), "a[-1][9]");
  EXPECT_EQ(element_text(array, 1040 + 4 * 23), "a[2][3]");
  array.extents = {};
  array.element_bytes = 12;
  EXPECT_EQ(element_text(array, 1056), "a[1] +4 B");
}

TEST(Wording, ValuesTakeTheArraysType) {
  const Site site = sample::site(SiteKind::Load, Space::Global, 1);
  Array array = sample::floats("a", Space::Global, 0, 1);
  const std::vector<std::uint32_t> words{0xC0200000};
  EXPECT_EQ(value_text(site, &array, words), "-2.5");
  EXPECT_EQ(value_text(site, nullptr, words), "-2.5 if float");
  array.type = "int";
  EXPECT_EQ(value_text(site, &array, std::vector{0xFFFFFFFEU}), "-2");
  array.type = "double";
  EXPECT_EQ(value_text(sample::site(SiteKind::Load, Space::Global, 1, 8), &array, std::vector{0U, 0x3FF80000U}), "1.5");
}

TEST(Elements, RowsAreInferredFromNeighbouringThreads) {
  const sample::Transpose transpose{.padding = 1};
  const std::vector<Array> arrays = transpose.arrays().arrays;
  EXPECT_THAT(rows_of(arrays, sample::kernel(), {4, 4, 1}, transpose.block, transpose.trace(5)),
              ElementsAre(128, 128, 33));
  EXPECT_THAT(rows_of(arrays, sample::kernel(), {4, 4, 1}, {1024, 1, 1}, transpose.trace(5)), ElementsAre(128, 128, 33))
      << "a tile that a 1-D block indexes";
  EXPECT_EQ(array_at(arrays, Space::Shared, sample::kTile), 2);
  EXPECT_EQ(array_at(arrays, Space::Global, sample::kTile), std::nullopt);
}

TEST(Elements, ATileWithAHaloHasTheRowsOfItsImage) {
  const auto halo = [](std::uint64_t corner) -> ThreadIndex {
    return [=](std::uint64_t i) { return (corner + i / 18) % 256 * 512 + (corner + i % 18) % 512; };
  };
  const ThreadIndex clamped = [](std::int64_t i) { return std::max(i / 18 - 1, 0L) * 512 + std::max(i % 18 - 1, 0L); };
  EXPECT_EQ(width_of(512 * 256, {halo(47)}), 512);
  EXPECT_EQ(width_of(512 * 256, {halo(511)}), 512) << "wraps at the edges";
  EXPECT_EQ(width_of(512 * 256, {clamped}), 512);
}

TEST(Elements, TheBlocksOwnWidthIsTheLastResort) {
  const ThreadIndex flat = [](std::uint64_t i) { return i; };
  const ThreadIndex wide = [](std::uint64_t i) { return i / 16 * 32 + i % 16; };
  const ThreadIndex even_rows = [](std::uint64_t i) { return i / 32 * 32 + i % 16; };
  EXPECT_EQ(width_of(32 * 32, {flat}), 16);
  EXPECT_EQ(width_of(32 * 32, {flat, wide}), 32);
  EXPECT_EQ(width_of(16 * 16, {flat, even_rows}), 16) << "one element for each thread";
}

TEST(Elements, ALookupTableHasNoRows) {
  EXPECT_EQ(width_of(256, {[](std::uint64_t i) { return i * i * i * 4 % 251; }}), 0);
}

TEST(Writers, AWordLeadsBackToItsThreadUnlessATraceWasCapped) {
  BlockTrace trace = sample::Transpose{}.trace(0);
  const std::uint64_t word = sample::kTile + 4 * (7 * 32 + 5);
  const auto writer = last_shared_writer(sample::kernel(), trace, word, 305);
  ASSERT_TRUE(writer);
  EXPECT_EQ(writer->thread(), 7 * 32 + 5);
  EXPECT_EQ(writer->id.index, sample::kSharedStore);
  EXPECT_FALSE(last_shared_writer(sample::kernel(), trace, word, 50));
  trace.warps[9].events.resize(1);
  trace.warps[9].capped = true;
  EXPECT_FALSE(last_shared_writer(sample::kernel(), trace, word, 305));
}

TEST(Writers, FollowACopyOnlyWhereCodeAndValuesAgree) {
  Kernel kernel = sample::kernel();
  BlockTrace trace = sample::Transpose{}.trace(0);
  const LaneAccess store{{7, sample::kSharedStore}, 5, sample::kTile + 4 * (7 * 32 + 5) + 1};
  EXPECT_FALSE(copied_load(kernel, trace, store));
  kernel.sites[sample::kSharedStore].copies = sample::kGlobalLoad;
  EXPECT_EQ(copied_load(kernel, trace, store),
            (LaneAccess{{7, sample::kGlobalLoad}, 5, sample::kIn + 4 * (7 * 128 + 5) + 1}));
  ++trace.warps[7].values[5];
  EXPECT_FALSE(copied_load(kernel, trace, store));
}

TEST(Story, ExplainsAColumnConflictAndItsPadding) {
  const Story story =
      story_for(sample::site(SiteKind::Load, Space::Shared, 1), 32, [](auto lane) { return 32 * lane + 5; });
  EXPECT_EQ(story.headline, "32 wavefronts");
  EXPECT_EQ(story.verdict, "1 would do");
  EXPECT_THAT(story.sentences, ElementsAre(HasSubstr("A row of ‘a’ is 128 bytes, so every lane's word lies in bank 5"),
                                           "With rows of 33 floats: 1 wavefront.",
                                           "Or, swizzled to lie at column ^ (row % 32): 1 wavefront."));
}

TEST(Story, OffersOnlyPaddingThatWorks) {
  const Site load = sample::site(SiteKind::Load, Space::Shared, 1);
  // A warp spans two columns of a 16-wide tile, so one more element a row is not enough.
  EXPECT_THAT(story_for(load, 16, [](auto lane) { return lane % 16 * 16 + lane / 16; }).sentences,
              Contains("With rows of 18 floats: 1 wavefront."));
  // This conflict lies within one row.
  EXPECT_THAT(story_for(load, 128, [](auto lane) { return 4 * lane; }).sentences, Not(Contains(HasSubstr("With"))));
}

TEST(Story, TellsCoalescedMisalignedAndStridedApart) {
  const Site load = sample::site(SiteKind::Load, Space::Global, 1);
  const Story coalesced = story_for(load, 0, [](auto lane) { return lane; });
  EXPECT_EQ(coalesced.tone, Tone::Good);
  EXPECT_THAT(coalesced.sentences, ElementsAre(HasSubstr("coalesced")));
  const Story misaligned = story_for(load, 0, [](auto lane) { return lane + 1; });
  EXPECT_EQ(misaligned.headline, "5 sectors");
  EXPECT_THAT(misaligned.sentences, ElementsAre(HasSubstr("start 4 bytes into a sector")));
  EXPECT_THAT(story_for(load, 0, [](auto lane) { return 4 * lane; }).sentences,
              ElementsAre(HasSubstr("16 bytes apart")));
}

TEST(Story, AFusedAccessCostsNothingAndNamesItsCarrier) {
  Site load = sample::site(SiteKind::Load, Space::Shared, 1);
  load.machine_bytes = 0;
  load.fused_into = 1;
  const Story story = story_for(load, 0, [](auto lane) { return 4 * lane + 1; });
  EXPECT_EQ(story.headline, "No request");
  EXPECT_THAT(story.sentences, ElementsAre(HasSubstr("16-byte access on line 9")));
}

TEST(Headline, NamesTheWorstThing) {
  Launch launch;
  launch.counts = sample::Transpose{}.counts(16);
  EXPECT_EQ(headline_of(sample::kernel(), launch).text, "32-way conflict");
  launch.counts = sample::Transpose{.padding = 1}.counts(16);
  EXPECT_EQ(headline_of(sample::kernel(), launch).tone, Tone::Good);
  launch.counts->sites.back().tally.cost *= 8;
  EXPECT_EQ(headline_of(sample::kernel(), launch).text, "8× store sectors");
  launch.findings.emplace_back().severity = Severity::Error;
  launch.findings.back().kind = FindingKind::OutOfBounds;
  EXPECT_EQ(headline_of(sample::kernel(), launch).text, "out of bounds");
}

}  // namespace
}  // namespace wg
