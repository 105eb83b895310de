// Graphs run node by node, with the result that they have when they run whole.
#include <string>

#include "tests/driver/on_fake_driver.h"

namespace wg::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

class Graphs : public OnFakeDriver {
 protected:
  /// For each launch, the digit that it was seen to append, or "-" if it was not counted.
  [[nodiscard]] std::string counted_digits() const {
    std::string digits;
    for (const Launch& each : recording.launches()) digits += each.counts ? each.begin.arguments.at(2) : "-";
    return digits;
  }
};

TEST_F(Graphs, NodesAndChildGraphsRunInTheOrderOfTheirDependencies) {
  run_scenario("nested_graph");
  EXPECT_EQ(printed(), "12345x128\n");
  EXPECT_EQ(counted_digits(), "2345");
  EXPECT_THAT(loaded_sums(), ElementsAre(128 * 1, 128 * 12, 128 * 123, 128 * 1234));
  EXPECT_THAT(notices(1), HasSubstr("node of a CUDA graph"));
}

TEST_F(Graphs, OneWithNoKernelToWatchRunsWhole) {
  options.engine_settings.kernel_pattern = "gather";
  run_scenario("nested_graph");
  EXPECT_EQ(printed(), "12345x128\n");
  EXPECT_EQ(counted_digits(), "-");
  EXPECT_EQ(driver.calls["cuGraphLaunch"], 1);
  EXPECT_THAT(driver.runs, Each(Field(&KernelRun::pass, "plain")));
}

TEST_F(Graphs, OneThatCannotBeTakenApartRunsWholeAndOnce) {
  // The program adds four kernel nodes and instantiates once, so the later calls are the engine's.
  for (const char* failure : {"cuGraphClone 1", "cuGraphAddKernelNode 7", "cuGraphInstantiateWithFlags 5"}) {
    SCOPED_TRACE(options.environment[fake::kFailVariable] = failure);
    run_scenario("nested_graph");
    EXPECT_EQ(printed(), "12345x128\n");
    EXPECT_EQ(counted_digits(), "-");
    EXPECT_THAT(notices(1), HasSubstr("ran untouched"));
  }
}

TEST_F(Graphs, ChangesOfTheExecutableAreFollowedAndThoseOfItsGraphAreNot) {
  run_scenario("changed_graph");
  EXPECT_EQ(printed(), "1234x128\n");
  EXPECT_EQ(counted_digits(), "234");
}

TEST_F(Graphs, ADisabledNodeDoesNotRunEvenAfterAnUpdate) {
  run_scenario("disabled_node");
  EXPECT_EQ(printed(), "12333x128\n");
  EXPECT_EQ(counted_digits(), "23--");
  EXPECT_THAT(notices(3), HasSubstr("changed it in a way that is not followed"));
}

TEST_F(Graphs, ACaptureRunsNothingAndItsFillsCopiesAndHostFunctionsRunAtEachLaunch) {
  run_scenario("captured");
  EXPECT_EQ(printed(), "2x64 12x64\n2x64 122x64\n");
  EXPECT_EQ(counted_digits(), "22");
  EXPECT_THAT(loaded_sums(), ElementsAre(64 * 1, 64 * 12));
  EXPECT_THAT(recording.host_calls_after(0), ElementsAre(Field(&HostCall::kind, HostCallKind::Allocate),
                                                         Field(&HostCall::kind, HostCallKind::CopyToDevice),
                                                         Field(&HostCall::kind, HostCallKind::Fill)));
  EXPECT_THAT(recording.host_calls_after(1), ElementsAre(Field(&HostCall::bytes, 512), Field(&HostCall::bytes, 256)));
}

TEST_F(Graphs, ALaunchBesideACaptureIsLeftAloneSoThatTheCaptureSurvives) {
  run_scenario("beside_capture");
  EXPECT_EQ(printed(), "123x128\n");
  EXPECT_EQ(counted_digits(), "-3");
  EXPECT_THAT(notices(1), HasSubstr("being captured in another stream"));
}

TEST_F(Graphs, TheirEventsDoNotTimeTheReplays) {
  run_scenario("timed_graph");
  EXPECT_EQ(counted_digits(), "2");
  EXPECT_EQ(printed(), "0.250 ms\n");
}

}  // namespace
}  // namespace wg::test
