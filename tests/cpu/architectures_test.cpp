// What differs between the architectures of the profiles.
#include <bit>

#include "core/trace/lanes.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

class OnProfile : public OnEngine {
 protected:
  void run_on(const char* profile, const char* name) {
    options.gpu_profile = profile;
    run(std::filesystem::path(WG_SOURCE_DIR) / "tests/cpu/programs" / name);
    ASSERT_EQ(recording.end()->outcome, Outcome::Exited) << recording.end()->message;
  }
};

struct Layout {
  const char* profile;
  const char* output;
};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest's name.
void PrintTo(const Layout& layout, std::ostream* out) { *out << layout.profile; }

class SharedWindowOf : public OnProfile, public testing::WithParamInterface<Layout> {};

TEST_P(SharedWindowOf, StartsWherePtxasPutsItAndLeavesRoomForTheSystem) {
  ASSERT_NO_FATAL_FAILURE(run_on(GetParam().profile, "shared_window.cu"));
  EXPECT_EQ(printed(), GetParam().output);
  EXPECT_EQ(launch(1).begin.static_shared_bytes, 400) << "ptxas counts from address 0 to the variables' end";
  EXPECT_THAT(launch(1).findings, IsEmpty());
  EXPECT_THAT(launch(2).findings, IsEmpty());
  EXPECT_THAT(launch(3).findings, ElementsAre(Field(&Finding::message, HasSubstr("row[-1]"))));
}

INSTANTIATE_TEST_SUITE_P(Each, SharedWindowOf,
                         testing::Values(Layout{"t4", "0 400 256\n"}, Layout{"a100", "0 400 256\n"},
                                         Layout{"rtx3060", "0 400 256\n"}, Layout{"rtx4090", "0 400 256\n"},
                                         Layout{"h100", "1024 1424 256\n"}, Layout{"rtx5090", "1024 1424 256\n"}),
                         [](const auto& one) { return one.param.profile; });

TEST_F(OnProfile, AccessesOf32BytesAreRunCountedTracedAndChecked) {
  ASSERT_NO_FATAL_FAILURE(run_on("rtx5090", "wide.cu"));
  EXPECT_EQ(printed(), "248 262 1 4\n");
  for (const std::size_t number : {1, 2}) {
    EXPECT_EQ(totals(number).global_load, (Tally{1, 32, 32, 32}));
    EXPECT_EQ(totals(number).global_store, (Tally{1, 32, 32, 32}));
    EXPECT_THAT(launch(number).findings, IsEmpty());
  }
  const WarpTrace& warp = launch(1).traces.at(0).warps[0];
  std::vector<float> stored;
  const TraceEvent store = events(1, warp, SiteKind::Store, Space::Global).at(0);
  for (const std::uint32_t word : value_of(warp, store, 1)) stored.push_back(std::bit_cast<float>(word));
  EXPECT_THAT(stored, ElementsAre(8, 10, 12, 14, 16, 18, 20, 22));
  EXPECT_THAT(launch(3).findings, ElementsAre(AllOf(Field(&Finding::kind, "out_of_bounds"),
                                                    Field(&Finding::message, HasSubstr("in[32], but in has 32")))));
  EXPECT_THAT(launch(4).findings,
              Contains(AllOf(Field(&Finding::kind, "race"), Field(&Finding::message, HasSubstr("data[0].v[7]")))));
}

TEST_F(OnProfile, AKernelThatTimesItselfIsToldThatNoGpuWasTimed) {
  ASSERT_NO_FATAL_FAILURE(run_on("h100", "stopwatch.cu"));
  EXPECT_THAT(notices(1), HasSubstr("says nothing about a GPU"));
  EXPECT_THAT(notices(2), testing::Not(HasSubstr("clock")));
}

}  // namespace
}  // namespace wg::test
