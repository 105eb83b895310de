#include <gmock/gmock.h>

#include "core/analysis/costs/waste.h"
#include "core/explain/story.h"
#include "core/explain/wording.h"

namespace wg {
namespace {

TEST(Values, AreReadByTheWholeNameOfTheirType) {
  const auto read = [](const char* type, ValueType moved_as, std::uint32_t bytes,
                       const std::vector<std::uint32_t>& words) {
    const Array array{.type = type};
    return value_text(Site{.bytes = bytes, .value_type = moved_as, .component_bytes = bytes}, &array, words);
  };
  for (const char* type : {"char", "signed char", "std::int8_t", "char4"})
    EXPECT_EQ(read(type, ValueType::Unsigned, 1, {0xFE}), "-2") << type;
  for (const char* type : {"unsigned char", "std::uint8_t", "uchar4"})
    EXPECT_EQ(read(type, ValueType::Signed, 1, {0xFE}), "254") << type;
  for (const char* type : {"float*", "double*"})
    EXPECT_EQ(read(type, ValueType::Unsigned, 8, {0, 1}), "4294967296") << type;
  for (const char* type : {"double2", "thrust::complex<double>"})
    EXPECT_EQ(read(type, ValueType::Bits, 8, {0, 0x3FF80000}), "1.5") << type;
  for (const char* type : {"int", "unsigned char"})
    EXPECT_EQ(read(type, ValueType::Float, 4, {0x40200000}), "2.5") << type;
  EXPECT_EQ(read("short2", ValueType::Unsigned, 2, {0xFFFE}), "-2");
  EXPECT_EQ(read("interval", ValueType::Float, 4, {0xC0200000}), "-2.5");
}

/// Adds an access of site 0 by a whole warp, with the lanes `stride` bytes apart.
void add_access(WarpTrace& warp, Space space, std::uint64_t stride) {
  const auto first_address = static_cast<std::uint32_t>(warp.addresses.size());
  warp.events.push_back({0, 0, ~0U, 0, first_address, 0, 0, space});
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) warp.addresses.push_back(lane * stride);
}

TEST(Stories, DoNotTakeTheTwoTurnsOfACompareAndSwapForGroupsOfLanes) {
  const auto story_for = [](std::uint32_t bytes) {
    Kernel kernel;
    kernel.sites = {
        {.kind = SiteKind::Atomic, .opcode = "atom.shared.cas.b32", .bytes = bytes, .machine_bytes = bytes}};
    WarpTrace warp;
    add_access(warp, Space::Shared, bytes);
    return story_of(kernel, {}, warp, warp.events[0]);
  };
  EXPECT_EQ(story_for(4).headline, "2 wavefronts");
  EXPECT_THAT(story_for(4).sentences,
              testing::ElementsAre(testing::StartsWith("No bank"), testing::HasSubstr("twice")));
  EXPECT_THAT(story_for(8).sentences.front(), testing::HasSubstr("in 2 groups"));
}

TEST(Stories, TellVotesMatchesAndReductionsFromAWarpSync) {
  const auto told = [](const char* opcode) {
    Kernel kernel;
    kernel.sites = {{.kind = SiteKind::WarpSync, .opcode = opcode}};
    const TraceEvent event{0, 0, ~0U, ~0U, 0, 0, 0, Space::None};
    return event_name(kernel.sites[0], event) + ": " + story_of(kernel, {}, {}, event).headline;
  };
  EXPECT_EQ(told("vote.sync.ballot.b32"), "vote: Vote");
  EXPECT_EQ(told("match.any.sync.b32"), "match: Match");
  EXPECT_EQ(told("redux.sync.add.s32"), "warp reduction: Warp reduction");
  EXPECT_EQ(told("bar.warp.sync"), "warp sync: Warp sync");
}

TEST(Wastes, OfAGenericSiteHaveAnExampleInTheirOwnSpace) {
  Kernel kernel;
  kernel.sites = {{.kind = SiteKind::Load, .space = Space::Generic, .bytes = 4, .machine_bytes = 4}};
  Launch launch;
  launch.counts = Counts{.complete = true,
                         .sites = {{.site = 0, .space = Space::Global, .tally = {1, 32, 8, 4}},
                                   {.site = 0, .space = Space::Shared, .tally = {1, 32, 32, 1}}}};
  WarpTrace& warp = launch.traces[0].warps.emplace_back();
  add_access(warp, Space::Global, 8);
  add_access(warp, Space::Shared, 128);
  const std::vector<Waste> wastes = find_waste(kernel, launch);
  ASSERT_EQ(wastes.size(), 2U);
  EXPECT_EQ(wastes[0].kind, WasteKind::BankConflict);
  EXPECT_EQ(wastes[0].example.value().id.index, 1U);
  EXPECT_EQ(wastes[1].kind, WasteKind::Uncoalesced);
  EXPECT_EQ(wastes[1].example.value().id.index, 0U);
}

}  // namespace
}  // namespace wg
