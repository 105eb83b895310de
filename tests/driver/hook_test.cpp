// The hook: what it changes of the program's calls, what it passes on as it is, and what it notes.
#include <cstdint>

#include "tests/driver/on_fake_driver.h"

namespace wg::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

using Hook = OnFakeDriver;

auto is_call(HostCallKind kind, std::uint64_t bytes, std::uint64_t base) {
  return AllOf(Field(&HostCall::kind, kind), Field(&HostCall::bytes, bytes), Field(&HostCall::base, base));
}

TEST_F(Hook, RegistersTheImageWithTheClonesInPlaceOfTheProgramsOwn) {
  run_scenario("once", 128);
  // The driver finds a clone only in an image that has it.
  EXPECT_EQ(driver.calls["cuModuleLoadData"], 1);
  EXPECT_EQ(driver.runs.at(0).pass, "tally");
  EXPECT_EQ(recording.device().value().sm_count, std::uint32_t{fake::kSmCount});
  EXPECT_EQ(recording.kernel_of(launch(1)).name, "append");
  EXPECT_EQ(launch(1).begin.grid, (Dim3{2, 1, 1}));
  EXPECT_EQ(launch(1).begin.block, (Dim3{64, 1, 1}));
  EXPECT_THAT(launch(1).begin.arguments, ElementsAre(HasSubstr("128"), "100", "2"));
}

TEST_F(Hook, AKernelThatIsNotWatchedRunsOnce) {
  options.engine_settings.kernel_pattern = "gather";
  run_scenario("twice");
  EXPECT_EQ(printed(), "123x100 1x28\n");
  EXPECT_EQ(driver.runs.size(), 2U);
  EXPECT_THAT(driver.runs, Each(Field(&KernelRun::pass, "plain")));
  EXPECT_THAT(notices(2), HasSubstr("does not match --kernel"));
}

TEST_F(Hook, NotesAllocationsCopiesFillsAndFrees) {
  run_scenario("host_calls");
  const std::uint64_t first = launch(1).arrays.at(0).base;
  ASSERT_EQ(recording.host_calls_after(0).size(), 4U);
  const std::uint64_t second = recording.host_calls_after(0)[1].base;
  EXPECT_NE(first, second);
  EXPECT_THAT(recording.host_calls_after(0),
              ElementsAre(is_call(HostCallKind::Allocate, 512, first), is_call(HostCallKind::Allocate, 256, second),
                          is_call(HostCallKind::CopyToDevice, 400, first), is_call(HostCallKind::Fill, 200, second)));
  EXPECT_THAT(
      recording.host_calls_after(1),
      ElementsAre(is_call(HostCallKind::CopyOnDevice, 100, second), is_call(HostCallKind::CopyToHost, 40, second),
                  AllOf(Field(&HostCall::kind, HostCallKind::CopyToDevice), Field(&HostCall::name, "digits")),
                  is_call(HostCallKind::Free, 512, first), is_call(HostCallKind::Free, 256, second)));
  const auto touches = [](std::uint64_t offset, std::uint64_t span, std::uint64_t source_base = 0) {
    return AllOf(Field(&HostCall::offset, offset), Field(&HostCall::span, span),
                 Field(&HostCall::source_base, source_base));
  };
  EXPECT_THAT(recording.host_calls_after(0).subspan(2), ElementsAre(touches(0, 400), touches(12, 200)));
  EXPECT_THAT(recording.host_calls_after(1).first(2), ElementsAre(touches(4, 100, first), touches(20, 40)));
}

TEST_F(Hook, ErrorsReachTheProgramUnchangedAndReplaysNeitherClearNorAddAny) {
  run_scenario("errors");
  EXPECT_EQ(printed(), "malloc 2\nkept 2\nlaunch 0\nelapsed 400\n123x100 1x28\n");
  EXPECT_TRUE(launch(1).timing);
  EXPECT_THAT(recording.host_calls_after(0), Each(Field(&HostCall::bytes, 512))) << "a failed call is not noted";
}

TEST_F(Hook, AnImpossibleLaunchIsExplainedAndOnlyTheProgramMakesIt) {
  run_unchecked("shaped", 2048);
  EXPECT_EQ(printed(), "launch 1\nshared 1\n1x128\n");
  EXPECT_THAT(launch(1).findings, ElementsAre(Field(&Finding::message, HasSubstr("2048"))));
  EXPECT_THAT(launch(2).findings, ElementsAre(Field(&Finding::message, HasSubstr("65536 bytes"))));
  EXPECT_THAT(driver.violations, ElementsAre(HasSubstr("cuLaunchKernel: "), HasSubstr("cuLaunchKernel: ")));
}

TEST_F(Hook, TheProgramsEventsTimeItsOwnLaunchesAlone) {
  for (const bool is_watched : {false, true}) {
    options.engine_settings.kernel_pattern = is_watched ? "" : "gather";
    run_scenario("timed");
    EXPECT_EQ(launch(3).counts.has_value(), is_watched);
    EXPECT_EQ(printed(), "0.250 ms\n0.500 ms\n0.750 ms\n0.000 ms\n");
  }
}

}  // namespace
}  // namespace wg::test
