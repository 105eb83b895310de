// That the fake driver notices what the other tests count on it to notice.

#include "tests/driver/on_fake_driver.h"

namespace wg::test {
namespace {

using testing::ElementsAre;

using FakeDriver = OnFakeDriver;

TEST_F(FakeDriver, RefusesAndLogsBadCopiesFreesAndCallsInACapture) {
  run_unchecked("misuse");
  EXPECT_THAT(driver.violations,
              ElementsAre("cuMemcpyAsync: an access past the end of an allocation",
                          "cuMemsetD8Async: an access of memory that is not allocated",
                          "cuMemFree: a free of what is not allocated", "cuMemAlloc: a call that spoils a capture"));
  EXPECT_EQ(printed(), "overrun 1\nstale 1\ntwice 1\nmalloc 900\ncapture 901\n12x100 1x28\n");
  EXPECT_TRUE(launch(1).counts) << "a capture that ends badly is over too";
}

TEST_F(FakeDriver, TellsWhatIsLeft) {
  run_unchecked("leak");
  EXPECT_EQ(driver.left.at("buffers"), 1U);
  EXPECT_EQ(driver.left.at("largest_buffer"), 3U << 20);
  EXPECT_EQ(driver.left.at("graphs"), 1U);
}

TEST_F(FakeDriver, RunsNoWorkUntilItIsWaitedFor) {
  run_scenario("no_wait");
  EXPECT_EQ(printed(), "1x128\n0x128\n");
}

}  // namespace
}  // namespace wg::test
